"""Where protorun's own files are on this machine."""

import os
from pathlib import Path


def bundled_library() -> Path:
    """The folder that holds protocols/, schemas/ and roles/: the package, else the checkout."""
    package = Path(__file__).resolve().parent
    return package if (package / "schemas").is_dir() else package.parent.parent


def home_folder() -> Path:
    if home := os.environ.get("PROTORUN_HOME"):
        return Path(home).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("protorun", appauthor=False)


def config_folder() -> Path:
    import platformdirs

    return platformdirs.user_config_path("protorun", appauthor=False)

"""What an agent CLI may see of the environment.

Variables pass by name, never by default. That keeps out other seats' keys, and the marks by
which a CLI knows that it was started inside itself.
"""

import json
import os
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

_SYSTEM = "PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TMPDIR XDG_* DBUS_SESSION_BUS_ADDRESS"
_WINDOWS = "SYSTEMROOT WINDIR COMSPEC PATHEXT USERPROFILE APPDATA LOCALAPPDATA PROGRAM* TEMP TMP"
_NODE_MANAGERS = "NVM_DIR FNM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR NIX_LD*"
NETWORK = (
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS "
    "NODE_USE_SYSTEM_CA"
)
ORDINARY = f"{_SYSTEM} {_WINDOWS} {_NODE_MANAGERS} {NETWORK}".split()


def matching(variables: Mapping[str, Any], patterns: Iterable[str]) -> dict[str, str]:
    wanted = [pattern.upper() for pattern in patterns]
    return {
        name: str(value)
        for name, value in variables.items()
        if any(fnmatchcase(name.upper(), pattern) for pattern in wanted)
    }


def inherited(names: Iterable[object]) -> dict[str, str]:
    """The variables that a CLI's own configuration names, which are thus meant for it."""
    return {name: os.environ[name] for name in map(str, names) if name in os.environ}


def own_folder(environment: Mapping[str, str], variable: str, usual: str) -> Path:
    """Where a CLI keeps its login and settings."""
    home = Path(environment.get("HOME") or Path.home())
    return Path(environment.get(variable) or home / usual).expanduser().absolute()


def read_object(path: Path) -> dict[str, Any]:
    """A CLI's own JSON file. One that is missing or broken is for the CLI to complain about."""
    try:
        return as_object(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return {}


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}

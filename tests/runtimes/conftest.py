import json

import pytest

from support.services import Service


@pytest.fixture
def service():
    with Service() as started:
        yield started


@pytest.fixture
def configure(tmp_path, monkeypatch, cli):
    """Write the user's configuration, for this process and for the command line."""

    def write(default=None, **runtimes):
        path = tmp_path / "config.yaml"
        path.write_text(
            json.dumps({"runtimes": runtimes} | ({"default": default} if default else {}))
        )
        monkeypatch.setenv("PROTORUN_CONFIG", str(path))
        cli.env["PROTORUN_CONFIG"] = str(path)

    return write

import json
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from support import llama_server as llama
from support.command_line import CommandLine
from support.loopback import Loopback
from support.services import Service
from support.stage import Stage

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("fresh", deadline=None, max_examples=500, database=None, print_blob=True)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# What installers and the model hub need in order to reach their servers. No credentials.
_NETWORK = ("HF_HUB_", "PIP_", "SSL_CERT_", "REQUESTS_CA_", "NODE_EXTRA_CA_")
_OUTER = dict(os.environ)
_OUTER_HOME = Path.home()

# A shell starts background jobs with SIGINT ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    for item in items:
        if "cli" in item.fixturenames:
            item.add_marker("command")


@pytest.fixture(autouse=True)
def scrubbed_environment(tmp_path, monkeypatch):
    """No test sees the user's keys, configuration or runs."""
    for name in list(os.environ):
        if name not in ("PATH", "CI", "TMPDIR") and not name.startswith(
            ("PYTEST", "PROTORUN_TEST")
        ):
            monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PROTORUN_HOME", str(tmp_path / "protorun-home"))


@pytest.fixture(scope="session")
def download_env():
    """Variables for a subprocess that downloads. Models are cached between test runs."""
    passed = {name: value for name, value in _OUTER.items() if name.startswith(_NETWORK)}
    return {**passed, "XDG_CACHE_HOME": str(_OUTER_HOME / ".cache" / "protorun-tests")}


@pytest.fixture(scope="session")
def llama_server(download_env, tmp_path_factory):
    with llama.running({**download_env, "HOME": str(tmp_path_factory.mktemp("home"))}) as started:
        yield started


@pytest.fixture
def server():
    with Loopback() as loopback:
        yield loopback


@pytest.fixture
def cli(tmp_path):
    return CommandLine(tmp_path)


@pytest.fixture
def stage(tmp_path):
    return Stage(tmp_path)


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


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread until the module's last test is over."""
    from support.chromium import chromium

    with chromium() as launched:
        yield launched

"""Real MCP clients. `make test-clis` runs these checks."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def program(desk):
    """Runs a client in the project's folder, with the desk's scrubbed environment."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes or "PROTORUN_TEST_CLIS" not in os.environ:
        pytest.exit("These checks must have no network. Run them with `make test-clis`.", 2)
    desk.cli.env["PATH"] = f"{os.environ['PROTORUN_TEST_CLIS']}:{desk.cli.env['PATH']}"

    def run(*words):
        how = {"cwd": desk.folder, "env": desk.cli.env, "stdin": subprocess.DEVNULL}
        return subprocess.run(words, capture_output=True, text=True, timeout=120, **how)

    return run

"""The real CLIs, each set up as a user would have it. `make test-clis` runs these checks."""

import os
from pathlib import Path

import pytest

from plugins.runtimes.agents.real_clis.household import Household
from plugins.runtimes.agents.real_clis.services import Services


@pytest.fixture
def services():
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    if routes or "PROTORUN_TEST_CLIS" not in os.environ:
        pytest.exit("These checks must have no network. Run them with `make test-clis`.", 2)
    with Services() as services:
        yield services


@pytest.fixture
def user(cli, services):
    return Household(cli, services, Path(os.environ["PROTORUN_TEST_CLIS"]))

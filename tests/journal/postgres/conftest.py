import os
import subprocess
from importlib.util import find_spec

import pytest

from journal.postgres.cluster import Cluster, find_programs


@pytest.fixture(scope="session")
def cluster():
    programs = find_programs()
    if not (programs and find_spec("psycopg") and find_spec("procrastinate")):
        reason = "Needs PostgreSQL's server (Debian: postgresql) and the extra `postgres`."
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    made = Cluster(programs)
    yield made
    made.remove()


@pytest.fixture
def address(cluster):
    """An empty database."""
    cluster.start()
    cluster.empty()
    return cluster.address


@pytest.fixture
def start_worker(cli, address):
    """Starts `protorun worker`. Its stderr goes to the file `log`."""
    started = []

    def start(*arguments, env=None):
        log = cli.folder / f"worker-{len(started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                [cli.program, "--store", address, "worker", *map(str, arguments)],
                cwd=cli.folder,
                env={**cli.env, **(env or {})},
                stdin=subprocess.DEVNULL,
                stderr=file,
            )
        process.log = log
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()
        assert "Traceback" not in process.log.read_text(), process.log.read_text()

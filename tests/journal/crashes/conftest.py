import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.command_line import Result

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def forker(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("Forking without exec is only safe on Linux.")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = {"HOME": str(tmp_path_factory.mktemp("home")), "LANG": "C.UTF-8"}
    with subprocess.Popen(
        [sys.executable, "-P", HERE / "forker.py"], env=env, text=True, **pipes
    ) as process:
        yield process


@pytest.fixture
def forked(forker, cli, server):
    """Like `cli`, in a forked process that may be killed, limited or unprivileged."""
    cli.use(server)

    def call(*arguments, expect=0, kill_at=None, **conditions):
        job = {
            "arguments": ["--plugin", str(HERE / "killer.py"), *map(str, arguments)],
            "folder": str(cli.folder),
            "env": {**cli.env, "KILL_AT": str(kill_at or "")},
        }
        print(json.dumps({**job, **conditions}), file=forker.stdin, flush=True)
        result = Result(*json.loads(forker.stdout.readline()))
        assert "Traceback" not in result.err and "a fault of its own" not in result.err, result.err
        assert expect is None or result.code == expect, (result.code, result.err)
        return result

    return call

"""The installed `protorun` command, in a scrubbed environment with its own HOME."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SCRIPTS = Path(sys.executable).parent


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class CommandLine:
    def __init__(self, folder):
        self.folder = folder
        self.program = str(SCRIPTS / "protorun")
        self.home = folder / "protorun-home"
        self.env = {
            "PATH": f"{SCRIPTS}:/usr/bin:/bin",
            "HOME": str(folder / "home"),
            "PROTORUN_HOME": str(self.home),
            "LANG": "C.UTF-8",
        }

    def __call__(self, *arguments, stdin=None, expect=0, timeout=300):
        """Run it and check the exit code. Without `stdin`, it reads from the null device."""
        source = {"stdin": subprocess.DEVNULL} if stdin is None else {"input": stdin}
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            **source,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert "a fault of its own" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, (done.returncode, done.stderr)
        return Result(done.returncode, done.stdout, done.stderr)

    def in_terminal(self, *arguments):
        import pexpect

        return pexpect.spawn(
            self.program,
            [*map(str, arguments)],
            cwd=self.folder,
            env={**self.env, "TERM": "xterm"},
            encoding="utf-8",
            timeout=120,
        )

    def use(self, server):
        self.env.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="dummy-key-for-tests")
        return self

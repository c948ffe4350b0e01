"""Timing whole processes against the loopback server, each in an empty home of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from replies import BRIEF
from server import Server

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu: float
    megabytes: float
    # When each request reached the server, and what it held.
    arrivals: list[float]
    bodies: list[dict]

    def per_call(self, start: int = 0) -> float:
        """Milliseconds from one request to the next, so that start-up and report are left out."""
        arrivals = self.arrivals[start:]
        return 1000 * (arrivals[-1] - arrivals[0]) / (len(arrivals) - 1)


class Rig:
    def __init__(self, environments: Path, scratch: Path) -> None:
        self.environments, self.scratch = environments, scratch
        self.server = Server()
        self._config = scratch / "config.yaml"
        runtime = {"use": "openai", "base_url": self.server.url, "model": "a"}
        self._config.write_text(json.dumps({"default": "bench", "runtimes": {"bench": runtime}}))

    def program(self, environment: str, name: str = "python") -> Path:
        return self.environments / environment / "bin" / name

    def new_home(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def time(
        self,
        command: Sequence[object],
        *,
        calls: int = 0,
        latency: float = 0,
        home: Path | None = None,
        code: int = 0,
    ) -> Sample:
        """Stops the benchmark unless the command ends with `code` after exactly `calls` calls."""
        home = home or self.new_home()
        self.server.latency, self.server.requests = latency, []
        variables = {"HOME": home, "PROTORUN_HOME": home, "PROTORUN_CONFIG": self._config}
        # A file, since reading a pipe would take the server's time.
        with (home / "stderr.txt").open("w+", encoding="utf-8") as errors:
            figures = subprocess.check_output(
                [sys.executable, "-IS", HERE / "stopwatch.py", *map(str, command)],
                cwd=home,
                env={**variables, "LANG": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stderr=errors,
            )
            ended, seconds, cpu, peak = map(float, figures.split())
            requests = self.server.requests
            if (ended, len(requests)) != (code, calls):
                errors.seek(0)
                words = " ".join(map(str, command))
                outcome = f"exit code {ended:.0f} after {len(requests)} calls"
                sys.exit(f"{errors.read()[-3000:]}\n{words}: {outcome}, not {code} after {calls}.")
        arrivals, bodies = [at for at, _ in requests], [body for _, body in requests]
        return Sample(seconds, cpu, peak / 1e6, arrivals, bodies)

    def protorun(self, *words: object) -> list[object]:
        return [self.program("protorun", "protorun"), *words]

    def run(self, protocol: str, *options: object, count: int | None = None) -> list[object]:
        own = HERE / "protocols" / f"{protocol}.yaml"
        inputs = ["--input", f"count={count}"] if count else []
        named = own if own.exists() else protocol
        return self.protorun("run", named, "--brief", BRIEF, *inputs, *options)

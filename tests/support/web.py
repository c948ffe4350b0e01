"""`protorun serve` as a subprocess."""

import subprocess
import time

import httpx


class Served:
    def __init__(self, cli, *options):
        self._errors = cli.folder / "serve.err"
        with self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                [cli.program, "serve", *(options or ("--port", "0", "--no-browser"))],
                cwd=cli.folder,
                env=cli.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                encoding="utf-8",
            )
        self.link = self.process.stdout.readline().strip()
        assert self.link, self._errors.read_text()
        self.origin, self.port = self.link.rsplit("/", 2)[0], httpx.URL(self.link).port
        self.http = httpx.Client(
            base_url=self.link, headers={"Origin": self.origin}, timeout=120, trust_env=False
        )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.http.close()
        self.process.terminate()
        self.process.communicate(timeout=60)
        assert "Traceback" not in self._errors.read_text(), self._errors.read_text()

    def post(self, path, fields=None, files=None):
        return self.http.post(path, data=fields or {}, files=files).json()

    def start(self, protocol, fields, files=None):
        """The id of the new run."""
        answer = self.post("runs", {"protocol": protocol, **fields}, files)
        assert "go" in answer, answer
        return answer["go"].rpartition("/")[2]

    def until_stopped(self, run):
        deadline = time.monotonic() + 120
        while (now := self.http.get(f"runs/{run}/now").json()).get("busy"):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return now

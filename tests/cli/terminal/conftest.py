import json
import time

import pexpect
import pyte
import pytest

# A runtime that goes through each seat's steps, and holds wherever the test wants to look.
PUPPET = """
import asyncio, json, pathlib, time
from protorun import CallError, Reply, hookimpl

class Puppet:
    def __init__(self, settings):
        self.script = json.loads(pathlib.Path("script.json").read_text())

    async def complete(self, request):
        steps, text = self.script.get(request.id) or self.script.get(request.seat) or [["say", "Fine."]], ""
        for verb, value in list(steps):
            if verb == "say":
                request.stream(value)
                text += value
            elif verb == "busy":
                del steps[0]
                raise CallError(value, retryable=True, retry_after=0)
            elif verb == "fail":
                raise CallError(value)
            elif verb == "download":
                request.progress("Downloading tiny", value, 200_000_000)
            elif verb == "print":
                print(value)
            elif verb == "block":
                await asyncio.to_thread(time.sleep, value)
            while verb == "hold" and not pathlib.Path(value).exists():
                await asyncio.sleep(0.02)
        return Reply(text, input_tokens=1200, output_tokens=34, cost=0.01)

@hookimpl
def protorun_runtimes():
    return {"puppet": Puppet}
"""


class Screen:
    """A command in a terminal of 80 by 24, as a person sees it."""

    def __init__(self, child):
        self.child, self.raw = child, ""
        self.screen = pyte.HistoryScreen(80, 24, history=1000)
        self.stream = pyte.Stream(self.screen)

    @property
    def text(self):
        rows = [*self.screen.history.top, *(self.screen.buffer[y] for y in range(24))]
        return "\n".join("".join(row[x].data for x in range(80)).rstrip() for row in rows).rstrip()

    def _read(self):
        try:
            data = self.child.read_nonblocking(65536, timeout=0.05)
        except pexpect.TIMEOUT:
            return True
        except pexpect.EOF:
            return False
        self.raw += data
        self.stream.feed(data)
        return True

    def sees(self, *texts):
        deadline = time.monotonic() + 60
        while not all(text in self.text for text in texts):
            assert self._read() and time.monotonic() < deadline, self.text
        return self.text

    def ends(self):
        deadline = time.monotonic() + 60
        while self._read():
            assert time.monotonic() < deadline, self.text
        return self.child.wait()


@pytest.fixture
def puppets(cli):
    """Call it with the steps of each seat or call. A `hold` lasts until its file exists."""
    (cli.folder / "puppet.py").write_text(PUPPET)
    (cli.folder / "config.yaml").write_text(
        f"default: puppet\nplugins: [{cli.folder / 'puppet.py'}]"
    )
    cli.env["PROTORUN_CONFIG"] = str(cli.folder / "config.yaml")

    def direct(script):
        (cli.folder / "script.json").write_text(json.dumps(script))

    direct({})
    return direct


@pytest.fixture
def terminal(cli):
    children = []

    def start(*arguments):
        children.append(cli.in_terminal(*arguments))
        return Screen(children[-1])

    yield start
    for child in children:
        child.close(force=True)

"""A coding agent: the SDK's client, talking to the installed command over stdio."""

import json
import re
import textwrap
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support.command_line import CommandLine

ONE_CALL = """
    inputs: {brief: {type: string}}
    seats: {a: {}}
    rounds: [{id: say, ask: a, prompt: "{{ inputs.brief }}"}]
"""
GATED = """
    inputs: {brief: {type: string}}
    seats: {a: {}}
    rounds:
      - {id: first, ask: a, prompt: "{{ inputs.brief }}"}
      - {id: pause, gate: {choices: [go, halt], default: go}, prompt: "Go on?"}
      - {id: again, gate: {choices: [go, halt], default: go}, prompt: "Really?"}
      - {id: last, ask: a, prompt: Sum up.}
"""


def in_a_row(calls):
    rounds = ", ".join(
        f"{{id: r{n}, ask: a, prompt: '{n} {{{{ inputs.brief }}}}'}}" for n in range(calls)
    )
    return f"inputs: {{brief: {{type: string}}}}\nseats: {{a: {{}}}}\nrounds: [{rounds}]\n"


class Desk:
    """A user's project, with their configuration outside it and a loopback model as the default."""

    def __init__(self, top, model):
        self.top, self.model, self.cli = top, model, CommandLine(top).use(model)
        self.folder = self.cli.folder = top / "project"
        self.folder.mkdir()
        self.cli.env["PROTORUN_CONFIG"] = str(top / "config.yaml")
        self.configure()

    def configure(self, **more):
        config = {"default": "openai:usual", "runtimes": {"openai": {"retries": 0}}, **more}
        (self.top / "config.yaml").write_text(json.dumps(config))

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return name

    def protocol(self, body, name="trial.yaml"):
        return self.write(name, "protorun: 1\nname: trial\n" + textwrap.dedent(body).lstrip("\n"))

    def record(self, run):
        return self.cli("show", run, "--json").json

    @contextmanager
    def agent(self, *arguments, cwd=None, mode="auto"):
        server = StdioServerParameters(
            command=self.cli.program,
            args=["mcp", *map(str, arguments)],
            env=self.cli.env,
            cwd=cwd or self.folder,
        )
        client = Client(server, mode=mode, read_timeout_seconds=60)
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
            yield Agent(portal, client)


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return self._portal.call(self.client.list_tools).tools

    def _text(self, tool, arguments, is_error):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        (text,) = (part.text for part in result.content)
        assert result.is_error == is_error, text
        assert "Traceback" not in text and "a fault of its own" not in text, text
        assert len(text.encode()) < 20_100 and result.structured_content is None
        return text

    def __call__(self, tool, **arguments):
        return self._text(tool, arguments, False)

    def refused(self, tool, **arguments):
        return self._text(tool, arguments, True)

    def start(self, protocol, brief="Move?", **arguments):
        said = self("start_debate", protocol=protocol, inputs={"brief": brief}, **arguments)
        return re.search(r"run (\w+)", said)[1]

    def wait(self, run, **arguments):
        return self("wait_for_debate", run=run, **arguments)

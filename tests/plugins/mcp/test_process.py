"""The server as a process: what it loads, what it prints and how it ends."""

import json
import signal
import subprocess
import sys

import pytest

from plugins.mcp.agent import in_a_row

NOISY_PLUGIN = """
from protorun import hookimpl

print("Loaded.")

@hookimpl
def protorun_event(event):
    print("Heard", event["type"])
"""


def without_the_sdk(cli, *arguments):
    program = "import sys; sys.modules['mcp'] = None; from protorun.cli.main import main; main()"
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, env=cli.env, capture_output=True, text=True, input="")


def test_without_the_extra_the_help_works_and_the_command_says_what_to_install(cli):
    assert "as an MCP server" in " ".join(without_the_sdk(cli, "--help").stdout.split())
    done = without_the_sdk(cli, "mcp")
    assert (done.returncode, done.stdout) == (2, "") and 'pip install ".[mcp]"' in done.stderr


def test_a_run_outlives_its_server_and_an_older_client_finishes_it(desk, hold):
    hold.at(desk.model, 2)
    protocol = desk.protocol(in_a_row(2))
    with desk.agent() as agent:
        run = agent.start(protocol)
        assert hold.reached.wait(20)
    hold.release()
    with desk.agent(mode="legacy") as agent:
        assert agent.start(protocol) == run and "call resume_debate" in agent.wait(run)
        agent("resume_debate", run=run)
        assert "is completed" in agent.wait(run)
    assert [request.text.count("0 Move?") for request in desk.model.requests] == [1, 0, 0]


@pytest.mark.parametrize("ending", ["signal", "end of input"])
def test_it_ends_cleanly_and_stdout_has_only_messages(desk, hold, ending):
    hold.at(desk.model, 1)
    (desk.top / "noisy.py").write_text(NOISY_PLUGIN)
    desk.configure(plugins=["noisy.py"])
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    start = {"protocol": desk.protocol(in_a_row(1)), "inputs": {"brief": "Move?"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "start_debate", "arguments": start}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [desk.cli.program, "mcp"], cwd=desk.folder, env=desk.cli.env, text=True, **pipes
    ) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        assert hold.reached.wait(30)
        replies = [server.stdout.readline() for _ in range(2)]
        if ending == "signal":
            server.terminate()
        else:
            server.stdin.close()
        assert server.wait(20) == (-signal.SIGTERM if ending == "signal" else 0)
        out, err = server.stdout.read(), server.stderr.read()
    assert [json.loads(line)["id"] for line in replies] == [1, 2] and out == ""
    assert "Loaded." in err and "Heard run.stopped" in err and "Traceback" not in err
    assert desk.record("last")["status"] == "interrupted"

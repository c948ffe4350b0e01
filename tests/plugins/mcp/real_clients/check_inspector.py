"""The MCP Inspector's command line. It starts a server for each call."""

import json

import pytest

from plugins.mcp.agent import GATED


@pytest.fixture(params=["legacy", "modern"])
def inspector(request, desk, program):
    def call(*words):
        env = [word for pair in desk.cli.env.items() for word in ("-e", "=".join(pair))]
        options = (*env, "--protocol-era", request.param, "--format", "json", *words)
        done = program("mcp-inspector", "--cli", "protorun", "mcp", *options)
        assert done.stdout, done.stderr
        return done, json.loads(done.stdout)["result"]

    return call


def test_the_schemas_pass_its_strict_check(inspector):
    done, result = inspector("--method", "tools/list", "--strict")
    assert (done.returncode, done.stderr) == (0, "")
    assert "start_debate" in [tool["name"] for tool in result["tools"]]


def test_it_reads_a_gate_a_result_a_follow_up_and_an_error(desk, inspector):
    def call(tool, **arguments):
        named = ("--tool-name", tool, "--tool-args-json", json.dumps(arguments))
        _, result = inspector("--method", "tools/call", *named)
        return result.get("isError", False), result["content"][0]["text"]

    start = {"protocol": desk.protocol(GATED), "inputs": {"brief": "Move?"}}
    assert call("start_debate", **start)[1].startswith("Started run")
    desk.cli("resume", "last", expect=3)
    assert 'gate="pause"' in call("wait_for_debate", run="last")[1]
    run = desk.record("last")["run"]
    assert call("answer_gate", run=run, gate="pause", choice="go")[0] is False
    desk.cli("resume", "last", "--yes")
    assert call("get_result", run="last")[1].startswith("## Answer")
    assert call("ask_follow_up", run="last", question="Why?")[1].startswith("## Answer")
    is_error, said = call("start_debate", **start, attach=["../config.yaml"])
    assert is_error and "is outside" in said

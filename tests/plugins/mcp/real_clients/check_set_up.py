"""The manual's set-up lines, typed into the real agents."""

import json
import re
import subprocess

from support.command_line import REPOSITORY


def line_for(agent):
    return re.search(rf"\| `({agent} mcp add .*?)`", (REPOSITORY / "docs/mcp.md").read_text())[1]


def test_claude_code_connects(program):
    assert program(*line_for("claude").split()).returncode == 0
    assert re.search(
        r"protorun: protorun mcp - \S+ Connected", program("claude", "mcp", "list").stdout
    )


def test_codex_lists_the_tools(desk, program):
    assert program(*line_for("codex").split()).returncode == 0
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "mcpServerStatus/list", "params": {}},
    ]
    how = {"cwd": desk.folder, "env": desk.cli.env, "text": True}
    command = ["timeout", "60", "codex", "app-server"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **how) as codex:
        print(*map(json.dumps, messages), sep="\n", file=codex.stdin, flush=True)
        reply = next(one for one in map(json.loads, codex.stdout) if one.get("id") == 2)
        codex.stdin.close()
    (server,) = reply["result"]["data"]
    assert server["name"] == "protorun" and "start_debate" in server["tools"]

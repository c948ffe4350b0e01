"""Fake CLIs as real subprocesses. Their output is model-written, in each CLI's format."""

import asyncio
import json
import os
import sys
import time
from pathlib import Path

from protorun import Message, Request
from protorun.testing.contract import Script
from protorun_plugins.runtimes.agents.claude import Claude
from protorun_plugins.runtimes.agents.codex import Codex
from protorun_plugins.runtimes.agents.pi import Pi
from protorun_plugins.runtimes.command import Command

RUNTIMES = {"claude": Claude, "codex": Codex, "pi": Pi, "command": Command}
MODEL = "maker/model-one"
_STATUSES = {"overload": 529, "reject_key": 401, "exhaust_quota": 402}
_CATALOGUE = {"slug": "one", "apply_patch_tool_type": "freeform", "tool_mode": "code_mode_only"}
CODEX_QUERIES = {
    "features list": "shell_tool  stable  true\napps  stable  true\npets  stable  true",
    "debug models": json.dumps({"models": [_CATALOGUE]}),
}


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def claude_said(text, message="m1", **more):
    content = [{"type": "thinking", "thinking": "Private."}, {"type": "text", "text": text}]
    return {
        "type": "assistant",
        "message": {"id": message, "model": MODEL, "content": content},
        **more,
    }


def claude_result(text, **more):
    return {"type": "result", "subtype": "success", "is_error": False, "result": text, **more}


def _claude(script):
    text = script.text
    if status := _STATUSES.get(script.action):
        return [
            claude_result(f"API Error: {status} {text}", is_error=True, api_error_status=status)
        ]
    usage = {"input_tokens": script.input_tokens - 30, "output_tokens": script.output_tokens}
    usage |= {"cache_read_input_tokens": 20, "cache_creation_input_tokens": 10}
    result = claude_result(text, usage=usage, total_cost_usd=0.25)
    events = [{"type": "stream_event", "event": {"delta": {"text": text}}}, claude_said(text)]
    if script.action == "truncate":
        events.append(claude_said("Too long.", "m2", error="max_output_tokens"))
        result["is_error"] = True
    if script.action == "refuse":
        result |= {"is_error": True, "stop_reason": "refusal"}
    return [{"type": "system", "subtype": "init", "tools": []}, *events, result]


def _codex(script):
    text = script.text
    failures = {
        "overload": f"unexpected status 503 Service Unavailable: {text}",
        "reject_key": f"unexpected status 401 Unauthorized: {text}",
        "exhaust_quota": f"Quota exceeded. {text}",
        "truncate": "Incomplete response returned, reason: max_output_tokens",
        "refuse": "Incomplete response returned, reason: content_filter",
    }
    usage = {"input_tokens": script.input_tokens, "output_tokens": script.output_tokens}
    end = {"type": "turn.completed", "usage": {**usage, "cached_input_tokens": 20}}
    if script.action in failures:
        end = {"type": "turn.failed", "error": {"message": failures[script.action]}}
    return [
        {"type": "error", "message": "Reconnecting... 1/5"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "A preamble."}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
        end,
    ]


def pi_said(text, **more):
    message = {"role": "assistant", "provider": "maker", "model": "model-one", "stopReason": "stop"}
    return {
        "type": "message_end",
        "message": {**message, "content": [{"type": "text", "text": text}], **more},
    }


def _pi(script):
    usage = {"input": script.input_tokens - 30, "output": script.output_tokens}
    more = {"usage": {**usage, "cacheRead": 20, "cacheWrite": 10, "cost": {"total": 0}}}
    if status := _STATUSES.get(script.action):
        more |= {"stopReason": "error", "errorMessage": f"{status} {script.text}"}
    if script.action == "truncate":
        more |= {"stopReason": "length"}
    if script.action == "refuse":
        more |= {"stopReason": "error", "rawStopReason": "refusal"}
    return [
        {"type": "message_end", "message": {"role": "user", "content": "The prompt."}},
        {
            "type": "message_update",
            "assistantMessageEvent": {"type": "thinking_delta", "delta": "Hm."},
        },
        {
            "type": "message_update",
            "assistantMessageEvent": {"type": "text_delta", "delta": script.text},
        },
        pi_said(script.text, **more),
    ]


def plan_for(name, script):
    if script.action == "hang":
        return {"hang": True}
    if name == "command":
        code = {"answer": 0, "overload": 75}.get(script.action, 1)
        stdout = script.text if script.action in ("answer", "cut") else ""
        return {"stdout": stdout, "code": code, **({"stderr": script.text} if code else {})}
    if script.action == "garble":
        return {"stdout": "<html>Not JSON.</html>\n[1]\n"}
    events = {"claude": _claude, "codex": _codex, "pi": _pi}[name](script)
    events = events[:-1] if script.action == "cut" else events
    # Always exit code 0, as pi gives: only the output may decide.
    return {"stdout": "A banner.\n" + lines({"type": "new-kind-of-event"}, *events)}


class Fake:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder / f"fake-{name}"
        self.folder.mkdir()
        program = Path(__file__).with_name("fake_program.py")
        self.command = [sys.executable, "-SI", str(program), str(self.folder)]
        self.warnings = []
        self.plan()

    def plan(self, script=None, **changes):
        plan = {"queries": CODEX_QUERIES, **plan_for(self.name, script or Script()), **changes}
        (self.folder / "plan.json").write_text(json.dumps(plan))
        return self

    def runtime(self, **settings):
        return RUNTIMES[self.name]({"command": self.command, **settings})

    def request(self, prompt="Hello.", *, model=MODEL, system="Be brief.", schema=None):
        def listen(event):
            if event["type"] == "warning":
                self.warnings.append(event["message"])

        return Request(model, system, [Message("user", prompt)], schema, listener=listen)

    def ask(self, prompt="Hello.", *, settings=None, **request):
        call = self.runtime(**settings or {}).complete(self.request(prompt, **request))
        return asyncio.run(asyncio.wait_for(call, 30))

    @property
    def calls(self):
        calls = [json.loads(path.read_text()) for path in self.folder.glob("*.call")]
        return sorted(calls, key=lambda call: call["started"])

    @property
    def call(self):
        [call] = self.calls
        return call

    def option(self, name):
        arguments = self.call["arguments"]
        return arguments[arguments.index(name) + 1]

    def has_ended(self):
        return eventually(lambda: not any(map(_is_running, self.call["processes"])))


def _is_running(process):
    try:
        os.kill(process, 0)
        # In a container nothing may reap an orphan, which then stays as a zombie.
        return (
            not Path("/proc/self").exists()
            or ") Z " not in Path(f"/proc/{process}/stat").read_text()
        )
    except OSError:
        return False


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()

"""The one small call of `protorun doctor --probe`."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from protorun.cli.app import App
from protorun.cli.output import say
from protorun.cli.signals import end_as_on_ctrl_c
from protorun.engine.calls.budget import Budget
from protorun.engine.calls.channel import Channel, Exchange
from protorun.engine.prompts.schema_text import format_instruction
from protorun.engine.replies.extract import read_reply
from protorun.errors import CallError, UsageError
from protorun.journal.record import Usage
from protorun.plugin.runtime import Message, Request
from protorun.report.sections import usage_line

# With a schema, since that is the part of a call that servers most often reject.
_SCHEMA = {
    "type": "object",
    "required": ["answer"],
    "properties": {"answer": {"enum": ["yes", "no"]}},
    "additionalProperties": False,
}


def probe(app: App, choice: str) -> dict[str, Any]:
    pool = app.runner._pool
    assignment = pool.assign(choice)
    usual = pool.channel(assignment.runtime)
    if usual.by_hand:
        message = f"A person carries the calls of `{assignment.runtime}`."
        raise UsageError(message, "There is nothing to probe.")
    warnings: list[str] = []
    steps: set[str] = set()

    def listen(event: Mapping[str, Any]) -> None:
        if event["type"] in ("warning", "notice"):
            warnings.append(event["message"])
        elif event["type"] == "call.progress" and event["message"] not in steps:
            steps.add(event["message"])
            say(event["message"])

    async def call() -> Exchange:
        prompt = Message("user", f"Is water wet?\n\n{format_instruction(_SCHEMA)}")
        request = Request(assignment.model, "Be brief.", [prompt], _SCHEMA, id="probe")
        try:
            once = Channel(usual.runtime, replace(usual.policy, retries=0))
            return await once.call(request, Budget(), listen)
        finally:
            await app.runner.aclose()

    findings: dict[str, Any] = {"runtime": assignment.runtime, "model": assignment.model}
    findings |= {"reply": None, "seconds": None, "usage": None, "warnings": warnings}
    end_as_on_ctrl_c()
    try:
        exchange = asyncio.run(call())
    except CallError as error:
        return {**findings, "problems": [f"{assignment} failed: {error}"]}
    reply = exchange.reply
    warnings += read_reply(reply.text, reply.finish, _SCHEMA, "").faults
    return {
        **findings,
        "model": reply.model or assignment.model,
        "reply": reply.text,
        "seconds": exchange.seconds,
        "usage": exchange.usage.to_dict(),
        "problems": [],
    }


def as_text(findings: dict[str, Any]) -> str:
    if findings["problems"]:
        return "\n".join(findings["problems"])
    name = ":".join(filter(None, (findings["runtime"], findings["model"])))
    reply = " ".join(findings["reply"].split())[:200]
    return "\n".join(
        [
            f"{name} answered in {findings['seconds']:.1f} s: {reply}",
            f"{usage_line(Usage(**findings['usage']))}.",
            *(f"Warning: {warning}" for warning in findings["warnings"]),
        ]
    )

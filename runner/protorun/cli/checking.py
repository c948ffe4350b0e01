"""Trying a validator on a list: a one-round run in memory, whose seat recites the list."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from protorun.api.runner import Runner
from protorun.cli.app import App
from protorun.cli.output import say
from protorun.errors import InvalidFileError, ProtorunError, UsageError
from protorun.journal.record import Record, Usage
from protorun.language.inputs import coerce
from protorun.plugin.hooks import hookimpl
from protorun.plugin.runtime import Reply, Request
from protorun.report.sections import usage_line

_SEAT, _RECITER = "items", "items-to-check"


class _Reciter:
    # Like a person, it is no model for a validator to ask.
    by_hand = True

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines

    @hookimpl
    def protorun_runtimes(self) -> dict[str, Any]:
        return {_RECITER: lambda settings: self}

    async def complete(self, request: Request) -> Reply:
        return Reply(json.dumps({"items": self.lines}))


def typed_settings(app: App, validator: str, given: Mapping[str, str]) -> dict[str, Any]:
    """The settings in the types that the validator declares, once it has accepted them."""
    declared = (app.registry.settings_schema("validator", validator) or {}).get("properties", {})
    settings = {name: coerce(value, declared.get(name, {})) for name, value in given.items()}
    try:
        app.registry.build("validator", validator, settings)
    except UsageError as error:
        raise UsageError(error.message, f"{error.hint}\nUse --setting NAME=VALUE.") from None
    return settings


def check_items(
    app: App,
    validator: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, str],
    lines: list[str],
    runtime: str | None,
) -> list[dict[str, Any]]:
    check = {**settings, "use": validator, "at": "items", "on_fail": "flag"}
    output = {"type": "object", "properties": {"items": {"type": "array"}}}
    protocol = {
        "protorun": 1,
        "name": "check",
        "inputs": {name: {"type": "string"} for name in inputs},
        "seats": {_SEAT: {}},
        "rounds": [
            {"id": "check", "ask": _SEAT, "prompt": "List.", "output": output, "validate": [check]}
        ],
    }
    runner = Runner(config=app.config, plugins=[*app.plugin, _Reciter(lines)], store=":memory:")
    choices = {_SEAT: _RECITER, **({validator: runtime} if runtime else {})}
    if runtime:
        say(f"Asking {runtime}.")
    record = asyncio.run(_run(runner, protocol, inputs, choices))
    if record.status == "waiting":
        raise UsageError(f"`{runtime}` needs a person.", "Name a model, or leave out --runtime.")
    if record.error:
        kind = ProtorunError if inputs else UsageError
        raise kind(record.error, "" if inputs else "If it needs a subject, add --brief FILE.")
    notes = record.turns[0].annotations
    if whole := [note.message for note in notes if note.kind == "flag" and "." not in note.path]:
        raise ProtorunError(" ".join(whole), "Try again, or with another --runtime.")
    for warning in record.warnings:
        if warning.kind == "runtime":
            say(f"Warning: {warning.message}")
    if runtime:
        say(f"{usage_line(_spent(record))}.")
    results = []
    for index, line in enumerate(lines):
        own = [note for note in notes if note.path == f"items.{index}"]
        flags = [note for note in own if note.kind == "flag"]
        reason = " ".join(note.message or note.status for note in flags or own)
        results.append({"text": line, "keep": not flags, "reason": reason})
    return results


def _spent(record: Record) -> Usage:
    usage = Usage()
    for call in record.calls:
        if call.runtime != _RECITER:
            usage.add(call.usage)
    return usage


async def _run(
    runner: Runner, protocol: Mapping[str, Any], inputs: Mapping[str, str], choices: dict[str, str]
) -> Record:
    async with runner:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "check.yaml"
            path.write_text(json.dumps(protocol, ensure_ascii=False), encoding="utf-8")
            try:
                debate = runner.start(path, inputs, runtime=choices)
            except InvalidFileError as error:
                hint = "Here a validator has only the input `brief`, and no views."
                raise UsageError(error.problems[0].message, hint) from None
        return await debate.advance()

"""Advancing a run from the command line, and turning how it stopped into an exit code."""

from __future__ import annotations

import asyncio
import signal

from protorun.api.debate import Debate
from protorun.cli.app import App
from protorun.cli.arguments import runtime_options
from protorun.cli.console import emit, emit_json, has_terminal, say
from protorun.cli.driving_options import Driving
from protorun.cli.progress import PlainProgress
from protorun.cli.requests import explain_waiting, put_to_person
from protorun.cli.saving import check_destination, save
from protorun.engine.budget import Budget
from protorun.errors import RunBusyError, StoreError, UsageError
from protorun.report.sections import usage_line

EXIT_CODES = {"completed": 0, "failed": 1, "waiting": 3, "interrupted": 130}
STRICT_WARNINGS = 4


def drive(app: App, debate: Debate, driving: Driving) -> int:
    if driving.output:
        check_destination(app, driving.output)
    debate.observe(PlainProgress(debate.record))
    # Being told to end is handled as Ctrl-C is, so that runtimes can end their processes.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    resume = f"Resume with: {app.command_line('resume', debate.id)}"
    try:
        _advance_while_answered(app, debate, driving)
    except KeyboardInterrupt:
        say(f"\nInterrupted. {resume}")
        if driving.as_json:
            emit_json(debate.record.to_dict())
        return EXIT_CODES["interrupted"]
    except RunBusyError:
        raise
    except (UsageError, StoreError) as error:
        error.hint = f"{error.hint}\nWhat was recorded is kept. {resume}".strip()
        raise
    return _finish(app, debate, driving, resume)


def _advance_while_answered(app: App, debate: Debate, driving: Driving) -> None:
    budget = Budget(driving.max_calls, driving.max_tokens, driving.max_cost)
    runtime = runtime_options(driving.runtime)
    # One event loop throughout, so that connections and loaded models outlast a gate.
    with asyncio.Runner() as loop:
        try:
            while True:
                step = debate.advance(yes=driving.yes or None, runtime=runtime, budget=budget)
                record = loop.run(step)
                if record.status != "waiting" or not has_terminal():
                    return
                if not put_to_person(debate, record.pending[0]):
                    return
        finally:
            loop.run(app.runner.aclose())


def _finish(app: App, debate: Debate, driving: Driving, resume: str) -> int:
    record = debate.record
    for problem in app.registry.problems:
        say(f"Warning: {problem}")
    if driving.as_json:
        emit_json(record.to_dict())
    if record.status == "waiting":
        explain_waiting(app, debate)
    elif record.status == "failed":
        say(f"Error: {record.error}\n{resume}")
    else:
        if driving.output:
            save(app, record, driving.output)
        elif not driving.as_json:
            emit(app.runner.export(record))
        warnings = f" Warnings: {len(record.warnings)}." if record.warnings else ""
        say(f"Run {record.run} is finished. {usage_line(record.usage)}.{warnings}")
        if driving.strict and record.warnings:
            return STRICT_WARNINGS
    return EXIT_CODES[record.status]

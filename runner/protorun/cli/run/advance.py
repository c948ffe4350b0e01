"""Advancing a run from the command line, and turning how it stopped into an exit code."""

from __future__ import annotations

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import (
    AbstractAsyncContextManager,
    ExitStack,
    nullcontext,
    redirect_stdout,
    suppress,
)

from protorun.api.debate import Debate
from protorun.cli.app import App
from protorun.cli.inputs import runtime_options
from protorun.cli.output import can_draw, emit, emit_json, has_terminal, say
from protorun.cli.output_file import check_destination, save
from protorun.cli.run.event_log import event_log
from protorun.cli.run.gates import explain_waiting, put_to_person
from protorun.cli.run.options import Driving
from protorun.cli.run.queue import hand_to_workers
from protorun.cli.signals import end_as_on_ctrl_c
from protorun.cli.terminal.progress import PlainProgress, say_warnings
from protorun.engine.calls.budget import Budget
from protorun.errors import MissingSetupError, RunBusyError, StoreError, UsageError
from protorun.report.sections import usage_line

EXIT_CODES = {"completed": 0, "failed": 1, "waiting": 3, "interrupted": 130}
STRICT_WARNINGS = 4
_LAST_SECONDS = 0.3

Showing = Callable[[], AbstractAsyncContextManager[None]]


def drive(app: App, debate: Debate, driving: Driving) -> int:
    if (code := hand_to_workers(app, debate, driving)) is not None:
        return code
    if driving.output:
        check_destination(app, driving.output)
    end_as_on_ctrl_c()
    resume = f"Resume with: {app.command_line('resume', debate.id)}"
    # One event loop throughout, so that connections and loaded models outlast a gate.
    with asyncio.Runner() as loop, ExitStack() as logs:
        try:
            if driving.events:
                debate.observe(logs.enter_context(event_log(driving.events)))
            try:
                _advance_while_answered(loop, debate, driving, _watch(debate, driving))
            finally:
                loop.run(app.runner.aclose())
        except KeyboardInterrupt:
            return _interrupted(debate, driving, resume)
        except RunBusyError:
            raise
        except (UsageError, StoreError) as error:
            if isinstance(error, MissingSetupError):
                resume += f" {error.option} FILE"
            error.hint = f"{error.hint}\nWhat was recorded is kept. {resume}".strip()
            raise
    return _finish(app, debate, driving, resume)


def _watch(debate: Debate, driving: Driving) -> Showing:
    # Events that scroll past on the same screen would tear a moving picture.
    shares_screen = driving.events == "-" and sys.stdout.isatty()
    if driving.quiet:
        debate.observe(say_warnings)
    elif shares_screen or not can_draw(sys.stderr):
        debate.observe(PlainProgress(debate.record))
    else:
        from protorun.cli.terminal.live_view import LiveView

        view = LiveView(debate.record, sys.stderr)
        debate.observe(view)
        return view.showing
    return nullcontext


def _advance_while_answered(
    loop: asyncio.Runner, debate: Debate, driving: Driving, showing: Showing
) -> None:
    budget = Budget(
        max_calls=driving.max_calls, max_tokens=driving.max_tokens, max_cost=driving.max_cost
    )
    runtime = runtime_options(driving.runtime)

    async def advance() -> None:
        async with showing():
            # What a plugin prints is no part of the result.
            with redirect_stdout(sys.stderr):
                await debate.advance(yes=driving.yes or None, runtime=runtime, budget=budget)

    record = debate.record
    loop.run(advance())
    while (
        record.status == "waiting" and has_terminal() and put_to_person(debate, record.pending[0])
    ):
        loop.run(advance())


def _interrupted(debate: Debate, driving: Driving, resume: str) -> int:
    with suppress(OSError):
        say(f"\nInterrupted. {resume}")
        if driving.as_json:
            emit_json(debate.record.to_dict())
    # The journal and the runtimes are closed. A thread that is still blocked in a name look-up
    # or in a plugin's client library cannot be cancelled, and is not worth waiting for.
    leave = threading.Timer(_LAST_SECONDS, os._exit, [EXIT_CODES["interrupted"]])
    leave.daemon = True
    leave.start()
    return EXIT_CODES["interrupted"]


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
        if can_draw(sys.stderr) and not driving.quiet:
            say()
        if driving.output:
            save(app, record, driving.output)
        elif not driving.as_json and driving.events != "-":
            emit(app.runner.export(record))
        if not driving.quiet:
            warnings = f" Warnings: {len(record.warnings)}." if record.warnings else ""
            say(f"Run {record.run} is finished. {usage_line(record.usage)}.{warnings}")
        if driving.strict and record.warnings:
            return STRICT_WARNINGS
    return EXIT_CODES[record.status]

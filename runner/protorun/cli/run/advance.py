"""Advancing a run from the command line, and turning how it stopped into an exit code."""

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

from protorun import Debate
from protorun.cli.advice import advised, explained
from protorun.cli.app import App
from protorun.cli.inputs import runtime_options
from protorun.cli.output import can_draw, emit, emit_json, has_terminal, say
from protorun.cli.output_file import save
from protorun.cli.run.event_log import event_log
from protorun.cli.run.gates import explain_waiting
from protorun.cli.run.options import BREACHED, RunOptions
from protorun.cli.run.outputs import check_outputs, save_outputs
from protorun.cli.run.queue import check_flags
from protorun.cli.signals import end_as_on_ctrl_c
from protorun.cli.terminal.progress import PlainProgress, say_warnings
from protorun.errors import RunBusyError, StoreError, UsageError
from protorun.report.sections import usage_line

EXIT_CODES = {"completed": 0, "queued": 0, "failed": 1, "waiting": 3, "interrupted": 130}
STRICT_WARNINGS = 4
_FORGOTTEN = {"missing_plugin": " --plugin FILE", "missing_config": " --config FILE"}
_LAST_SECONDS = 0.3

Showing = Callable[[], AbstractAsyncContextManager[None]]


def advance_run(app: App, debate: Debate, given: RunOptions) -> int:
    if debate.queued:
        return _hand_to_workers(app, debate, given)
    files = check_outputs(app, debate.protocol, given, debate.record.inputs)
    end_as_on_ctrl_c()
    resume = _resume_with(app, debate, given.carried())
    # One event loop throughout, so that connections and loaded models outlast a gate.
    with asyncio.Runner() as loop, ExitStack() as logs:
        try:
            if given.events:
                debate.observe(logs.enter_context(event_log(given.events)))
            try:
                _advance_while_answered(loop, debate, given, _watch(debate, given))
            finally:
                loop.run(app.runner.aclose())
        except KeyboardInterrupt:
            return _interrupted(debate, given, resume)
        except RunBusyError:
            raise
        except (UsageError, StoreError) as error:
            resume += _FORGOTTEN.get(error.code, "")
            say(f"Error: {explained(error)}\nWhat was recorded is kept. {resume}")
            return error.exit_code
    code = _finish(app, debate, given)
    if debate.record.status == "completed":
        save_outputs(app, debate.record, files)
        if breach := debate.breach(given.fail_when):
            say(str(breach))
            return BREACHED
    elif debate.record.status == "failed":
        for path in filter(None, [given.output, *(path for _, path in files)]):
            if os.path.isfile(path):
                say(f"Warning: {path} was not written, and still holds something earlier.")
    return code


def _resume_with(app: App, debate: Debate, flags: list[str]) -> str:
    return f"Resume with: {app.command_line('resume', debate.id, *flags)}"


def _hand_to_workers(app: App, debate: Debate, given: RunOptions) -> int:
    check_flags(debate, given)
    before = debate.record.to_dict() if given.as_json else None
    asyncio.run(debate.advance(yes=given.yes, runtime=runtime_options(given.runtime)))
    if before:
        emit_json(before)
    if debate.record.status == "waiting":
        explain_waiting(app, debate, given.carried())
    elif not given.quiet:
        show = app.command_line("show", debate.id)
        say(f"Run {debate.id} is queued for a worker. Look at it with: {show}")
    return EXIT_CODES[debate.record.status]


def _watch(debate: Debate, given: RunOptions) -> Showing:
    # Events that scroll past on the same screen would tear a moving picture.
    shares_screen = given.events == "-" and sys.stdout.isatty()
    if given.quiet:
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
    loop: asyncio.Runner, debate: Debate, given: RunOptions, showing: Showing
) -> None:
    budget, runtime = given.budget(), runtime_options(given.runtime)

    async def advance() -> None:
        async with showing():
            # What a plugin prints is no part of the result.
            with redirect_stdout(sys.stderr):
                await debate.advance(yes=given.yes or None, runtime=runtime, budget=budget)

    record = debate.record
    loop.run(advance())
    while record.status == "waiting" and has_terminal():
        from protorun.cli.run.questions import put_to_person

        if not put_to_person(debate, record.pending[0]):
            break
        loop.run(advance())


def _interrupted(debate: Debate, given: RunOptions, resume: str) -> int:
    with suppress(OSError):
        say(f"\nInterrupted. {resume}")
        if given.as_json:
            emit_json(debate.record.to_dict())
    # The journal and the runtimes are closed. A thread that is still blocked in a name look-up
    # or in a plugin's client library cannot be cancelled, and is not worth waiting for.
    leave = threading.Timer(_LAST_SECONDS, os._exit, [EXIT_CODES["interrupted"]])
    leave.daemon = True
    leave.start()
    return EXIT_CODES["interrupted"]


def _finish(app: App, debate: Debate, given: RunOptions) -> int:
    record = debate.record
    app.warn_of_plugins()
    if given.as_json:
        emit_json(record.to_dict())
    if record.status == "waiting":
        explain_waiting(app, debate, given.carried())
    elif record.status == "failed":
        about = {
            "run": record.run,
            "round": (record.rounds[-1].id if record.rounds else record.plan[0]["id"]),
        }
        # The run remembers its limits, and the one that stopped it must not be given again.
        resume = _resume_with(app, debate, given.carried(with_limits=False))
        say(f"Error: {advised(record.error or '', record.error_code, about)}\n{resume}")
    else:
        if can_draw(sys.stderr) and not given.quiet:
            say()
        is_free = not given.as_json and given.events != "-" and str(given.output) != "-"
        is_read_here = is_free and record.outputs.get("answer") and sys.stdout.isatty()
        if is_read_here:
            from protorun.cli.terminal.answer import show_answer

            show_answer(record)
        if given.output:
            save(app, record, given.output)
        elif is_free and not is_read_here:
            emit(app.runner.export(record))
        if not given.quiet:
            warnings = f" Warnings: {len(record.warnings)}." if record.warnings else ""
            say(f"Run {record.run} is finished. {usage_line(record.usage)}.{warnings}")
        if is_read_here:
            show = app.command_line("show", record.asked_of or record.run)
            say(f"Read the whole debate with: {show}")
        if given.strict and record.warnings:
            return STRICT_WARNINGS
    return EXIT_CODES[record.status]

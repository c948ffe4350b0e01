from __future__ import annotations

from typing import TYPE_CHECKING

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import say
from protorun.errors import UsageError, suggest

if TYPE_CHECKING:
    from protorun import Record


@click.command("tail")
@click.argument("run")
@click.argument("seat", required=False)
@click.option("--events", is_flag=True, help="Print the events as JSON Lines.")
@setup_options()
@pass_app
def command(app: App, run: str, seat: str | None, events: bool) -> int:
    """Watch RUN while it goes on in another terminal or on a worker.

    With SEAT, print all that this seat or group says, as it says it. Ctrl-C ends only the watching.
    """
    import asyncio

    from protorun.cli.run.advance import EXIT_CODES
    from protorun.cli.terminal.watcher import Watcher

    debate = app.runner.load(run)
    record = debate.record
    names = {*debate.protocol.seats, *debate.protocol.roles, *(one.id for one in record.seats)}
    if seat and seat not in names:
        seats = [one.id for one in record.seats]
        raise UsageError(f"Run {debate.id} has no seat `{seat}`.", suggest(seat, seats))
    say(f"Run {debate.id}: {record.protocol}")
    asyncio.run(Watcher(debate, seat, events).follow())
    say(_last_words(app, record))
    return EXIT_CODES[record.status]


def _last_words(app: App, record: Record) -> str:
    from protorun.report.sections import usage_line

    if record.status == "completed":
        report = app.command_line("show", record.run)
        return f"Run {record.run} is finished. {usage_line(record.usage)}.\nRead it with: {report}"
    state = f"has failed: {record.error}" if record.error else f"is {record.status}."
    return f"Run {record.run} {state}\nCarry on with: {app.command_line('resume', record.run)}"

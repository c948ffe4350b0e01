from __future__ import annotations

import re
import shutil
import sys
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json, say
from protorun.errors import UsageError

if TYPE_CHECKING:
    from protorun.journal.record import RunSummary

_STATUSES = ("queued", "running", "waiting", "completed", "failed", "interrupted")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_LEAST_SUBJECT = 20


@click.command("runs")
@click.option(
    "--status",
    "statuses",
    multiple=True,
    type=click.Choice(_STATUSES),
    help="Only runs in this state. May be repeated.",
)
@click.option("--protocol", metavar="NAME", help="Only runs of this protocol.")
@click.option("--since", metavar="WHEN", help="Only runs started since a date, or 30m, 2h, 7d, 1w.")
@click.option("--before", metavar="WHEN", help="Only runs started before that.")
@click.option("--search", metavar="TEXT", help="Only runs with this in their subject or id.")
@click.option("--limit", "-n", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@click.option("--quiet", "-q", is_flag=True, help="Print only the ids.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@setup_options()
@pass_app
def command(
    app: App,
    statuses: tuple[str, ...],
    protocol: str | None,
    since: str | None,
    before: str | None,
    search: str | None,
    limit: int | None,
    quiet: bool,
    as_json: bool,
) -> None:
    """List the stored runs, newest first."""
    earliest, latest = _moment(since, "--since"), _moment(before, "--before")
    stored = app.runner.runs()
    runs = [
        run
        for run in stored
        if (not statuses or run.status in statuses)
        and protocol in (None, run.protocol)
        and (earliest is None or run.started >= earliest)
        and (latest is None or "" < run.started < latest)
        and (search is None or search.casefold() in f"{run.run}\n{run.subject}".casefold())
    ][:limit]
    if as_json:
        emit_json([run.to_dict() for run in runs])
    elif runs:
        emit("\n".join([run.run for run in runs] if quiet else _table(runs)))
    elif stored and not quiet:
        say(f"No run matches. Stored in all: {len(stored)}.")
    elif not quiet:
        say("There are no runs yet. Start one with: protorun run dual-llm")


def _moment(text: str | None, flag: str) -> str | None:
    """The moment as runs' own time stamps write it, which sort as text."""
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d+)([mhdw])", text):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        else:
            moment = datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        hint = "Give a date such as 2026-03-01 or 2026-03-01T14:00, or an age: 30m, 2h, 7d, 1w."
        raise UsageError(f"{flag} {text} is not a time.", hint) from None
    return moment.isoformat(timespec="microseconds")


def _table(runs: list[RunSummary]) -> list[str]:
    from protorun.cli.terminal.layout import clip
    from protorun.text.escape import one_line

    rows = [("RUN", "STATUS", "STARTED", "PROTOCOL")]
    rows += [(run.run, run.status, _local(run.started), one_line(run.protocol)) for run in runs]
    subjects = ["SUBJECT", *(one_line(run.subject) for run in runs)]
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    if sys.stdout.isatty():
        room = max(_LEAST_SUBJECT, shutil.get_terminal_size().columns - sum(widths))
        subjects = [clip(subject, room) for subject in subjects]
    return [
        ("".join(map(str.ljust, row, widths)) + subject).rstrip()
        for row, subject in zip(rows, subjects, strict=True)
    ]


def _local(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}" if stamp else "?"

from __future__ import annotations

import re
import shutil
import sys
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json, say, table
from protorun.errors import UsageError
from protorun.text.escape import one_line

if TYPE_CHECKING:
    from protorun import RunSummary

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
@click.option(
    "--search", metavar="WORDS", help="Only runs with all these words in their brief or answers."
)
@click.option("--limit", "-n", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@click.option("--quiet", "-q", is_flag=True, help="Print only the ids.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@setup_options()
@pass_app
def command(
    app: App,
    statuses: tuple[Any, ...],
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
    runs = app.runner.runs(
        status=statuses, protocol=protocol, since=earliest, before=latest, search=search or ""
    )[:limit]
    if as_json:
        emit_json([run.to_dict() for run in runs])
    elif runs:
        emit("\n".join(run.run for run in runs) if quiet else _table(runs))
    elif not quiet and (stored := app.runner.runs()):
        say(f"No run matches. Stored in all: {len(stored)}.")
    elif not quiet:
        say("There are no runs yet. Start one with: protorun run dual-llm")


def _moment(text: str | None, flag: str) -> datetime | None:
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d+)([mhdw])", text):
            return datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        hint = "Give a date such as 2026-03-01 or 2026-03-01T14:00, or an age: 30m, 2h, 7d, 1w."
        raise UsageError(f"{flag} {text} is not a time.", hint) from None


def _table(runs: list[RunSummary]) -> str:
    rows = [["RUN", "STATUS", "STARTED", "PROTOCOL", "SUBJECT"]]
    for run in runs:
        texts = map(one_line, (run.protocol, run.subject))
        status = "decided" if run.decision else run.status
        rows.append([run.run, status, _local(run.started), *texts])
    lines = table(rows).split("\n")
    if sys.stdout.isatty():
        from protorun.cli.terminal.layout import clip

        width = max(lines[0].rindex("SUBJECT") + _LEAST_SUBJECT, shutil.get_terminal_size().columns)
        lines = [clip(line, width) for line in lines]
    return "\n".join(lines)


def _local(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}" if stamp else "?"

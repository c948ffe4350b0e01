from __future__ import annotations

from datetime import datetime

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.console import emit, emit_json, say
from protorun.text.escape import printable


@click.command("runs")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@setup_options()
@pass_app
def command(app: App, as_json: bool) -> None:
    """List the stored runs, newest first."""
    runs = app.runner.runs()
    if as_json:
        emit_json([run.to_dict() for run in runs])
    elif not runs:
        say("There are no runs yet. Start one with: protorun run dual-llm")
    else:
        rows = [("RUN", "STATUS", "STARTED", "PROTOCOL", "SUBJECT")]
        rows += [(r.run, r.status, _local(r.started), r.protocol, r.subject) for r in runs]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        emit(printable("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)))


def _local(stamp: str) -> str:
    return f"{datetime.fromisoformat(stamp).astimezone():%Y-%m-%d %H:%M}" if stamp else "?"

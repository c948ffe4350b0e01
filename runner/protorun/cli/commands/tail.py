from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("tail")
@click.argument("run")
@click.argument("seat", required=False)
@click.option("--events", is_flag=True, help="Print the events as JSON Lines.")
@setup_options()
@pass_app
def command(app: App, run: str, seat: str | None, events: bool) -> int:
    """Follow RUN while another process advances it.

    With SEAT, print all that this seat or group says, as it says it. Ctrl-C ends only the watching.
    """
    from protorun.cli.tailing import tail

    return tail(app, app.runner.load(run), seat, as_events=events)

from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import RunOptions, run_options


@click.command("resume")
@click.argument("run")
@run_options
@pass_app
def command(app: App, /, run: str, **options: Any) -> int:
    """Carry on with RUN. No recorded call is made again.

    RUN is an id, the start of one, or `last`.
    """
    from protorun.cli.run.advance import advance_run

    return advance_run(app, app.runner.load(run), RunOptions(**options))

from __future__ import annotations

from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import Driving, driving_options


@click.command("reply")
@click.argument("run")
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--to", metavar="ID", help="The request or seat, where several wait.")
@driving_options
@pass_app
def command(app: App, /, run: str, file: str, to: str | None, **options: Any) -> int:
    """Give RUN the reply in FILE (- for stdin) for a manual seat, and carry on."""
    from protorun.cli.run.advance import drive
    from protorun.cli.run.queue import check_driving
    from protorun.text.files import read_file_or_stdin

    driving, debate = Driving(**options), app.runner.load(run)
    check_driving(app, debate, driving)
    debate.reply(read_file_or_stdin(file), to=to)
    return drive(app, debate, driving)

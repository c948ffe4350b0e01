from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import RunOptions, run_options


@click.command("reply")
@click.argument("run")
@click.argument("file", type=click.Path(allow_dash=True))
@click.option(
    "--to",
    metavar="ID",
    help="Which prompt it answers, by its id or its seat, if several are waiting.",
)
@run_options
@pass_app
def command(app: App, /, run: str, file: str, to: str | None, **options: Any) -> int:
    """Give RUN a reply that you got from a chat window, and carry on.

    FILE holds the reply. Use - for stdin.
    """
    from protorun.cli.inputs import read_file
    from protorun.cli.run.advance import advance_run
    from protorun.cli.run.queue import check_flags

    given, debate = RunOptions(**options), app.runner.load(run)
    check_flags(debate, given)
    debate.reply(read_file(file), to=to)
    return advance_run(app, debate, given)

from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import RunOptions, answer_options, run_options


@click.command("answer")
@click.argument("run")
@click.argument("choice")
@answer_options
@click.option("--to", metavar="ID", help="Answer only if this is the gate that waits.")
@run_options
@pass_app
def command(
    app: App,
    /,
    run: str,
    choice: str,
    text: str,
    fields: tuple[str, ...],
    to: str | None,
    **options: Any,
) -> int:
    """Answer the question that RUN is waiting on, and carry on."""
    from protorun.cli.inputs import named_values
    from protorun.cli.run.advance import advance_run
    from protorun.cli.run.queue import check_flags

    given, debate = RunOptions(**options), app.runner.load(run)
    check_flags(debate, given)
    debate.answer(choice, text=text, fields=named_values(fields, "--field"), to=to)
    return advance_run(app, debate, given)

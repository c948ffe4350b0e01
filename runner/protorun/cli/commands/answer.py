from __future__ import annotations

from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import Driving, answer_options, driving_options


@click.command("answer")
@click.argument("run")
@click.argument("choice")
@answer_options
@click.option("--to", metavar="ID", help="Answer only if this is the gate that waits.")
@driving_options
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
    """Answer the gate at which RUN waits, and carry on."""
    from protorun.cli.inputs import named_values
    from protorun.cli.run.advance import drive
    from protorun.cli.run.queue import check_driving

    driving, debate = Driving(**options), app.runner.load(run)
    check_driving(app, debate, driving)
    debate.answer(choice, text=text, fields=named_values(fields, "--field"), to=to)
    return drive(app, debate, driving)

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json


@click.command("diff")
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="RUN")
@click.option("--json", "as_json", is_flag=True, help="Print the differences as JSON.")
@setup_options()
@pass_app
def command(app: App, first: str, second: str, as_json: bool) -> None:
    """Show how two runs differ in inputs, models, answers, objections and cost.

    A line with - is the first run's, and one with + the second's. No model is called.
    """
    difference = app.runner.diff(first, second)
    if as_json:
        emit_json(difference.to_dict())
    else:
        emit(str(difference))

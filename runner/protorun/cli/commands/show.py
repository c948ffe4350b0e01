import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json


@click.command("show")
@click.argument("run")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the whole run as JSON, in place of the report."
)
@setup_options()
@pass_app
def command(app: App, run: str, as_json: bool) -> None:
    """Print the report of RUN, finished or not."""
    record = app.runner.load(run).record
    if as_json:
        emit_json(record.to_dict())
    else:
        emit(app.runner.export(record))

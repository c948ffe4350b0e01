import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit


@click.command("prompt")
@click.argument("run")
@click.option(
    "--to", metavar="ID", help="Which prompt, by its id or its seat, if several are waiting."
)
@setup_options()
@pass_app
def command(app: App, run: str, to: str | None) -> None:
    """Print the prompt that RUN is waiting on, ready to copy."""
    emit(app.runner.load(run).pending(to).prompt)

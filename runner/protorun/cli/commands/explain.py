import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.inputs import named_values
from protorun.cli.output import emit
from protorun.cli.run.options import input_option


@click.command("explain")
@click.argument("protocol")
@input_option("Count the calls with this input in place of its default.")
@click.option("--mermaid", is_flag=True, help="Print only the diagram.")
@setup_options()
@pass_app
def command(app: App, protocol: str, pairs: tuple[str, ...], mermaid: bool) -> None:
    """Show who sees what in PROTOCOL, and how many calls it makes."""
    found = app.runner.explain(protocol, named_values(pairs, "--input"))
    emit(found.mermaid if mermaid else f"{found.text}\n\n```mermaid\n{found.mermaid}\n```")

from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("explain")
@click.argument("protocol")
@click.option(
    "--input",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE|NAME=@FILE",
    help="Count the calls with this input in place of its default. May be repeated.",
)
@click.option("--mermaid", is_flag=True, help="Print only the diagram.")
@setup_options()
@pass_app
def command(app: App, protocol: str, pairs: tuple[str, ...], mermaid: bool) -> None:
    """Show who sees what in PROTOCOL, its calls, and a diagram."""
    from protorun.api.debate import templates_of
    from protorun.api.preview.diagram import diagram
    from protorun.api.preview.explanation import explanation
    from protorun.api.preview.forecast import Foresight, known_inputs
    from protorun.cli.inputs import named_values
    from protorun.cli.output import emit

    loaded = app.runner.protocol(protocol)
    inputs = known_inputs(loaded, named_values(pairs, "--input"))
    if mermaid:
        emit(diagram(loaded))
    else:
        foresight = Foresight(loaded, inputs, templates_of(loaded, app.registry))
        emit(f"{explanation(foresight, inputs)}\n\n```mermaid\n{diagram(loaded)}\n```")

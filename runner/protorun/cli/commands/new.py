from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, say


@click.command("new")
@click.argument("kind", type=click.Choice(["protocol", "plugin"]))
@click.argument("name")
@setup_options()
@pass_app
def command(app: App, kind: str, name: str) -> None:
    """Write a small working protocol or plugin, with its test.

    NAME is lower-case letters, digits and hyphens. Put a folder before it to write there.
    """
    from protorun.cli.scaffolding import new_plugin, new_protocol

    written, steps = new_protocol(app, name) if kind == "protocol" else new_plugin(app, name)
    emit("\n".join(map(str, written)))
    say("\n".join(["", "Next:", *(f"  {step}" for step in steps)]))

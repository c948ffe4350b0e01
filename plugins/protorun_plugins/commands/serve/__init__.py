"""`protorun serve`: debates in a web page on this machine."""

from typing import Any

import click

USUAL_PORT = 8642


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"Listen on this port. Default: {USUAL_PORT} if it is free, else any.",
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.pass_obj
def command(app: Any, port: int | None, no_browser: bool) -> None:
    """Start, watch and read debates in a web page on this machine.

    Only whoever has the printed link can open it. Stop it with Ctrl-C.
    """
    from protorun_plugins.commands.serve.server import listen, serve

    serve(app.runner, listen(port, USUAL_PORT), opens_browser=not no_browser)

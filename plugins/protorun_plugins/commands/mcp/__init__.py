"""`protorun mcp`: debates as tools for a coding agent."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

USUAL_CALLS = 200


@click.command("mcp")
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--max-calls",
    type=click.IntRange(0),
    metavar="N",
    help=f"Make at most N model calls, over all debates. Default: {USUAL_CALLS}, "
    "unless you give another limit.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(0),
    metavar="N",
    help="Use at most about N tokens, over all debates.",
)
@click.option(
    "--max-cost",
    type=click.FloatRange(0),
    metavar="X",
    help="Spend at most about this much, over all debates.",
)
@click.pass_obj
def command(
    app: Any, folder: str, max_calls: int | None, max_tokens: int | None, max_cost: float | None
) -> None:
    """Let a coding agent hold debates, as an MCP server on stdin and stdout.

    The agent can attach only files below FOLDER, by default the working directory. The limits
    last until the server ends, and each debate also keeps to `budget` in your configuration.
    """
    from protorun import Budget, UsageError

    if not find_spec("mcp"):
        hint = 'In a clone of protorun, run: pip install ".[mcp]"'
        raise UsageError("The MCP server needs the extra `mcp`.", hint)
    from protorun_plugins.commands.mcp.server import serve

    if (max_calls, max_tokens, max_cost) == (None, None, None):
        max_calls = USUAL_CALLS
    budget = Budget(max_calls=max_calls, max_tokens=max_tokens, max_cost=max_cost, ceiling=True)
    serve(app.runner, Path(folder).resolve(), budget, app.command_line)

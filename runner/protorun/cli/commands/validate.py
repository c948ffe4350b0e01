from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.console import emit, say
from protorun.errors import InvalidFileError, UsageError


@click.command("validate")
@click.argument("protocols", nargs=-1, required=True, metavar="PROTOCOL...")
@setup_options()
@pass_app
def command(app: App, protocols: tuple[str, ...]) -> int:
    """Check protocols without calling a model."""
    code = 0
    for reference in protocols:
        try:
            app.runner.protocol(reference)
        except UsageError as error:
            say(f"{error}\n")
            if isinstance(error, InvalidFileError):
                count = len(error.problems)
                say(f"{reference}: {count} {'fault' if count == 1 else 'faults'}")
            code = error.exit_code
        else:
            emit(f"{reference}: valid")
    return code

import click

from protorun.cli.advice import explained
from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, say
from protorun.errors import InvalidFileError, Problem, UsageError


@click.command("validate")
@click.argument("protocols", nargs=-1, required=True, metavar="PROTOCOL...")
@click.option("--strict", is_flag=True, help="Exit with 4 if there is a warning.")
@setup_options()
@pass_app
def command(app: App, protocols: tuple[str, ...], strict: bool) -> int:
    """Find the mistakes in protocols, without calling a model."""
    code, warned = 0, False
    for reference in protocols:
        try:
            warnings = app.runner.validate(reference)
        except UsageError as error:
            say(f"{explained(error)}\n")
            if isinstance(error, InvalidFileError):
                say(f"{reference}: {_counted(error.problems, 'fault')}")
            code = error.exit_code
            continue
        for warning in warnings:
            say(f"{Problem(f'Warning: {warning.message}', warning.hint, warning.location)}\n")
        remark = f", with {_counted(warnings, 'warning')}" if warnings else ""
        emit(f"{reference}: valid{remark}")
        warned |= bool(warnings)
    return code or (4 if strict and warned else 0)


def _counted(problems: list[Problem], noun: str) -> str:
    return f"{len(problems)} {noun}{'' if len(problems) == 1 else 's'}"

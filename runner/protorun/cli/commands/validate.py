from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, say
from protorun.errors import InvalidFileError, Problem, UsageError


@click.command("validate")
@click.argument("protocols", nargs=-1, required=True, metavar="PROTOCOL...")
@click.option("--strict", is_flag=True, help="Exit with 4 if there is a warning.")
@setup_options()
@pass_app
def command(app: App, protocols: tuple[str, ...], strict: bool) -> int:
    """Check protocols without calling a model."""
    code, warned = 0, False
    for reference in protocols:
        try:
            warnings = _check(app, reference)
        except UsageError as error:
            say(f"{error}\n")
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


def _check(app: App, reference: str) -> list[Problem]:
    """The warnings. They are looked for here alone, so that they cost `run` no time."""
    from protorun.language.checks.unused import find_unused
    from protorun.language.loading.yaml import parse_yaml, read_source

    protocol = app.runner.protocol(reference)
    path = app.runner._library.protocol_path(reference)
    return find_unused(protocol, parse_yaml(read_source(path), str(path)))


def _counted(problems: list[Problem], noun: str) -> str:
    return f"{len(problems)} {noun}{'' if len(problems) == 1 else 's'}"

from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("test")
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[PATH]...")
@click.option("--verbose", "-v", is_flag=True, help="Print each call and the report too.")
@setup_options()
@pass_app
def command(app: App, paths: tuple[str, ...], verbose: bool) -> int:
    """Test protocols against scripted replies, without calling a model.

    PATH is a NAME.test.yaml file, a protocol, or a folder to search. Default: this folder.
    """
    from protorun.cli.testing import run_tests

    return run_tests(app, paths or (".",), verbose=verbose)

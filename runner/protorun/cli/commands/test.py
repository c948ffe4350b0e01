from __future__ import annotations

import textwrap
from collections import Counter
from typing import TYPE_CHECKING

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, say

if TYPE_CHECKING:
    from protorun import ScriptedResult


@click.command("test")
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[PATH]...")
@click.option(
    "--verbose", "-v", is_flag=True, help="Also print each test's prompts, replies and report."
)
@setup_options()
@pass_app
def command(app: App, paths: tuple[str, ...], verbose: bool) -> int:
    """Test protocols against scripted replies, without calling a model.

    PATH is a NAME.test.yaml file, a protocol, or a folder to search. Default: this folder.
    """
    import asyncio

    counts, files = Counter[str](), set()

    def show(result: ScriptedResult) -> None:
        state = "ERROR" if result.name is None else "FAIL" if result.problems else "ok"
        counts[state] += 1
        files.add(result.file)
        emit(f"{state:5} {result.file}" + ("" if result.name is None else f": {result.name}"))
        if verbose and result.transcript:
            emit(textwrap.indent(result.transcript, "    ") + "\n")
        for problem in result.problems:
            emit(textwrap.indent(str(problem), "    ") + "\n\n")

    asyncio.run(app.runner.test(*paths or (".",), on_result=show))
    app.warn_of_plugins()
    faulty = f", {counts['ERROR']} of {len(files)} files could not run" if counts["ERROR"] else ""
    emit(f"{counts['ok']} passed, {counts['FAIL']} failed{faulty}")
    if counts["FAIL"] and not verbose:
        say("--verbose prints each test's transcript.")
    return 2 if counts["ERROR"] else 1 if counts["FAIL"] else 0

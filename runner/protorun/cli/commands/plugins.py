from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json
from protorun.text.escape import printable

if TYPE_CHECKING:
    from protorun import PluginInfo


@click.command("plugins")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@click.option("--strict", is_flag=True, help="Exit with 4 if a plugin has a problem.")
@setup_options()
@pass_app
def command(app: App, as_json: bool, strict: bool) -> int:
    """List the plugins, what each provides, and what is wrong with any."""
    listed = app.runner.plugins()
    if as_json:
        emit_json([plugin.to_dict() for plugin in listed])
    else:
        emit(printable("\n".join(line for plugin in listed for line in _lines(plugin))))
    return 4 if strict and app.runner.problems else 0


def _lines(plugin: PluginInfo) -> Iterator[str]:
    package = f"{plugin.package} {plugin.version}, " if plugin.package else ""
    yield f"{plugin.name} ({package}{plugin.origin})"
    for kind, names in plugin.provides.items():
        line = f"  {kind}: {', '.join(names)}"
        yield textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False)
    yield from (f"  PROBLEM: {problem}" for problem in plugin.problems)

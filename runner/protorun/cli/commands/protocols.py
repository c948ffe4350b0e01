import textwrap

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json, table


@click.command("protocols")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with each file's path.")
@setup_options()
@pass_app
def command(app: App, as_json: bool) -> None:
    """List the installed protocols, and where each came from."""
    listed = app.runner.protocols()
    if as_json:
        emit_json([one.to_dict() for one in listed])
    else:
        rows = [("NAME", "FROM", "ABOUT")]
        for one in listed:
            about = textwrap.shorten(one.description or one.title, 90, placeholder="…")
            hides = "".join(f", hides {other['origin']}" for other in one.hides)
            origin = one.origin + ("" if one.problem else hides)
            rows.append((one.name, origin, one.problem or about))
        emit(table(rows))
    app.warn_of_plugins()

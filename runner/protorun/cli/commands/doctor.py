from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, emit_json


@click.command("doctor")
@click.option("--probe", metavar="NAME[:MODEL]", help="Make one small real call to this runtime.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@setup_options()
@pass_app
def command(app: App, probe: str | None, as_json: bool) -> int:
    """Show what is set up, and what each runtime lacks.

    Without --probe it uses no network. It exits with 1 if a plugin is broken, the configured
    default runtime is not set up, or the probe fails.
    """
    from protorun.cli import checkup, probing

    if probe is not None:
        findings = probing.probe(app, probe)
        text = probing.as_text(findings)
    else:
        findings = checkup.examine(app)
        text = checkup.as_text(findings)
    if as_json:
        emit_json(findings)
    else:
        emit(text)
    return 1 if findings["problems"] else 0

from pathlib import Path

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import emit, say
from protorun.cli.run.options import output_option


@click.command("export")
@click.argument("run")
@click.option(
    "--format",
    metavar="NAME",
    help="answer, markdown, html, json, csv, sarif, madr or a plugin's. "
    "Default: by -o, else markdown.",
)
@click.option(
    "--share",
    is_flag=True,
    help="Give only the answer, the open disagreements and the decision, as html or markdown.",
)
@output_option
@setup_options()
@pass_app
def command(app: App, run: str, format: str | None, share: bool, output: Path | None) -> None:
    """Write RUN as HTML, Markdown, JSON or CSV, or only its answer."""
    from protorun.cli.output_file import refuse_overwriting, save

    record = app.runner.load(run).record
    # Not every format has a place for warnings.
    for warning in record.warnings:
        if warning.kind == "damage":
            say(f"Warning: {warning.message}")
    if output:
        refuse_overwriting(app, [output], record.inputs.values())
        save(app, record, output, format, share=share)
    else:
        emit(app.runner.export(record, format or "markdown", share=share))

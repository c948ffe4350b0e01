from pathlib import Path

import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("decide")
@click.argument("run")
@click.argument("decision")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="-",
    help="Write the decision record here, in place of printing it.",
)
@setup_options()
@pass_app
def command(app: App, run: str, decision: str, output: Path) -> None:
    """Record your DECISION on RUN, and write it up as a decision record (MADR).

    Use - for stdin. No model is called. A later decision supersedes this one.
    """
    from protorun.cli.inputs import read_file
    from protorun.cli.output import say
    from protorun.cli.output_file import STANDARD_OUTPUT, check_writable, refuse_overwriting, save

    if output != STANDARD_OUTPUT:
        check_writable(output, "-o")
        refuse_overwriting(app, [output], app.runner.load(run).record.inputs.values())
    record = app.runner.decide(run, read_file("-") if decision == "-" else decision)
    say(f"The decision is recorded on run {record.run}.")
    save(app, record, output, "madr")

from pathlib import Path

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.errors import UsageError


def _refuse_another_record(output: Path, run: str) -> None:
    """Records are numbered by hand, so a number is easily used twice."""
    from protorun.text.escape import markdown_line

    held = output.read_bytes() if output.is_file() else b""
    if held.strip() and f"protorun: the run {markdown_line(run)} of".encode() not in held:
        message = f"{output} exists, and is not the decision record of run {run}."
        raise UsageError(message, "Choose another name, or delete that file.")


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
        debate = app.runner.load(run).record
        refuse_overwriting(app, [output], debate.inputs.values())
        _refuse_another_record(output, debate.asked_of or debate.run)
    record = app.runner.decide(run, read_file("-") if decision == "-" else decision)
    say(f"The decision is recorded on run {record.run}.")
    save(app, record, output, "madr")

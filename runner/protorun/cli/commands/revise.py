from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import (
    RunOptions,
    brief_option,
    input_option,
    material_options,
    run_options,
)


@click.command("revise")
@click.argument("run")
@brief_option("The new version, as text or a document. Repeat it to join several.")
@material_options
@input_option("Change another input.")
@click.option(
    "--protocol", default="revise", metavar="FILE", help="A protocol that extends `revise`."
)
@click.option("--run-id", metavar="ID", help="Name the new run.")
@run_options
@pass_app
def command(
    app: App,
    /,
    run: str,
    briefs: tuple[str, ...],
    attach: tuple[str, ...],
    diff: str | None,
    pairs: tuple[str, ...],
    protocol: str,
    run_id: str | None,
    **options: Any,
) -> int:
    """Debate a new version of RUN's plan, and say what became of each earlier point.

    It has the same protocol, models, inputs and attachments, unless you give others.
    """
    from protorun import Material
    from protorun.cli.inputs import given_inputs, runtime_options
    from protorun.cli.output import say
    from protorun.cli.run.advance import advance_run
    from protorun.cli.run.material import tell_of_material
    from protorun.cli.run.outputs import check_outputs

    given, parent = RunOptions(**options), app.runner.load(run)
    material, inputs = app.runner.gather(attach, diff), given_inputs(briefs, pairs)
    tell_of_material(app, material, quiet=given.quiet)
    check_outputs(app, parent.protocol, given, parent.record.inputs)
    debate = app.runner.revise(
        run,
        inputs,
        protocol=protocol,
        runtime=runtime_options(given.runtime),
        run_id=run_id,
        yes=given.yes,
        attach=material,
    )
    if not given.quiet:
        record = debate.record
        say(f"Run {debate.id}: {record.protocol}, revising {(record.revises or {})['run']}")
        files, runtime = Material(record.attachments), debate.runtimes
        say(app.runner.estimate(debate.protocol, record.inputs, runtime=runtime, attach=files))
    return advance_run(app, debate, given)

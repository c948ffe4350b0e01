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


@click.command("run")
@click.argument("protocol")
@brief_option(
    "The plan or question to debate, as text or a document. Repeat it to join several. "
    "Default: stdin."
)
@material_options
@input_option("Set another of the protocol's inputs.")
@click.option("--run-id", metavar="ID", help="Name the run.")
@click.option("--seed", type=int, help="Shuffle anonymous answers the same way each time.")
@click.option("--dry-run", is_flag=True, help="Print every prompt, and call no model.")
@run_options
@pass_app
def command(
    app: App,
    /,
    protocol: str,
    briefs: tuple[str, ...],
    attach: tuple[str, ...],
    diff: str | None,
    pairs: tuple[str, ...],
    run_id: str | None,
    seed: int | None,
    dry_run: bool,
    **options: Any,
) -> int:
    """Run PROTOCOL, a YAML file or an installed name such as dual-llm."""
    from protorun.cli.inputs import gather_inputs, runtime_options
    from protorun.cli.output import say
    from protorun.cli.run.advance import advance_run
    from protorun.cli.run.material import tell_of_material
    from protorun.cli.run.outputs import check_outputs

    given = RunOptions(**options)
    loaded = app.runner.protocol(protocol)
    for problem in (*loaded.faulty_roles, *loaded.waste):
        say(f"Warning: {problem}")
    runtime = runtime_options(given.runtime)
    # Before a brief is typed, and again once its files are known.
    check_outputs(app, loaded, given, {})
    material = app.runner.gather(attach, diff)
    inputs, is_example = gather_inputs(loaded, briefs, pairs, bool(material.attachments))
    tell_of_material(app, material, quiet=given.quiet, in_full=dry_run)
    check_outputs(app, loaded, given, {})
    if dry_run:
        from protorun.cli.run.dry_run import show_dry_run

        return show_dry_run(app, loaded, inputs, material, seed, given)
    debate = app.runner.start(
        loaded,
        inputs,
        runtime=runtime,
        run_id=run_id,
        seed=seed,
        yes=given.yes or is_example,
        attach=material,
    )
    if not given.quiet:
        say(f"Run {debate.id}: {loaded.name}")
        say(app.runner.estimate(loaded, inputs, runtime=runtime, attach=material))
    return advance_run(app, debate, given)

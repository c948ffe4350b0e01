from __future__ import annotations

from typing import Any

import click

from protorun.cli.app import App, pass_app
from protorun.cli.run.options import Driving, driving_options


@click.command("run")
@click.argument("protocol")
@click.option(
    "--brief",
    "briefs",
    multiple=True,
    metavar="TEXT|FILE|-",
    help="What to debate. Several are joined. Default: stdin.",
)
@click.option(
    "--input",
    "pairs",
    multiple=True,
    metavar="NAME=VALUE|NAME=@FILE",
    help="Another of the protocol's inputs. May be repeated.",
)
@click.option("--run-id", metavar="ID", help="Name the run.")
@click.option("--seed", type=int, help="Fix the order of shuffled views.")
@click.option("--dry-run", is_flag=True, help="Print every prompt, and call no model.")
@driving_options
@pass_app
def command(
    app: App,
    /,
    protocol: str,
    briefs: tuple[str, ...],
    pairs: tuple[str, ...],
    run_id: str | None,
    seed: int | None,
    dry_run: bool,
    **options: Any,
) -> int:
    """Run PROTOCOL, a YAML file or an installed name such as dual-llm."""
    from protorun.cli.inputs import gather_inputs, runtime_options
    from protorun.cli.output import say
    from protorun.cli.output_file import check_destination
    from protorun.cli.run.advance import drive

    driving = Driving(**options)
    loaded = app.runner.protocol(protocol)
    runtime = runtime_options(driving.runtime)
    if driving.output:
        check_destination(app, driving.output)
    inputs, is_example = gather_inputs(loaded, briefs, pairs)
    if dry_run:
        from protorun.cli.run.dry_run import show_dry_run

        return show_dry_run(app, loaded, inputs, seed, driving)
    debate = app.runner.start(
        loaded, inputs, runtime=runtime, run_id=run_id, seed=seed, yes=driving.yes or is_example
    )
    if not driving.quiet:
        say(f"Run {debate.id}: {loaded.name}")
    return drive(app, debate, driving)

from __future__ import annotations

import click

from protorun.cli.app import App, pass_app, setup_options


@click.command("worker")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1000),
    default=8,
    show_default=True,
    metavar="N",
    help="How many runs advance at once.",
)
@click.option("--until-idle", is_flag=True, help="Exit once no queued run is left to advance.")
@setup_options()
@pass_app
def command(app: App, jobs: int, until_idle: bool) -> int:
    """Advance queued runs with this machine's runtimes and keys.

    Needs a PostgreSQL store. Runs are queued by: protorun batch --queue
    """
    from protorun.cli.working import run_worker

    return run_worker(app, jobs, until_idle=until_idle)

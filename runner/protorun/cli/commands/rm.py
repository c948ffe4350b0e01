import click

from protorun.cli.advice import explained
from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.output import say
from protorun.errors import StoreError


@click.command("rm")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@setup_options()
@pass_app
def command(app: App, runs: tuple[str, ...]) -> int:
    """Delete each RUN for good, with its questions. Its forks and revisions stay whole."""
    # All are looked up first: a slip removes nothing, and `last` cannot move on to another run.
    run_ids = dict.fromkeys([app.runner.find(run, to_remove=True) for run in runs])
    code = 0
    for run_id in filter(app.runner.exists, run_ids):  # A question may have gone with its debate.
        try:
            say(f"Removed {app.runner.remove(run_id)}.")
        except StoreError as error:
            say(f"Error: {explained(error)}")
            code = error.exit_code
    return code

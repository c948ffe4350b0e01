from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.batch.options import BatchOptions, batch_options


@click.command("batch")
@click.argument("protocol")
@click.argument("data", type=click.Path(allow_dash=True))
@batch_options
@click.option("--yes", "-y", is_flag=True, help="Take each gate's default, on the record.")
@click.option("--queue", is_flag=True, help="Leave the runs to `protorun worker`, and return.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the JSON lines here, not to stdout.",
)
@setup_options()
@pass_app
def command(
    app: App,
    /,
    protocol: str,
    data: str,
    yes: bool,
    queue: bool,
    output: Path | None,
    **options: Any,
) -> int:
    """Run PROTOCOL once for each row of DATA, a JSON Lines or CSV file.

    The columns are the protocol's inputs, and optionally `id` and `expected`.
    """
    from protorun.cli.batching import run_batch

    return run_batch(
        app, protocol, data, BatchOptions(**options), yes=yes, queued=queue, output=output
    )

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from protorun.cli.app import App, pass_app, setup_options
from protorun.cli.batch.options import BatchOptions, batch_options


@click.command("eval")
@click.argument("protocols", nargs=-1, required=True, metavar="PROTOCOL...")
@click.argument("data", type=click.Path(allow_dash=True))
@batch_options
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON, not as tables.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the HTML page here. Default: eval-ID.html.",
)
@setup_options()
@pass_app
def command(
    app: App,
    /,
    protocols: tuple[str, ...],
    data: str,
    as_json: bool,
    output: Path | None,
    **options: Any,
) -> int:
    """Compare protocols with a single answer and a vote, on labelled rows.

    DATA is a JSON Lines or CSV file with the columns `brief` and `expected`, and optionally
    `options`, `id` and the protocols' other inputs.
    """
    from protorun.cli.evaluating import run_evaluation

    settings = BatchOptions(**options)
    return run_evaluation(app, protocols, data, settings, as_json=as_json, output=output)

"""The options of the commands that run a debate for each row of a file."""

from __future__ import annotations

from dataclasses import dataclass

import click

from protorun.cli.app import options
from protorun.cli.run.options import budget_options, runtime_option

batch_options = options(
    runtime_option,
    click.option(
        "--input",
        "pairs",
        multiple=True,
        metavar="NAME=VALUE|NAME=@FILE",
        help="An input for every row that does not give its own. May be repeated.",
    ),
    click.option(
        "--jobs",
        "-j",
        type=click.IntRange(1, 1000),
        default=8,
        show_default=True,
        metavar="N",
        help="How many debates run at once.",
    ),
    click.option(
        "--batch-id", metavar="ID", help="Name the batch. Used again, it finishes what is missing."
    ),
    budget_options,
)


@dataclass(frozen=True)
class BatchOptions:
    runtime: tuple[str, ...]
    pairs: tuple[str, ...]
    jobs: int
    batch_id: str | None
    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None

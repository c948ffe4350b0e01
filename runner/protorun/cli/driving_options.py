"""The options of every command that advances a run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import click

from protorun.cli.app import options, setup_options

runtime_option = click.option(
    "--runtime",
    multiple=True,
    metavar="[SEAT=]NAME[:MODEL]",
    help="Who plays one seat, or all the others. May be repeated.",
)

budget_options = options(
    click.option("--max-calls", type=click.IntRange(0), metavar="N", help="Stop at N calls."),
    click.option("--max-tokens", type=click.IntRange(0), metavar="N", help="Stop at N tokens."),
    click.option("--max-cost", type=click.FloatRange(0), metavar="X", help="Stop at this cost."),
)

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the report here. The extension picks the format.",
)

driving_options = options(
    runtime_option,
    click.option("--yes", "-y", is_flag=True, help="Take each gate's default, on the record."),
    click.option("--strict", is_flag=True, help="Exit with 4 if the run ends with warnings."),
    click.option("--json", "as_json", is_flag=True, help="Print the record, not the report."),
    output_option,
    budget_options,
    setup_options(),
)


@dataclass(frozen=True)
class Driving:
    runtime: tuple[str, ...]
    yes: bool
    strict: bool
    as_json: bool
    output: Path | None
    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None

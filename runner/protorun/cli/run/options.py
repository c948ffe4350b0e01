"""The options of every command that advances a run."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

import click

from protorun.cli.app import options, setup_options
from protorun.errors import UsageError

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

answer_options = options(
    click.option("--text", default="", help="Free text to go with the choice."),
    click.option(
        "--field",
        "fields",
        multiple=True,
        metavar="NAME=VALUE",
        help="A field of the choice, or the answer to a ledger entry by its id. May be repeated.",
    ),
)

driving_options = options(
    runtime_option,
    click.option("--yes", "-y", is_flag=True, help="Take each gate's default, on the record."),
    click.option("--strict", is_flag=True, help="Exit with 4 if the run ends with warnings."),
    click.option("--json", "as_json", is_flag=True, help="Print the record, not the report."),
    output_option,
    click.option("--quiet", "-q", is_flag=True, help="Show only warnings, errors and gates."),
    click.option(
        "--events",
        is_flag=False,
        flag_value="-",
        type=click.Path(dir_okay=False, allow_dash=True, readable=False, writable=True),
        metavar="[FILE]",
        help="Add each event to FILE as JSON Lines, or print them in place of the report.",
    ),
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
    quiet: bool
    events: str | None

    def __post_init__(self) -> None:
        if self.events == "-" and self.as_json:
            hint = "Send the events to a file: --events FILE."
            raise UsageError("--events and --json would both write to stdout.", hint)
        if self.events and not os.path.isdir(folder := os.path.dirname(self.events) or "."):
            raise UsageError(f"There is no folder {folder} for --events.", "Create it first.")

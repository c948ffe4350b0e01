"""The options of every command that advances a run."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from protorun.cli.app import Command, options, setup_options
from protorun.errors import UsageError

if TYPE_CHECKING:
    from protorun import Budget

# The exit code of a finished run that does not pass its `fail_when`.
BREACHED = 5
# Files named in each list of what is attached or left out. A dry run names them all.
MOST_LISTED = 20


def _at_most_one(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> str | None:
    """click would keep the last in silence."""
    if len(given) > 1:
        raise UsageError("--diff is given twice.", "For two revisions, write --diff A..B.")
    return given[0] if given else None


material_options = options(
    click.option(
        "--attach",
        multiple=True,
        metavar="[SEAT=]FILE|FOLDER|GLOB",
        help="Give these files to SEAT alone, or to every seat. May be repeated.",
    ),
    click.option(
        "--diff",
        metavar="REV[..REV]",
        multiple=True,
        callback=_at_most_one,
        help="Give the seats a change in this git repository, such as HEAD or main...HEAD.",
    ),
)

runtime_option = click.option(
    "--runtime",
    multiple=True,
    metavar="[SEAT=]NAME[:MODEL]",
    help="Use this model for SEAT, or for every seat that has none. May be repeated.",
)

budget_options = options(
    click.option(
        "--max-calls",
        type=click.IntRange(0),
        metavar="N",
        help="Stop after N model calls. You can resume.",
    ),
    click.option(
        "--max-tokens",
        type=click.IntRange(0),
        metavar="N",
        help="Stop after about N tokens. You can resume.",
    ),
    click.option(
        "--max-cost",
        type=click.FloatRange(0),
        metavar="X",
        help="Stop at about this cost. You can resume.",
    ),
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
        help="A value for the choice, or your answer to a point: C1=TEXT. May be repeated.",
    ),
)


def input_option(help: str) -> Callable[[Command], Command]:
    metavar = "NAME=VALUE|NAME=@FILE"
    return click.option(
        "--input", "pairs", multiple=True, metavar=metavar, help=f"{help} May be repeated."
    )


def brief_option(help: str) -> Callable[[Command], Command]:
    return click.option("--brief", "briefs", multiple=True, metavar="TEXT|FILE|-", help=help)


def jobs_option(help: str) -> Callable[[Command], Command]:
    bounds = click.IntRange(1, 1000)
    return click.option(
        "--jobs", "-j", type=bounds, default=8, show_default=True, metavar="N", help=help
    )


yes_option = click.option(
    "--yes",
    "-y",
    is_flag=True,
    help="Do not stop to ask: take each default answer. The report says so.",
)

run_options = options(
    runtime_option,
    yes_option,
    click.option("--strict", is_flag=True, help="Exit with 4 if the run ends with warnings."),
    click.option(
        "--fail-when",
        metavar="CONDITION",
        help="Exit with 5 if this is true of the finished run, as in "
        "\"ledger | unsettled('decisive')\". It replaces the protocol's own condition.",
    ),
    click.option(
        "--json",
        "as_json",
        is_flag=True,
        help="Print the whole run as JSON, in place of the report.",
    ),
    output_option,
    click.option(
        "--save",
        "saves",
        multiple=True,
        metavar="NAME=FILE",
        help="Write one of the protocol's outputs, such as answer, to FILE. May be repeated.",
    ),
    click.option(
        "--quiet", "-q", is_flag=True, help="Show only warnings, errors and questions for you."
    ),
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
class Limits:
    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None

    def budget(self) -> Budget:
        from protorun import Budget

        return Budget(max_calls=self.max_calls, max_tokens=self.max_tokens, max_cost=self.max_cost)

    def limit_flags(self) -> dict[str, str]:
        given = {"calls": self.max_calls, "tokens": self.max_tokens, "cost": self.max_cost}
        return {f"--max-{what}": str(most) for what, most in given.items() if most is not None}


@dataclass(frozen=True)
class RunOptions(Limits):
    runtime: tuple[str, ...]
    yes: bool
    strict: bool
    fail_when: str | None
    as_json: bool
    output: Path | None
    saves: tuple[str, ...]
    quiet: bool
    events: str | None

    def __post_init__(self) -> None:
        if self.events == "-" and self.as_json:
            hint = "Send the events to a file: --events FILE."
            raise UsageError("--events and --json would both write to stdout.", hint)
        if self.events and not os.path.isdir(folder := os.path.dirname(self.events) or "."):
            raise UsageError(f"There is no folder {folder} for --events.", "Create it first.")
        self.budget()  # It refuses a limit that is no number.

    def carried(self, *, with_limits: bool = True) -> list[str]:
        """These flags, for the next command that is printed. The run remembers the others."""
        switches = {"--strict": self.strict, "--json": self.as_json, "--quiet": self.quiet}
        pairs = [("-o", self.output), ("--events", self.events), ("--fail-when", self.fail_when)]
        pairs += [("--save", one) for one in self.saves]
        pairs += self.limit_flags().items() if with_limits else ()
        words = [str(word) for pair in pairs if pair[1] is not None for word in pair]
        return [*(flag for flag, is_set in switches.items() if is_set), *words]

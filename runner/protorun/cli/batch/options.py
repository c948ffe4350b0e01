"""The options of the commands that run a debate for each row of a file."""

from dataclasses import dataclass
from typing import Any

import click

from protorun.cli.app import options
from protorun.cli.inputs import named_values, runtime_options
from protorun.cli.run.options import (
    Limits,
    budget_options,
    input_option,
    jobs_option,
    runtime_option,
)

batch_options = options(
    runtime_option,
    input_option("An input for every row that does not give its own."),
    jobs_option("How many debates run at once."),
    click.option(
        "--batch-id", metavar="ID", help="Name the batch. Used again, it finishes what is missing."
    ),
    budget_options,
)


@dataclass(frozen=True)
class BatchOptions(Limits):
    runtime: tuple[str, ...]
    pairs: tuple[str, ...]
    jobs: int
    batch_id: str | None

    def arguments(self) -> dict[str, Any]:
        """For `Runner.batch` and `Runner.evaluate`."""
        return {
            "inputs": named_values(self.pairs, "--input"),
            "runtime": runtime_options(self.runtime),
            "batch_id": self.batch_id,
            "budget": self.budget(),
        }

"""What `batch` and `eval` share: the checks before the first call, Ctrl-C and the exit code."""

from __future__ import annotations

import asyncio
import os
import secrets
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from protorun.api.batch.data_set import DataSet, Row
from protorun.api.batch.outcomes import BatchBudget, for_each_row
from protorun.api.batch.row_runs import check_batch_id
from protorun.cli.app import App
from protorun.cli.batch.options import BatchOptions
from protorun.cli.batch.progress import BatchProgress
from protorun.cli.inputs import named_values, runtime_options
from protorun.cli.output import say
from protorun.cli.signals import end_as_on_ctrl_c
from protorun.errors import UsageError, suggest
from protorun.language.model import Protocol


class BatchSession:
    def __init__(
        self, app: App, protocols: Sequence[Protocol], path: str, options: BatchOptions
    ) -> None:
        self.app = app
        self.jobs = options.jobs
        self.id = secrets.token_hex(4) if options.batch_id is None else options.batch_id
        check_batch_id(self.id)
        self.runtime = runtime_options(options.runtime)
        self.budget = BatchBudget(
            max_calls=options.max_calls, max_tokens=options.max_tokens, max_cost=options.max_cost
        )
        self.inputs = named_values(options.pairs, "--input")
        self.interrupted = False
        names = list(dict.fromkeys(name for protocol in protocols for name in protocol.inputs))
        for name in self.inputs.keys() - names:
            raise UsageError(f"There is no input `{name}`.", suggest(name, names))
        self.data = DataSet(path, names)
        for remark in self.data.remarks:
            say(remark)
        for protocol in protocols:
            for name, spec in protocol.inputs.items():
                if spec.required and name not in self.inputs:
                    self.require(name, f"Add it, or give one for all with --input {name}=VALUE.")

    def require(self, column: str, hint: str) -> None:
        if column not in self.data.columns:
            first = next(iter(self.data))
            fault = f" Line {first.line}: {first.fault}" if first.fault else ""
            raise UsageError(f"No row of {self.data.name} has the column `{column}`.{fault}", hint)

    def check_output(self, path: Path) -> None:
        if path.exists() and os.path.exists(self.data.name) and path.samefile(self.data.name):
            raise UsageError(f"{path} is the data set itself.", "Choose another file with -o.")

    def advance(self, handle: Callable[[Row], Awaitable[None]], progress: BatchProgress) -> None:
        say(f"Batch {self.id}: {len(self.data):,} rows")
        runner = self.app.runner
        self.budget.include_earlier(runner, self.id)
        end_as_on_ctrl_c()
        with progress, asyncio.Runner() as loop:
            try:
                loop.run(for_each_row(self.data, handle, min(self.jobs, len(self.data))))
            except KeyboardInterrupt:
                self.interrupted = True
            finally:
                loop.run(runner.aclose())

    def conclude(self, progress: BatchProgress) -> int:
        """Say how it ended and how to go on. Returns the exit code."""
        for problem in self.app.registry.problems:
            say(f"Warning: {problem}")
        say(f"Batch {self.id}: {progress.summary()}")
        unfinished = progress.counts.keys() - {"completed"}
        if with_workers := unfinished & {"queued", "running"}:
            unfinished -= with_workers
            say(f"Queued runs are advanced by: {self.app.command_line('worker')}")
            say(f"For their results, repeat the command with --batch-id {self.id}")
        if not unfinished and not self.interrupted:
            return 0
        if self.budget.reached:
            say(str(self.budget.reached))
        if "waiting" in unfinished:
            say("Runs that wait for a person are listed by: " + self.app.command_line("runs"))
        stopped = "Interrupted. " if self.interrupted else ""
        say(f"{stopped}To finish what is missing, repeat the command with --batch-id {self.id}")
        return 130 if self.interrupted else 3 if unfinished == {"waiting"} else 1

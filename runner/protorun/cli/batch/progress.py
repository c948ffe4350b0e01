"""How far a batch is: a bar on a terminal, and a line now and then anywhere else."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Iterable
from typing import Self

from protorun.api.batch.outcomes import Outcome
from protorun.cli.output import can_draw, say
from protorun.journal.record import Record, Usage
from protorun.journal.state import Event
from protorun.report.sections import usage_line

_SECONDS_BETWEEN_LINES = 10
_MOST_PROBLEMS_SHOWN = 20


class BatchProgress:
    def __init__(self, source: str, total: int) -> None:
        self.source = source
        self.total = total
        self.counts: Counter[str] = Counter()
        self.usage = Usage()
        self.reused = 0
        self.warned = 0
        self._problems = 0
        self._calls = 0
        self._last_line = time.monotonic()
        self._preparing = ""
        self._bar = None
        if can_draw(sys.stderr):
            from rich import progress
            from rich.console import Console

            self._bar = progress.Progress(
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TextColumn("{task.description}"),
                progress.TimeRemainingColumn(),
                console=Console(stderr=True, soft_wrap=True),
                redirect_stdout=sys.stdout.isatty(),
                transient=True,
            )
            self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def observe(self, event: Event) -> None:
        if event["type"] == "call.finished":
            self._calls += 1
            self._show()
        elif event["type"] == "call.progress" and event["message"] != self._preparing:
            self._preparing = event["message"]
            say(event["message"])

    def add(self, outcome: Outcome, records: Iterable[Record | None]) -> None:
        self.counts[outcome.status] += 1
        self.reused += outcome.reused
        for record in filter(None, records):
            self.usage.add(record.usage)
            self.warned += bool(record.warnings)
        if outcome.error:
            self._problems += 1
            if self._problems <= _MOST_PROBLEMS_SHOWN:
                row, error = outcome.row, " ".join(outcome.error.splitlines())
                say(f"{self.source}:{row.line}: {outcome.status}: {error}")
            elif self._problems == _MOST_PROBLEMS_SHOWN + 1:
                say("Further problems are only counted here.")
        self._show()

    def _show(self) -> None:
        done = self.counts.total()
        state = f"{self._calls:,} calls, {self._problems:,} problems"
        if self._bar:
            self._bar.update(self._task, completed=done, description=state)
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            say(f"{done:,}/{self.total:,}, {state}")

    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(self.counts.items()))
        parts = [f"{counts or 'none ended'}, of {self.total:,}.", f"{usage_line(self.usage)}."]
        if self.reused:
            parts.append(f"Finished earlier, and not run again: {self.reused:,}.")
        if self.warned:
            parts.append(f"Runs with warnings: {self.warned:,}.")
        return " ".join(parts)

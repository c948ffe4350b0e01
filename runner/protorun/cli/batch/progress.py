"""How far a batch is: a bar on a terminal, and a line now and then anywhere else."""

import sys
import time
from typing import Self

from protorun.api.batch.outcomes import RowOutcome
from protorun.api.batch.session import Session
from protorun.api.live_state import EventData
from protorun.cli.output import can_draw, say
from protorun.report.sections import usage_line

_SECONDS_BETWEEN_LINES = 10
_MOST_PROBLEMS_SHOWN = 20


class BatchProgress:
    def __init__(self, session: Session) -> None:
        self.session, self.total = session, session.rows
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
            self._task = self._bar.add_task("", total=self.total)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar:
            self._bar.stop()

    def observe(self, event: EventData) -> None:
        if event["type"] == "call.finished":
            self._calls += 1
            self._show()
        elif event["type"] == "call.progress" and event["message"] != self._preparing:
            self._preparing = event["message"]
            say(event["message"])

    def add(self, outcome: RowOutcome) -> None:
        if outcome.error:
            self._problems += 1
            if self._problems <= _MOST_PROBLEMS_SHOWN:
                row, error = outcome.row, " ".join(outcome.error.splitlines())
                say(f"{self.session.source}:{row.line}: {outcome.status}: {error}")
            elif self._problems == _MOST_PROBLEMS_SHOWN + 1:
                say("Further problems are only counted here.")
        self._show()

    def _show(self) -> None:
        done = self.session.totals.statuses.total()
        state = f"{self._calls:,} calls, {self._problems:,} problems"
        if self._bar:
            self._bar.update(self._task, completed=done, description=state)
        elif time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            say(f"{done:,}/{self.total:,}, {state}")

    def summary(self) -> str:
        totals = self.session.totals
        counts = ", ".join(
            f"{count:,} {status}" for status, count in sorted(totals.statuses.items())
        )
        parts = [f"{counts or 'none ended'}, of {self.total:,}.", f"{usage_line(totals.usage)}."]
        if totals.reused:
            parts.append(f"Finished earlier, and not run again: {totals.reused:,}.")
        if totals.warned:
            parts.append(f"Runs with warnings: {totals.warned:,}.")
        return " ".join(parts)

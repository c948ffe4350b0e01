"""Advancing the runs of many rows, a few at a time, under one budget."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from protorun.api.batch.data_set import Row
from protorun.api.batch.row_runs import Batch
from protorun.api.debate import Debate
from protorun.api.runner import Runner
from protorun.engine.calls.budget import Budget, BudgetError
from protorun.errors import ProtorunError, StoreError, UsageError
from protorun.journal.journal import Observer
from protorun.journal.record import Record


class BatchBudget(Budget):
    """Counts a batch's stored runs once, up front, and so remembers nothing about each."""

    # Set once a limit has stopped a call. No further run is begun.
    reached: BudgetError | None = None

    def include_earlier(self, runner: Runner, batch_id: str) -> None:
        if (self.max_calls, self.max_tokens, self.max_cost) == (None, None, None):
            return
        for summary in runner._store.summaries():
            if summary.tags.get("batch") == batch_id:
                # A damaged run is reported with its row.
                with suppress(StoreError):
                    alone = Budget()
                    alone._include(runner.load(summary.run).record)
                    self.spent.add(alone.spent)

    def _include(self, record: Record) -> None:
        """`include_earlier` has counted it."""

    async def _reserve(self) -> None:
        try:
            await super()._reserve()
        except BudgetError as error:
            self.reached = error
            raise


@dataclass(frozen=True)
class Outcome:
    """`status` is the run's, or `invalid` for a bad row, or `skipped` for one not begun."""

    row: Row
    status: str
    record: Record | None = None
    error: str | None = None
    # The run had already ended.
    reused: bool = False

    @property
    def verdict(self) -> dict[str, Any]:
        """The last judge's result in a completed run."""
        record = self.record
        is_judged = record and self.status == "completed" and record.verdicts
        return record.verdicts[-1].result if record and is_judged else {}

    def to_dict(self) -> dict[str, Any]:
        record = self.record
        return {
            "id": self.row.id,
            "run": record.run if record else None,
            "status": self.status,
            "line": self.row.line,
            "answer": self.verdict.get("winner"),
            "expected": self.row.expected,
            "error": self.error,
            "warnings": [warning.message for warning in record.warnings] if record else [],
            "usage": record.usage.to_dict() if record else None,
        }


def refused(row: Row, error: ProtorunError) -> Outcome:
    return Outcome(row, "invalid" if isinstance(error, UsageError) else "failed", error=str(error))


def open_row(batch: Batch, row: Row, *, create: bool = True) -> Debate | Outcome:
    """The row's run if there is more to do in it, else the row's outcome."""
    try:
        debate = batch.find(row) or (batch.create(row) if create else None)
    except ProtorunError as error:
        return refused(row, error)
    if debate is None:
        return Outcome(row, "skipped")
    if debate.record.status == "completed":
        return Outcome(row, "completed", debate.record, reused=True)
    return debate


async def finish_row(
    batch: Batch,
    row: Row,
    budget: BatchBudget,
    observer: Observer | None = None,
    is_final: Callable[[Record], bool] = lambda record: False,
) -> Outcome:
    """Advance the row's run as far as it goes. Its failure is in the outcome, never raised.

    `is_final` picks out the unfinished runs that are not to be tried again.
    """
    debate = open_row(batch, row, create=not budget.reached)
    if isinstance(debate, Outcome):
        return debate
    record = debate.record
    if is_final(record):
        return Outcome(row, record.status, record, record.error, reused=True)
    if observer:
        debate.observe(observer)
    if not budget.reached:
        try:
            await debate.advance(yes=batch.yes or None, runtime=batch.runtime, budget=budget)
        except ProtorunError as error:
            return Outcome(row, "failed", record, str(error))
    return Outcome(row, record.status, record, record.error)


async def for_each_row(
    rows: Iterable[Row], handle: Callable[[Row], Awaitable[None]], jobs: int
) -> None:
    """Only `jobs` rows are in memory at a time. If one handler raises, the rest are cancelled."""
    remaining = iter(rows)

    async def work() -> None:
        for row in remaining:
            await handle(row)
            # A row that is already finished awaits nothing, and would hold up calls and Ctrl-C.
            await asyncio.sleep(0)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(jobs):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None

"""A batch's rows, given to the workers."""

from __future__ import annotations

from protorun.api.batch.data_set import Row
from protorun.api.batch.outcomes import Outcome, open_row
from protorun.api.batch.row_runs import Batch
from protorun.journal.stores.postgres.queue import Queue, advance_options, needs_a_person


def queue_row(queue: Queue, batch: Batch, row: Row) -> Outcome:
    """Queue the row's run if a worker can do more in it, and say how the run stood."""
    debate = open_row(batch, row)
    if isinstance(debate, Outcome):
        return debate
    # In this order, so that a run which has just left the queue is seen to have ended.
    entry, record = queue.entry(debate.id), debate.refresh()
    if record.status == "completed":
        return Outcome(row, "completed", record, reused=True)
    options = advance_options(batch.runtime, batch.yes)
    if entry and entry.due:
        if not entry.held and options and options != entry.options:
            queue.add(debate.id, options)
        return Outcome(row, "running" if entry.held else "queued", record, entry.problem)
    if needs_a_person(record, batch.yes):
        return Outcome(row, "waiting", record)
    queue.add(debate.id, options)
    error = (entry and entry.problem) or record.error
    return Outcome(row, "failed" if error else "queued", record, error)

"""Which runs are the workers' to advance.

The truth is the run's own row: it is due while its journal is longer than a worker last left it.
A procrastinate job only brings a due run to one worker, so a lost or doubled job does no harm.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from protorun.journal.record import Record
    from protorun.journal.stores.postgres.database import Database

TASK = "advance"
# The procrastinate queue that every worker reads.
MAIN = "runs"

_DEFER = """
    INSERT INTO procrastinate_jobs (queue_name, task_name, queueing_lock, args)
    SELECT %(queue)s, %(task)s, id, jsonb_build_object('run', id)
    FROM runs WHERE id = %(run)s AND due AND NOT is_alive(holder)
    ON CONFLICT (queueing_lock) WHERE status = 'todo' DO UPDATE SET queue_name = %(queue)s
"""
_UNATTENDED = """
    SELECT id FROM runs
    WHERE due AND NOT EXISTS (
        SELECT FROM procrastinate_jobs WHERE status = 'todo' AND queueing_lock = runs.id
    ) AND NOT is_alive(holder)
    UNION
    SELECT queueing_lock FROM procrastinate_jobs LEFT JOIN runs ON runs.id = queueing_lock
    WHERE status = 'doing' AND NOT is_alive(holder)
"""
_HAS_WORK = """
    SELECT id FROM runs WHERE due AND NOT EXISTS (
        SELECT FROM procrastinate_jobs
        WHERE status = 'todo' AND queueing_lock = runs.id AND queue_name = ANY(%(besides)s)
    ) LIMIT 1
"""


@dataclass(frozen=True)
class Entry:
    """A run that was queued at some time. `options` are arguments for `Debate.advance`."""

    due: bool
    held: bool
    length: int
    options: dict[str, Any]
    problem: str | None


def advance_options(runtime: Mapping[str, str], yes: bool) -> dict[str, Any]:
    return {name: value for name, value in (("runtime", dict(runtime)), ("yes", yes)) if value}


def needs_a_person(record: Record, yes: bool) -> bool:
    takes_default = yes and any(pending.default for pending in record.pending)
    return record.status == "waiting" and bool(record.pending) and not takes_default


def _packed(value: object) -> bytes | None:
    return json.dumps(value).encode() if value else None


class Queue:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._query = database.query

    def entry(self, run_id: str) -> Entry | None:
        statement = """
            SELECT due, is_alive(holder) AS held, length, options, problem
            FROM runs WHERE id = %(run)s AND settled IS NOT NULL
        """
        for row in self._query(statement, run=run_id):
            options, problem = json.loads(row["options"] or "{}"), row["problem"]
            problem = problem and json.loads(problem)
            return Entry(row["due"], row["held"], row["length"], options, problem)
        return None

    def add(self, run_id: str, options: Mapping[str, Any]) -> None:
        """Make the run due. Safe to repeat."""
        statement = """
            UPDATE runs SET settled = 0, options = coalesce(%(options)s, options), problem = NULL
            WHERE id = %(run)s
        """
        self._query(statement, run=run_id, options=_packed(options))
        self._defer(run_id, MAIN)

    def settle(self, run_id: str, length: int, problem: str | None = None) -> None:
        """A worker has done what it could with this much of the journal."""
        statement = """
            UPDATE runs SET settled = %(length)s, problem = %(problem)s,
                options = CASE WHEN length > %(length)s THEN options END
            WHERE id = %(run)s
        """
        self._query(statement, run=run_id, length=length, problem=_packed(problem))

    def hand_back(self, run_id: str, queue: str = MAIN, problem: str | None = None) -> None:
        statement = "UPDATE runs SET problem = %(problem)s WHERE id = %(run)s"
        self._query(statement, run=run_id, problem=_packed(problem))
        self._defer(run_id, queue)

    def _defer(self, run_id: str, queue: str) -> None:
        self._query(_DEFER, run=run_id, queue=queue, task=TASK)

    def unattended(self) -> set[str]:
        """Runs that nobody has, and that are due with no job waiting or have a job under way."""
        return {row["id"] for row in self._query(_UNATTENDED)}

    def take_back(self, run_id: str) -> None:
        statement = """
            DELETE FROM procrastinate_jobs WHERE status = 'doing' AND queueing_lock = %(run)s
        """
        self._query(statement, run=run_id)
        self._defer(run_id, MAIN)

    def names(self) -> set[str]:
        """The procrastinate queues in which jobs wait."""
        statement = "SELECT DISTINCT queue_name FROM procrastinate_jobs WHERE status = 'todo'"
        return {row["queue_name"] for row in self._query(statement)}

    def has_work(self, *, besides: Collection[str] = ()) -> bool:
        """Whether any run is due, besides those whose jobs wait in these queues."""
        return bool(self._query(_HAS_WORK, besides=list(besides)))

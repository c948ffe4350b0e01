"""The store. A writer has a run while its process is connected, and until another takes it."""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from uuid import UUID, uuid4

from protorun.errors import RunBusyError, StoreError
from protorun.journal.record import RunSummary
from protorun.journal.stores.base import (
    batch_is_busy,
    check_run_id,
    is_run_id,
    run_is_busy,
    run_is_taken,
)
from protorun.journal.stores.postgres.address import parse_address
from protorun.journal.stores.postgres.database import Database

HEARTBEAT_SECONDS = 1.0
_PAGE = 2000

_CREATE = """
    WITH new AS (
        INSERT INTO runs (id, summary, length, notes, token)
        VALUES (
            %(run)s, %(summary)s, cardinality(%(lines)s::bytea[]),
            cardinality(%(notes)s::bytea[]), %(token)s
        )
        ON CONFLICT DO NOTHING RETURNING id
    ), written AS (
        INSERT INTO lines SELECT id, number - 1, line
        FROM new, unnest(%(lines)s::bytea[]) WITH ORDINALITY AS given (line, number)
    ), posted AS (
        INSERT INTO notes SELECT id, number, gen_random_uuid(), line
        FROM new, unnest(%(notes)s::bytea[]) WITH ORDINALITY AS given (line, number)
    )
    SELECT id FROM new UNION SELECT id FROM runs WHERE id = %(run)s AND token = %(token)s
"""
_TAKE = """
    UPDATE runs SET holder = %(holder)s, token = %(token)s
    WHERE id = %(run)s AND (token = %(token)s OR NOT is_alive(holder)) RETURNING length
"""
_TAKE_BATCH = """
    INSERT INTO batches (id, holder, token) VALUES (%(batch)s, %(holder)s, %(token)s)
    ON CONFLICT (id) DO UPDATE SET holder = excluded.holder, token = excluded.token
    WHERE batches.token = excluded.token OR NOT is_alive(batches.holder) RETURNING id
"""
_APPEND = """
    WITH held AS (
        UPDATE runs SET length = length + 1
        WHERE id = %(run)s AND token = %(token)s AND length = %(number)s RETURNING id
    )
    INSERT INTO lines SELECT id, %(number)s, %(line)s FROM held RETURNING number
"""
_IS_APPENDED = """
    SELECT number FROM lines JOIN runs ON id = run
    WHERE id = %(run)s AND token = %(token)s AND number = %(number)s AND line = %(line)s
"""
# Numbered under the run's row lock, so that a later note never appears before an earlier one.
_POST = """
    WITH counted AS (UPDATE runs SET notes = notes + 1 WHERE id = %(run)s RETURNING id, notes)
    INSERT INTO notes SELECT id, notes, %(key)s, %(line)s FROM counted
    ON CONFLICT (key) DO UPDATE SET key = excluded.key RETURNING number
"""


def _packed(summary: RunSummary) -> bytes:
    return json.dumps(summary.to_dict()).encode()


class _Heartbeat:
    """Keeps the process connected while it has runs, even if they all wait for a slow model."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: set[UUID] = set()
        # The table and id of what was let go while the server was away.
        self._owed: dict[UUID, tuple[str, str]] = {}
        self._beating = False
        self._lock = threading.Lock()

    def hold(self, token: UUID) -> None:
        with self._lock:
            self._held.add(token)
            if not self._beating:
                self._beating = True
                threading.Thread(target=self._beat, daemon=True).start()

    def release(self, table: str, row_id: str, token: UUID) -> None:
        statement = f"UPDATE {table} SET holder = NULL WHERE id = %(id)s AND token = %(token)s"
        self._owed[token] = (table, row_id)
        self._held.discard(token)
        with suppress(StoreError):
            self._database.try_query(statement, id=row_id, token=token)
            self._owed.pop(token, None)

    def _beat(self) -> None:
        while True:
            time.sleep(HEARTBEAT_SECONDS)
            for token, row in self._owed.copy().items():
                self.release(*row, token)
            with self._lock:
                if not (self._held or self._owed):
                    self._beating = False
                    return
            with suppress(StoreError):
                self._database.try_query("SELECT 1")


class _PostgresWriter:
    def __init__(
        self, database: Database, heartbeat: _Heartbeat, run_id: str, token: UUID, length: int
    ) -> None:
        self._database = database
        self._heartbeat = heartbeat
        self._run_id = run_id
        self._token = token
        self._length = length

    def append(self, line: bytes) -> None:
        # The second finds a line that was stored though the server's answer was lost.
        if not any(
            self._fenced(statement, number=self._length, line=line)
            for statement in (_APPEND, _IS_APPENDED)
        ):
            raise self._taken_over()
        self._length += 1

    def sync(self) -> None:
        """Each append is a commit."""

    def summarize(self, summary: RunSummary) -> None:
        statement = """
            UPDATE runs SET summary = %(summary)s
            WHERE id = %(run)s AND token = %(token)s RETURNING id
        """
        if not self._fenced(statement, summary=_packed(summary)):
            raise self._taken_over()

    def close(self) -> None:
        self._heartbeat.release("runs", self._run_id, self._token)

    def _fenced(self, statement: str, **values: object) -> bool:
        return bool(self._database.query(statement, run=self._run_id, token=self._token, **values))

    def _taken_over(self) -> RunBusyError:
        return RunBusyError(
            f"Run {self._run_id} was taken over or removed while this process was out of touch.",
            run=self._run_id,
        )


class PostgresStore:
    def __init__(self, address: str) -> None:
        self.database = Database(parse_address(address))
        self._heartbeat = _Heartbeat(self.database)
        self._query = self.database.query

    def create(self, summary: RunSummary, lines: list[bytes], notes: Sequence[bytes] = ()) -> None:
        run_id = summary.run
        check_run_id(run_id)
        content = {"summary": _packed(summary), "lines": lines, "notes": list(notes)}
        if not self._query(_CREATE, run=run_id, token=uuid4(), **content):
            raise run_is_taken(run_id)

    def open(self, run_id: str) -> _PostgresWriter:
        check_run_id(run_id)
        token = uuid4()
        for row in self._query(_TAKE, run=run_id, holder=self.database.holder, token=token):
            self._heartbeat.hold(token)
            return _PostgresWriter(self.database, self._heartbeat, run_id, token, row["length"])
        self._require(run_id)
        raise run_is_busy(run_id)

    def _require(self, run_id: str) -> None:
        if not self.exists(run_id):
            message = f"There is no run `{run_id}` in {self.database.address.shown}."
            raise StoreError(message, code="no_run")

    def read(self, run_id: str, start: int = 0) -> list[bytes]:
        check_run_id(run_id)
        statement = "SELECT line FROM lines WHERE run = %(run)s AND number >= %(start)s"
        rows = self._query(f"{statement} ORDER BY number", run=run_id, start=start)
        if not rows:
            self._require(run_id)
        return [row["line"] for row in rows]

    def ends(self, run_id: str) -> tuple[bytes, bytes]:
        statement = """
            SELECT line FROM lines JOIN runs ON id = run
            WHERE run = %(run)s AND number IN (0, length - 1) ORDER BY number
        """
        if not (rows := self._query(statement, run=run_id)):
            self._require(run_id)
        return rows[0]["line"], rows[-1]["line"]

    def post(self, run_id: str, line: bytes) -> None:
        check_run_id(run_id)
        if not self._query(_POST, run=run_id, key=uuid4(), line=line):
            self._require(run_id)

    def posted(self, run_id: str) -> list[bytes]:
        check_run_id(run_id)
        statement = "SELECT line FROM notes WHERE run = %(run)s ORDER BY number"
        return [row["line"] for row in self._query(statement, run=run_id)]

    def exists(self, run_id: str) -> bool:
        statement = "SELECT id FROM runs WHERE id = %(run)s"
        return is_run_id(run_id) and bool(self._query(statement, run=run_id))

    def is_active(self, run_id: str) -> bool:
        """A run that waits for a worker counts: it will go on, and nobody need resume it."""
        check_run_id(run_id)
        statement = "SELECT id FROM runs WHERE id = %(run)s AND (due OR is_alive(holder))"
        return bool(self._query(statement, run=run_id))

    def summaries(self) -> Iterator[RunSummary]:
        statement = """
            SELECT id, summary, due AND NOT is_alive(holder) AS queued
            FROM runs WHERE id > %(after)s ORDER BY id LIMIT %(page)s
        """
        after = ""
        while rows := self._query(statement, after=after, page=_PAGE):
            after = rows[-1]["id"]
            for row in rows:
                summary = RunSummary(**json.loads(row["summary"]))
                if row["queued"] and summary.status != "completed":
                    summary.status = "queued"
                yield summary

    def remove(self, run_id: str) -> None:
        writer = self.open(run_id)
        try:
            self._query("DELETE FROM runs WHERE id = %(run)s", run=run_id)
        finally:
            writer.close()

    @contextmanager
    def holding_batch(self, batch_id: str) -> Iterator[None]:
        token = uuid4()
        if not self._query(_TAKE_BATCH, batch=batch_id, holder=self.database.holder, token=token):
            raise batch_is_busy(batch_id)
        self._heartbeat.hold(token)
        try:
            yield
        finally:
            self._heartbeat.release("batches", batch_id, token)

    def locate(self, run_id: str) -> str:
        return f"{self.database.address.shown}#{run_id}"

"""A process's one connection, which all of its runs share, and which outlasts a restart.

A statement whose answer was lost is sent again, so each must be safe to repeat.
"""

import logging
import secrets
import threading
import time
import weakref
from collections.abc import Mapping
from typing import Any

import psycopg
from psycopg.rows import DictRow, dict_row

from protorun.errors import StoreError
from protorun.journal.stores.postgres.address import Address
from protorun.journal.stores.postgres.schema import ensure_schema

# The server ends a session that is silent for this long, which frees a frozen process's runs.
SILENCE_SECONDS = 30.0
PATIENCE_SECONDS = 300.0
_RETRY_SECONDS = 0.25
_OLDEST_SERVER = 14

_log = logging.getLogger("protorun")

_SET_UP = """
    SELECT set_config('search_path', 'protorun', false),
        set_config('idle_session_timeout', %(silence)s, false),
        set_config('idle_in_transaction_session_timeout', %(silence)s, false),
        set_config('default_transaction_isolation', 'read committed', false),
        CASE current_setting('synchronous_commit')
            WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END,
        pg_advisory_lock_shared(%(holder)s)
"""


class UnreachableError(StoreError):
    """The server does not answer, or does not let this process in."""


class Database:
    def __init__(self, address: Address) -> None:
        self.address = address
        # This process's number. It counts as alive while it is connected.
        self.holder = secrets.randbits(63)
        # How long a server that has answered before is waited for.
        self.patience = PATIENCE_SECONDS
        self.connections_made = 0
        self._connection: psycopg.Connection[DictRow] | None = None
        self._lost_at: float | None = None
        self._lock = threading.RLock()

    def query(self, statement: str, /, **values: Any) -> list[DictRow]:
        """Waits out an outage, so that a reply which is in hand is not lost."""
        told = False
        while True:
            try:
                rows = self.try_query(statement, **values)
            except UnreachableError as error:
                waited = time.monotonic() - (self._lost_at or 0)
                if not self.connections_made or waited >= self.patience:
                    raise
                if not told:
                    told = True
                    _log.warning("%s Waiting for it.", error.message)
                time.sleep(_RETRY_SECONDS)
            else:
                if told:
                    _log.warning("%s is back.", self.address.shown)
                return rows

    def try_query(self, statement: str, /, **values: Any) -> list[DictRow]:
        """Connects again if need be, but does not wait for a server that is away."""
        with self._lock:
            try:
                if self._connection:
                    try:
                        return _rows(self._connection, statement, values)
                    except psycopg.Error as error:
                        if not _is_lost(self._connection, error):
                            raise self._refusal(error) from None
                    self._connection.close()
                return self._on_new_connection(statement, values)
            except UnreachableError:
                self._lost_at = self._lost_at or time.monotonic()
                raise

    def _on_new_connection(self, statement: str, values: Mapping[str, Any]) -> list[DictRow]:
        self._connection = connection = None
        try:
            connection = psycopg.connect(
                self.address.conninfo, autocommit=True, row_factory=dict_row
            )
            self._set_up(connection)
            self._connection = connection
            self.connections_made += 1
            rows = _rows(connection, statement, values)
        except psycopg.Error as error:
            if connection and not _is_lost(connection, error):
                raise self._refusal(error) from None
            raise UnreachableError(
                f"Cannot reach {self.address.shown}: {_reason(error)}.",
                "Check that the server is running, and the address, user and password.",
            ) from None
        finally:
            if self._connection:
                weakref.finalize(self, self._connection.close)
            elif connection:
                connection.close()
        self._lost_at = None
        return rows

    def _set_up(self, connection: psycopg.Connection[DictRow]) -> None:
        if (version := connection.info.server_version // 10_000) < _OLDEST_SERVER:
            message = f"{self.address.shown} is PostgreSQL {version}."
            raise StoreError(message, f"Use version {_OLDEST_SERVER} or later.")
        silence = str(int(SILENCE_SECONDS * 1000))
        connection.execute(_SET_UP, {"silence": silence, "holder": self.holder})
        ensure_schema(connection, self.address.shown)

    def _refusal(self, error: psycopg.Error) -> StoreError:
        hint = "The server's log says more."
        if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.UndefinedTable):
            hint = "The user must own the schema `protorun`, or have the right to create it."
        return StoreError(f"{self.address.shown} refused: {_reason(error)}.", hint)


def _rows(
    connection: psycopg.Connection[DictRow], statement: str, values: Mapping[str, Any]
) -> list[DictRow]:
    cursor = connection.execute(statement.encode(), values)
    return cursor.fetchall() if cursor.description is not None else []


def _is_lost(connection: psycopg.Connection[DictRow], error: psycopg.Error) -> bool:
    # A server that shuts down says so a moment before it hangs up.
    return connection.closed or error.diag.severity_nonlocalized in ("FATAL", "PANIC")


def _reason(error: psycopg.Error) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return " ".join(first_line.rpartition("failed: ")[2].split()).rstrip(".")

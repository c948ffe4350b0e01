"""The tables, made by whoever comes first. They and the queue's are in the schema `protorun`."""

from importlib import resources
from typing import Any

import psycopg

from protorun.errors import StoreError

VERSION = 1
_CREATION_LOCK = int.from_bytes(b"protorun")


def ensure_schema(connection: psycopg.Connection[Any], shown: str) -> None:
    if not _is_created(connection):
        # A session's lock, so that the second look is a new transaction and sees the first's work.
        connection.execute("SELECT pg_advisory_lock(%s)", [_CREATION_LOCK])
        if not _is_created(connection):
            _create(connection)
        connection.execute("SELECT pg_advisory_unlock(%s)", [_CREATION_LOCK])
    if connection.execute("SELECT FROM version WHERE number > %s", [VERSION]).rowcount:
        raise StoreError(f"{shown} was set up by a later protorun.", "Upgrade protorun to use it.")


def _is_created(connection: psycopg.Connection[Any]) -> bool:
    query = "SELECT FROM pg_tables WHERE schemaname = 'protorun' AND tablename = 'version'"
    return bool(connection.execute(query).rowcount)


def _create(connection: psycopg.Connection[Any]) -> None:
    from procrastinate.schema import SchemaManager

    with connection.transaction():
        # IF NOT EXISTS would need the right to create schemas even where this one is there.
        if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'protorun'").rowcount:
            connection.execute("CREATE SCHEMA protorun")
        connection.execute(resources.files(__package__).joinpath("schema.sql").read_bytes())
        connection.execute(SchemaManager.get_schema())
        connection.execute("INSERT INTO version VALUES (%s)", [VERSION])

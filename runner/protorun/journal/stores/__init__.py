"""From a store's name to the store."""

import re
from importlib.util import find_spec
from pathlib import Path

from protorun.errors import UsageError
from protorun.journal.stores.base import Store

IN_MEMORY = ":memory:"
_POSTGRES = ("postgresql://", "postgres://")
# As a folder's name, such a slip would put a password on the disk and in messages.
_MEANT_AS_ADDRESS = re.compile(r"://|(^|/)postgres(ql)?:|(^|[\s/])(dbname|password)=")


def open_store(name: str) -> Store:
    if name == IN_MEMORY:
        from protorun.journal.stores.memory import MemoryStore

        return MemoryStore()
    if name.lower().startswith(_POSTGRES):
        return _postgres_store(name)
    if _MEANT_AS_ADDRESS.search(name):
        scheme = re.match(r"[\w+.-]+://", name)
        kind = f"{scheme[0]} addresses" if scheme else "an address in this form"
        hint = "Name a folder, or write postgresql://USER@HOST:PORT/DATABASE."
        raise UsageError(f"There is no store for {kind}.", hint)
    from protorun.journal.stores.folder import FolderStore

    return FolderStore(Path(name).expanduser().absolute())


def _postgres_store(address: str) -> Store:
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        hint = 'In a clone of protorun, run: pip install ".[postgres]"'
        raise UsageError("A postgresql:// store needs the extra `postgres`.", hint)
    from protorun.journal.stores.postgres.store import PostgresStore

    return PostgresStore(address)

"""From a store's name to the store."""

from __future__ import annotations

from pathlib import Path

from protorun.errors import UsageError
from protorun.journal.store import Store

IN_MEMORY = ":memory:"


def open_store(name: str) -> Store:
    if name == IN_MEMORY:
        from protorun.journal.memory_store import MemoryStore

        return MemoryStore()
    if "://" in name:
        scheme = name.partition("://")[0]
        raise UsageError(f"There is no store for {scheme}:// addresses.", "Name a folder.")
    from protorun.journal.folder_store import FolderStore

    return FolderStore(Path(name).expanduser().absolute())

"""Results in the order of their rows, though the runs end in any order."""

import json
from collections.abc import Callable
from typing import Any

from protorun.api.batch.data_set import scratch_database


class InRowOrder:
    """Results that are early wait on disk, so one slow run holds up neither memory nor work."""

    def __init__(self, write: Callable[[Any], None]) -> None:
        self._write = write
        self._next = 1
        self._early = scratch_database()
        self._early.execute("CREATE TABLE early (number INTEGER PRIMARY KEY, result TEXT)")

    def add(self, number: int, result: Any) -> None:
        self._early.execute("INSERT INTO early VALUES (?, ?)", [number, json.dumps(result)])
        while self._release("WHERE number = ?", self._next):
            self._next += 1

    def close(self) -> None:
        """Write what still waits for a row that never ended."""
        try:
            while self._release("ORDER BY number LIMIT ?", 1):
                pass
        finally:
            self._early.close()

    def _release(self, which: str, value: int) -> bool:
        found = self._early.execute(f"SELECT * FROM early {which}", [value]).fetchone()
        if found:
            self._early.execute("DELETE FROM early WHERE number = ?", [found[0]])
            self._write(json.loads(found[1]))
        return bool(found)

"""Following a run from another process.

Streamed text is never journalled. While a run advances, its live events go to a private spool
that is never synced and is removed when the run stops. Each line holds the number of the journal
event before it, so that a follower can put the two in order.
"""

import asyncio
import hashlib
import json
import os
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from protorun.journal.journal import Journal
from protorun.journal.observers import EventData
from protorun.journal.stores.files import make_folder
from protorun.locations import home_folder

SPOOL = "live.jsonl"
# A failed turn is journalled too. Here it tells a late follower that the call is over.
_SPOOLED = frozenset(["call.started", "call.text", "call.retry", "turn.failed"])
POLL_SECONDS = 0.1


def folder_of(journal: Journal) -> Path:
    """The run's own folder or, where the store has none, one under PROTORUN_HOME."""
    place = journal.store.locate(journal.run_id)
    if os.path.isabs(place):
        return Path(place).parent
    digest = hashlib.sha256(place.encode()).hexdigest()[:8]
    return home_folder() / "derived" / f"{journal.run_id}-{digest}"


class _Spool:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.path = folder_of(journal) / SPOOL
        self.descriptor: int | None = None
        # No other process can see a run that is kept in memory.
        self.off = journal.store.locate(journal.run_id).startswith("memory:")

    def __call__(self, event: EventData) -> None:
        if self.off or event["type"] not in _SPOOLED or event.get("text") == "":
            return
        try:
            if self.descriptor is None:
                make_folder(self.path.parent)
                flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
                self.descriptor = os.open(self.path, flags, 0o600)
            os.write(self.descriptor, json.dumps([self.journal.seq, event]).encode() + b"\n")
        except OSError:
            self.off = True  # A convenience must never stop a run.

    def remove(self) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)
        with suppress(OSError):
            self.path.unlink()
            self.path.parent.rmdir()  # Only a folder that held nothing else.


@contextmanager
def spooled(journal: Journal) -> Iterator[None]:
    """Spool the live events of a journal that this process holds."""
    spool = _Spool(journal)
    spool.remove()  # Left by a process that was killed.
    stop = journal.observers.add(spool, is_inner=True)
    try:
        yield
    finally:
        stop()
        spool.remove()


class _SpoolReader:
    """Keeps the file open, so that its last lines can be read after it is removed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.file: BinaryIO | None = None
        self.rest = b""

    def read(self) -> Iterator[tuple[int, EventData]]:
        yield from self._lines()
        with suppress(OSError):
            if not (self.file and os.path.samestat(os.fstat(self.file.fileno()), self.path.stat())):
                self.close()
                self.file = self.path.open("rb", buffering=0)
                yield from self._lines()

    def _lines(self) -> Iterator[tuple[int, EventData]]:
        *lines, self.rest = (self.rest + (self.file.read() if self.file else b"")).split(b"\n")
        for line in lines:
            with suppress(ValueError, TypeError):
                after, event = json.loads(line)
                yield after, event

    def close(self) -> None:
        if self.file:
            self.file.close()
        self.file, self.rest = None, b""


async def follow(journal: Journal, *, wait: bool) -> AsyncIterator[EventData]:
    reader = _SpoolReader(folder_of(journal) / SPOOL)
    finished, joined_at = set(journal.state.calls), journal.seq
    recorded: list[EventData] = []
    live: deque[tuple[int, EventData]] = deque()
    stop = journal.observers.add(recorded.append)
    try:
        while True:
            active = journal.store.is_active(journal.run_id)
            journal.refresh()
            # A spool that no living process has is what a killed one left behind.
            if active or reader.file:
                live.extend(
                    (after, event)
                    for after, event in reader.read()
                    if event.get("id") not in finished and event.get("seq", 0) <= joined_at
                )
            ready = [(event["seq"], 0, event) for event in recorded if "seq" in event]
            recorded.clear()
            # One that is ahead of the journal waits for the next reading.
            while live and (live[0][0] <= journal.seq or not wait):
                after, event = live.popleft()
                ready.append((after, 1, event))
            for *_, event in sorted(ready, key=lambda entry: entry[:2]):
                yield event
            if not (active and wait):
                return
            await asyncio.sleep(POLL_SECONDS)
    finally:
        stop()
        reader.close()

"""A store that keeps nothing past the process, for trials that should leave no run behind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from protorun.journal.record import RunSummary
from protorun.journal.stores.base import batch_is_busy, run_is_busy, run_is_taken


@dataclass
class _HeldRun:
    summary: RunSummary
    lines: list[bytes]
    notes: list[bytes] = field(default_factory=list)
    active: bool = False

    def append(self, line: bytes) -> None:
        self.lines.append(line)

    def sync(self) -> None:
        """Memory has nowhere more durable to go."""

    def summarize(self, summary: RunSummary) -> None:
        self.summary = summary

    def close(self) -> None:
        self.active = False


class MemoryStore:
    def __init__(self) -> None:
        self.runs: dict[str, _HeldRun] = {}
        self._batches: set[str] = set()

    def create(self, summary: RunSummary, lines: list[bytes], notes: Sequence[bytes] = ()) -> None:
        if summary.run in self.runs:
            raise run_is_taken(summary.run)
        self.runs[summary.run] = _HeldRun(summary, list(lines), list(notes))

    def open(self, run_id: str) -> _HeldRun:
        if self.is_active(run_id):
            raise run_is_busy(run_id)
        self.runs[run_id].active = True
        return self.runs[run_id]

    def read(self, run_id: str, start: int = 0) -> list[bytes]:
        return self.runs[run_id].lines[start:]

    def ends(self, run_id: str) -> tuple[bytes, bytes]:
        return self.runs[run_id].lines[0], self.runs[run_id].lines[-1]

    def post(self, run_id: str, line: bytes) -> None:
        self.runs[run_id].notes.append(line)

    def posted(self, run_id: str) -> list[bytes]:
        return list(self.runs[run_id].notes)

    def exists(self, run_id: str) -> bool:
        return run_id in self.runs

    def is_active(self, run_id: str) -> bool:
        return self.runs[run_id].active

    def summaries(self) -> Iterator[RunSummary]:
        return (replace(run.summary) for run in list(self.runs.values()))

    def remove(self, run_id: str) -> None:
        self.open(run_id)
        del self.runs[run_id]

    @contextmanager
    def holding_batch(self, batch_id: str) -> Iterator[None]:
        if batch_id in self._batches:
            raise batch_is_busy(batch_id)
        self._batches.add(batch_id)
        try:
            yield
        finally:
            self._batches.remove(batch_id)

    def locate(self, run_id: str) -> str:
        return f"memory:{run_id}"

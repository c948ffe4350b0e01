"""What a store must do. It keeps lines of JSON and never looks inside them."""

from __future__ import annotations

import re
import typing
from collections.abc import Iterator, Sequence

from protorun.errors import UsageError
from protorun.journal.record import RunSummary

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,119}")


def is_run_id(text: str) -> bool:
    return _RUN_ID.fullmatch(text) is not None and text != "last"


def check_run_id(text: str) -> None:
    if not is_run_id(text):
        hint = "Use up to 120 letters, digits, dots, dashes and underscores, and not `last`."
        raise UsageError(f"`{text}` cannot be a run id.", hint)


class Writer(typing.Protocol):
    """The right to extend one run. Only one process has it at a time."""

    def append(self, line: bytes) -> None:
        """Once this returns, the line survives the death of this process."""

    def sync(self) -> None:
        """Once this returns, every line so far survives a power cut."""

    def summarize(self, summary: RunSummary) -> None: ...

    def close(self) -> None: ...


class Store(typing.Protocol):
    def create(self, summary: RunSummary, lines: list[bytes], notes: Sequence[bytes] = ()) -> None:
        """Store a new run and its notes, whole or not at all. A UsageError if its id is taken."""

    def open(self, run_id: str) -> Writer:
        """A RunBusyError if another writer has the run."""

    def read(self, run_id: str, start: int = 0) -> list[bytes]:
        """The journal's whole lines, from the one at index `start`."""

    def post(self, run_id: str, line: bytes) -> None:
        """Add a note, even while another process has the run."""

    def posted(self, run_id: str) -> list[bytes]: ...

    def exists(self, run_id: str) -> bool: ...

    def is_active(self, run_id: str) -> bool:
        """Whether a living writer has the run."""

    def summaries(self) -> Iterator[RunSummary]: ...

    def remove(self, run_id: str) -> None:
        """A RunBusyError if a writer has the run."""

    def locate(self, run_id: str) -> str:
        """Where the journal is, for messages. Never holds a password."""

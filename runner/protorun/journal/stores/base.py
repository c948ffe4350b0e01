"""What a store must do. It keeps lines of JSON and never looks inside them."""

import asyncio
import re
import time
import typing
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress

from protorun.errors import RunBusyError, UsageError
from protorun.journal.record import RunSummary

_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,119}")
# Long enough to outlast a process that only records an answer, or is about to let go.
_WAITS = (0.005, 0.01, 0.015, 0.05, 0.1, 0.12)
# An event loop is held up for no more than these first few.
_WAITS_IN_A_LOOP = 3
Result = typing.TypeVar("Result")


def is_run_id(text: str) -> bool:
    return _RUN_ID.fullmatch(text) is not None and text != "last"


def check_run_id(text: str) -> None:
    if not is_run_id(text):
        hint = "Use up to 120 letters, digits, dots, dashes and underscores, and not `last`."
        raise UsageError(f"`{text}` cannot be a run id.", hint)


def run_is_taken(run_id: str) -> UsageError:
    message = f"There is already a run `{run_id}`."
    return UsageError(message, "Choose another id.", code="run_exists", run=run_id)


def run_is_busy(run_id: str) -> RunBusyError:
    return RunBusyError(f"Another process is working on run {run_id}.", "Wait for it.", run=run_id)


def batch_is_busy(batch_id: str) -> RunBusyError:
    message = f"Batch {batch_id} is busy: another process is working on it."
    return RunBusyError(message, "Wait for it, or choose another batch id.", code="batch_busy")


def loop_is_running() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


def when_free(attempt: Callable[[], Result]) -> Result:
    """Try again for a moment while the run is busy."""
    for seconds in _WAITS[:_WAITS_IN_A_LOOP] if loop_is_running() else _WAITS:
        with suppress(RunBusyError):
            return attempt()
        time.sleep(seconds)
    return attempt()


async def once_free(attempt: Callable[[], Result]) -> Result:
    """`when_free`, with the event loop left running."""
    for seconds in _WAITS:
        with suppress(RunBusyError):
            return attempt()
        await asyncio.sleep(seconds)
    return attempt()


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
        """A RunBusyError, at once, if another writer has the run."""

    def read(self, run_id: str, start: int = 0) -> list[bytes]:
        """The journal's whole lines, from the one at index `start`."""

    def post(self, run_id: str, line: bytes) -> None:
        """Add a note, even while another process has the run."""

    def posted(self, run_id: str) -> list[bytes]: ...

    def exists(self, run_id: str) -> bool: ...

    def is_active(self, run_id: str) -> bool:
        """Whether a living writer has the run."""

    def summaries(self) -> Iterator[RunSummary]: ...

    def ends(self, run_id: str) -> tuple[bytes, bytes]:
        """The journal's first and last whole lines."""

    def remove(self, run_id: str) -> None:
        """A RunBusyError if a writer has the run."""

    def holding_batch(self, batch_id: str) -> AbstractContextManager[None]:
        """The sole right to work on a batch. A RunBusyError, at once, if another has it."""

    def locate(self, run_id: str) -> str:
        """Where the journal is, for messages. Never holds a password."""

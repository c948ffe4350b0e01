"""`--events`: every event of a run as a line of JSON."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from protorun.api.live_state import EventData, Observer
from protorun.cli.output import say, write_event
from protorun.errors import UsageError


@contextmanager
def event_log(destination: str) -> Iterator[Observer]:
    """An observer that writes to stdout (`-`), or adds to a file."""
    stream = sys.stdout if destination == "-" else _open_private(destination)
    broken = False

    def observe(event: EventData) -> None:
        nonlocal broken
        try:
            if not broken:
                write_event(stream, event)
        except OSError as error:
            # A reader that has gone must not cost the calls that are under way.
            broken = True
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
            say(f"Warning: No more events can be written ({error.strerror}). The run goes on.")

    try:
        yield observe
    finally:
        if destination != "-":
            with suppress(OSError):
                stream.close()


def _open_private(path: str) -> TextIO:
    """Events hold every prompt and reply, so the file is as private as the journal."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as error:
        message = f"Cannot write events to {path}: {error.strerror}."
        raise UsageError(message, "Name another file.") from None
    return open(descriptor, "w", encoding="ascii")

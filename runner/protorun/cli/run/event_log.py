"""`--events`: every event of a run as a line of JSON."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from protorun.cli.output import say
from protorun.errors import UsageError
from protorun.journal.journal import Observer
from protorun.journal.state import Event


def write_event(stream: TextIO, event: Event) -> None:
    # In ASCII, no character can command a terminal or pass for the end of a line.
    stream.write(json.dumps(event) + "\n")
    stream.flush()


@contextmanager
def event_log(destination: str) -> Iterator[Observer]:
    """An observer that writes to stdout (`-`), or adds to a file."""
    stream = sys.stdout if destination == "-" else _open_private(destination)
    broken = False

    def observe(event: Event) -> None:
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

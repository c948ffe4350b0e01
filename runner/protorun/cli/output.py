"""The two streams: results on stdout and nothing else; everything for the eye on stderr."""

import io
import json
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

from protorun.text.escape import printable


def prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or pipe gets UTF-8. A console that lacks a character shows its code instead.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(text: str = "", end: str = "\n") -> None:
    sys.stderr.write(printable(text) + end)
    sys.stderr.flush()


def emit(content: str | bytes) -> None:
    if isinstance(content, bytes):
        sys.stdout.buffer.write(content)
    else:
        text = printable(content) if sys.stdout.isatty() else content
        sys.stdout.write(text if text.endswith("\n") else text + "\n")
    sys.stdout.flush()


def emit_json(value: Any) -> None:
    emit(json.dumps(value, indent=2, ensure_ascii=False))


def write_event(stream: TextIO, event: Mapping[str, Any]) -> None:
    # In ASCII, no character can command a terminal or pass for the end of a line.
    stream.write(json.dumps(event) + "\n")
    stream.flush()


def can_draw(stream: TextIO) -> bool:
    """Whether the stream is a terminal that can move its cursor and show any character."""
    dumb = os.environ.get("TERM", "").lower() in ("dumb", "unknown")
    return stream.isatty() and not dumb and stream.encoding.lower().startswith("utf")


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def table(rows: Sequence[Sequence[str]]) -> str:
    """Columns two spaces apart. The last is not padded, so it may hold text of any width."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return printable("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))

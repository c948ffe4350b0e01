"""The lines of a text file of any size, decoded a block at a time."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from typing import BinaryIO

from protorun.errors import UsageError
from protorun.limits import MAX_FILE_BYTES
from protorun.text.files import decode

BLOCK_BYTES = 2_000_000
# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


def lines_of(path: str) -> Iterator[str]:
    """`-` is stdin. Each line keeps its end, which is always a line feed."""
    try:
        if path == "-":
            yield from _lines(sys.stdin.buffer if sys.stdin else io.BytesIO(), "stdin")
        else:
            with open(path, "rb") as file:
                yield from _lines(file, path)
    except OSError as error:
        hint = "Check the path and its permissions."
        raise UsageError(f"Cannot read {path}: {error.strerror or error}.", hint) from None


def _lines(file: BinaryIO, name: str) -> Iterator[str]:
    held, mark, done = file.read(BLOCK_BYTES), b"", 0
    encoding = _wide_encoding(held)
    while held:
        more = file.read(BLOCK_BYTES)
        cut = _after_last_line(held, encoding) if more else len(held)
        if len(held) - cut > MAX_FILE_BYTES:
            decode(held[:BLOCK_BYTES], name)  # Says so if it is not text at all.
            message = f"{name}:{done + 1}: the line is longer than {MAX_FILE_BYTES / 1e6:g} MB."
            raise UsageError(message, "Check that it is the right file.")
        if cut:
            text = decode(mark + held[:cut], f"{name} (past line {done})" if done else name)
            done += text.count("\n")
            yield from io.StringIO(text, newline="\n")
            mark = "\ufeff".encode(encoding) if encoding else b""
        held = held[cut:] + more


def _wide_encoding(head: bytes) -> str | None:
    marked = next((name for name in _WIDE if head.startswith("\ufeff".encode(name))), None)
    if marked or b"\0" not in head or head.startswith(codecs.BOM_UTF8):
        return marked
    return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"


def _after_last_line(data: bytes, encoding: str | None) -> int:
    for character in "\n\r":
        end = character.encode(encoding or "ascii")
        # A return at the very end may be half of a line end.
        found = data.rfind(end, 0, len(data) - (2 * len(end) if character == "\r" else 0))
        while found > 0 and found % len(end):
            found = data.rfind(end, 0, found + len(end) - 1)
        if found >= 0:
            return found + len(end)
    return 0

"""Fitting text to a terminal's columns, where a Chinese character takes two."""

from __future__ import annotations

import re
import unicodedata

from protorun.text.escape import printable

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_CLOSING = "，。、；：？！）》」』”’…"
# What stays on one line: a word, or a wide character with the punctuation that follows it.
# Compiled on first use, since its wide ranges take milliseconds.
_UNBREAKABLE = rf" +|[{_WIDE}][{_CLOSING}]*|[^ {_WIDE}]+[{_CLOSING}]*"
_MARGIN = re.compile(r" *(?:[-*•] |[A-Z]+\d+  )?")


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else printable(text)).split())


def _columns(character: str) -> int:
    if character == "\ufe0f":
        return 1  # It makes the character before it a wide emoji.
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns, text))


def _start(text: str, width: int) -> str:
    """As much of the text as fits."""
    for index, character in enumerate(text):
        width -= _columns(character)
        if width < 0:
            return text[:index]
    return text


def clip(text: str, width: int) -> str:
    return text if _start(text, width) == text else _start(text, width - 1) + "…"


def pad(text: str, width: int) -> str:
    text = clip(text, width)
    return text + " " * (width - width_of(text))


def wrap(line: str, width: int) -> list[str]:
    """One line as several, which keep its indent. A line that fits is left as it is."""
    line, width = line.expandtabs(4), max(width, 8)
    if width_of(line) <= width:
        return [line]
    margin = _MARGIN.match(line)
    indent = " " * min(margin.end() if margin else 0, width // 2)
    rows, used = [""], 0
    for piece in re.findall(_UNBREAKABLE, line):
        size = width_of(piece)
        if used + size > width and size <= width - len(indent) and not piece.isspace():
            rows.append(indent)
            used = len(indent)
        while used + size > width and not piece.isspace():
            fits = _start(piece, width - used)
            rows[-1] += fits
            rows.append(indent)
            piece, size, used = piece[len(fits) :], size - width_of(fits), len(indent)
        rows[-1] += piece
        used += size
    return [row.rstrip() for row in rows]

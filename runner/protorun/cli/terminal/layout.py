"""Fitting text to a terminal's columns, where a Chinese character takes two."""

import re

from rich.cells import cell_len, set_cell_size

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_CLOSING = "，。、；：？！）》」』”’…"
# What stays on one line: a word, or a wide character with the punctuation that follows it.
# Compiled on first use, since its wide ranges take milliseconds.
_UNBREAKABLE = rf" +|[{_WIDE}][{_CLOSING}]*|[^ {_WIDE}]+[{_CLOSING}]*"
_MARGIN = re.compile(r" *(?:[-*•] |[A-Z]+\d+  )?")


def clip(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def pad(text: str, width: int) -> str:
    return set_cell_size(clip(text, width), width)


def wrap(line: str, width: int) -> list[str]:
    """One line as several, which keep its indent. A line that fits is left as it is."""
    line, width = line.expandtabs(4), max(width, 8)
    if cell_len(line) <= width:
        return [line]
    margin = _MARGIN.match(line)
    indent = " " * min(margin.end() if margin else 0, width // 2)
    rows, used = [""], 0
    for piece in re.findall(_UNBREAKABLE, line):
        size = cell_len(piece)
        if used + size > width and size <= width - len(indent) and not piece.isspace():
            rows.append(indent)
            used = len(indent)
        while used + size > width and not piece.isspace():
            fits = set_cell_size(piece, width - used).rstrip(" ")
            rows[-1] += fits
            rows.append(indent)
            piece, size, used = piece[len(fits) :], size - cell_len(fits), len(indent)
        rows[-1] += piece
        used += size
    return [row.rstrip() for row in rows]

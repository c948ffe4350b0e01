"""Text diagrams from data, measured in terminal columns so that Chinese lines up too.

The lines are ASCII: box-drawing characters are two columns wide in many Chinese fonts.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len, chop_cells

from protorun import printable

WIDTH = 76
_AXIS_STEPS, _COLUMNS_PER_STEP = 10, 6
# Chinese may break after any character, except before closing punctuation.
_UNBREAKABLE = re.compile(r"(?:[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)[，。、；：？！）]* ?")

Data = Mapping[str, Any]


def _wrap(text: str, width: int) -> list[str]:
    lines = [""]
    for word in _UNBREAKABLE.findall(" ".join(printable(text).split())):
        for piece in chop_cells(word, width) if cell_len(word.rstrip()) > width else [word]:
            if cell_len(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _widest(lines: Sequence[str]) -> int:
    return max(map(cell_len, lines))


def _hanging(first: str, rest: str, text: str) -> Iterator[str]:
    for number, line in enumerate(_wrap(text, WIDTH - len(first))):
        yield (rest if number else first) + line


def _matrix(data: Data) -> Iterator[str]:
    rows = [["", *data["columns"]], *([row["label"], *row["cells"]] for row in data["rows"])]
    columns = list(zip_longest(*rows, fillvalue=""))
    widths = [max(2, *(_widest(_wrap(cell, WIDTH)) for cell in column)) for column in columns]
    while sum(widths) + 3 * len(widths) + 1 > WIDTH and max(widths) > 4:
        widths[widths.index(max(widths))] -= 1
    rule = "+" + "+".join("-" * (width + 2) for width in widths) + "+"
    yield rule
    for row in zip(*columns, strict=True):
        for parts in zip_longest(*map(_wrap, row, widths), fillvalue=""):
            yield "| " + " | ".join(map(_pad, parts, widths)) + " |"
        yield rule


def _spectrum(data: Data) -> Iterator[str]:
    length = _AXIS_STEPS * _COLUMNS_PER_STEP + 3
    poles = (_wrap(data[side], length // 2 - 2) for side in ("left", "right"))
    for left, right in zip_longest(*poles, fillvalue=""):
        yield _pad(left, length - cell_len(right)) + right
    points = sorted(data["points"], key=lambda point: -point["position"])
    places = [
        1 + round(min(max(point["position"], 0), _AXIS_STEPS) * _COLUMNS_PER_STEP)
        for point in points
    ]
    yield "<" + "".join("o" if at in places else "-" for at in range(1, length - 1)) + ">"
    # From right to left, so that no label crosses the stem of another.
    for number, (point, place) in enumerate(zip(points, places, strict=True), 1):
        stems = "".join("|" if at in places[number:] else " " for at in range(place + 3))
        yield from _hanging(stems[:place] + "+- ", stems, point["label"])


def _loop(data: Data) -> Iterator[str]:
    labels = [_wrap(step["label"], WIDTH - 9) for step in data["steps"]]
    width = max(map(_widest, labels))
    rule = "+" + "-" * (width + 2) + "+"
    for number, (step, label) in enumerate(zip(data["steps"], labels, strict=True)):
        yield ("|    " if number else "     ") + rule
        for row, line in enumerate(label):
            yield ("|    " if number or row else "+--> ") + f"| {_pad(line, width)} |"
        yield "|    " + rule
        yield from _hanging("|      | ", "|      | ", step["effect"])
        yield "|      v" if number + 1 < len(labels) else "+------+"


def _tree(data: Data) -> Iterator[str]:
    yield from _wrap(data["root"], WIDTH)
    for number, branch in enumerate(data["branches"], 1):
        stem = "|   " if number < len(data["branches"]) else "    "
        yield from _hanging("+-- ", stem, branch["label"])
        for count, leaf in enumerate(branch["leaves"], 1):
            below = "|   " if count < len(branch["leaves"]) else "    "
            yield from _hanging(stem + "+-- ", stem + below, leaf)


_KINDS: dict[str, Callable[[Data], Iterator[str]]] = {
    "matrix": _matrix,
    "spectrum": _spectrum,
    "loop": _loop,
    "tree": _tree,
}


def diagram(data: Data) -> str:
    """The `diagram` filter. schemas/round-table/moderation.yaml gives the shape of each kind."""
    if data.get("kind") not in _KINDS:
        raise ValueError(f"a diagram's `kind` must be one of {', '.join(_KINDS)}")
    return "\n".join(line.rstrip() for line in _KINDS[data["kind"]](data))

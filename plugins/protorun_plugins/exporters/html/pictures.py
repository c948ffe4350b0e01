"""What the pictures show, and where. The templates draw them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from protorun import Record, Turn, outline
from protorun_plugins.exporters.html.index import COLOURS, Index

_STEP, _LANE, _RADIUS, _TOP = 46, 44, 12, 22


@dataclass(frozen=True)
class Share:
    choice: str
    score: float
    seats: list[str]
    colour: int


def votes(record: Record) -> dict[tuple[str, str], list[tuple[Any, list[Share]]]]:
    """By judge round and item, each verdict with its tally. A choice keeps its colour."""
    charts: dict[tuple[str, str], list[tuple[Any, list[Share]]]] = defaultdict(list)
    colours = {seat.id: place for place, seat in enumerate(record.seats)}
    others: dict[str, int] = {}
    for verdict in record.verdicts:
        for result in _records(verdict.result.get("items")) or [verdict.result]:
            shares = []
            for row in _records(result.get("tally")):
                choice, score = outline(row.get("choice")), row.get("score")
                if isinstance(score, int | float):
                    colour = (
                        colours[choice]
                        if choice in colours
                        else others.setdefault(choice, len(others))
                    )
                    shares.append(Share(choice, score, row.get("seats") or [], colour % COLOURS))
            if shares:
                item = outline(result["item"]) if result.get("item") is not None else ""
                charts[verdict.round, item].append(
                    (verdict, sorted(shares, key=lambda s: s.colour))
                )
    return dict(charts)


def _records(value: Any) -> list[dict[str, Any]]:
    """A plugin's verdict may hold anything under these keys."""
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


@dataclass(frozen=True)
class Exchanges:
    """A lane for each seat and a dot for each turn, in the order of speaking."""

    width: int
    height: int
    lanes: dict[str, int]
    dots: list[tuple[Turn, int, int]]
    arrows: list[tuple[Turn, str]]
    # Where each pass of the loop starts, and its number.
    passes: list[tuple[int, int]]


def exchanges(index: Index) -> Exchanges | None:
    turns = [t for t in index.record.turns if index.answers[t.id] or t.id in index.answered_by]
    if not turns:
        return None
    seats = dict.fromkeys(turn.seat for turn in turns)
    lanes = {seat: _TOP + _LANE * place + _LANE // 2 for place, seat in enumerate(seats)}
    at = {
        turn.id: (_STEP * place + _STEP // 2, lanes[turn.seat]) for place, turn in enumerate(turns)
    }
    starts = zip([None, *(turn.iteration for turn in turns)], turns, strict=False)
    return Exchanges(
        width=_STEP * len(turns),
        height=_TOP + _LANE * len(lanes),
        lanes=lanes,
        dots=[(turn, *at[turn.id]) for turn in turns],
        arrows=[
            (turn, _curve(*at[turn.id], *at[earlier.id]))
            for turn in turns
            for earlier in index.answers[turn.id]
        ],
        passes=[(at[t.id][0] - _STEP // 2, t.iteration) for was, t in starts if was != t.iteration],
    )


def _curve(x: int, y: int, to_x: int, to_y: int) -> str:
    """From the left edge of one dot to the right edge of an earlier one."""
    x, to_x = x - _RADIUS, to_x + _RADIUS + 2
    if y == to_y:
        return f"M{x} {y}Q{(x + to_x) // 2} {y - _LANE + 8} {to_x} {y - 4}"
    slant = _RADIUS * 3 // 4 * (1 if y > to_y else -1)
    return f"M{x + 4} {y - slant}L{to_x - 4} {to_y + slant}"

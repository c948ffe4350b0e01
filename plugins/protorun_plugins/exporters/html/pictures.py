"""What the pictures show, and where. The templates draw them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot
from typing import Any

from protorun import Record, Turn, outline
from protorun_plugins.exporters.html.index import COLOURS, Index

# In pixels. The style sheet sets the names of the lanes to the same _TOP and _LANE.
_TOP, _LANE, _MARGIN, _STEP, _SHORT_STEP, _CLEARANCE = 22, 44, 28, 150, 56, 13


@dataclass(frozen=True)
class Share:
    choice: str
    score: float
    seats: list[str]
    colour: int


@dataclass(frozen=True)
class Count:
    verdict: Any
    result: dict[str, Any]
    shares: list[Share]
    is_first: bool


def votes(record: Record) -> dict[str, list[Count]]:
    """Every count in order, by the item that was voted on. A choice keeps its colour."""
    charts: dict[str, list[Count]] = defaultdict(list)
    seats = {seat.id: place for place, seat in enumerate(record.seats)}
    colours: dict[str, int] = {}

    def shares(result: dict[str, Any]) -> Iterator[Share]:
        for row in _records(result.get("tally")):
            choice, score = outline(row.get("choice")), row.get("score")
            if isinstance(score, int | float):
                colour = (
                    seats[choice] if choice in seats else colours.setdefault(choice, len(colours))
                )
                yield Share(choice, score, _names(row.get("seats")), colour % COLOURS)

    for verdict in record.verdicts:
        for result in _records(verdict.result.get("items")) or [verdict.result]:
            item = "" if result.get("item") is None else outline(result["item"])
            # Where only the last pass was judged, the verdict still knows how the first one went.
            first = _records([result.get("first")]) if not charts.get(item) else []
            moved = [one for one in first if one.get("ballots") != result.get("ballots")]
            for counted in (*moved, result):
                if found := sorted(shares(counted), key=lambda share: share.colour):
                    charts[item].append(Count(verdict, counted, found, counted is not result))
    return dict(charts)


def _names(value: Any) -> list[str]:
    return [str(name) for name in value] if isinstance(value, list) else []


def _records(value: Any) -> list[dict[str, Any]]:
    """A plugin's verdict may hold anything under these keys."""
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


@dataclass(frozen=True)
class Exchanges:
    """A lane for each seat and a dot for each turn. Turns spoken together share a column."""

    width: int
    height: int
    lanes: dict[str, int]
    dots: list[tuple[Turn, int, int]]
    arrows: list[tuple[Turn, str]]
    # Where each pass starts, and its first turn.
    passes: list[tuple[int, Turn]]


def exchanges(index: Index) -> Exchanges | None:
    record = index.record
    linked = {t.round for t in record.turns if index.answers[t.id] or t.id in index.answered_by}
    passes = [done.turns for done in record.rounds if done.round in linked and done.turns]
    if not passes:
        return None
    speakers = {turn.seat for turns in passes for turn in turns}
    seats = [seat.id for seat in record.seats if seat.id in speakers]
    lanes = {seat: _TOP + _LANE * place + _LANE // 2 for place, seat in enumerate(seats)}
    at: dict[str, tuple[int, int]] = {}
    starts, x = [], _MARGIN
    for turns in passes:
        starts.append((x, turns[0]))
        in_turn = index.is_conversation(turns) or len({turn.seat for turn in turns}) < len(turns)
        for place, turn in enumerate(turns):
            at[turn.id] = (x + _SHORT_STEP * place * in_turn, lanes[turn.seat])
        x = at[turns[-1].id][0] + (_SHORT_STEP if in_turn and turns[1:] else _STEP)
    drawn = [turn for turns in passes for turn in turns]
    return Exchanges(
        width=max(x for x, _ in at.values()) + _MARGIN,
        height=_TOP + _LANE * len(lanes),
        lanes=lanes,
        dots=[(turn, *at[turn.id]) for turn in drawn],
        arrows=[
            (turn, _arrow(*at[turn.id], *at[earlier.id]))
            for turn in drawn
            for earlier in index.answers[turn.id]
        ],
        passes=starts,
    )


def _arrow(x: int, y: int, to_x: int, to_y: int) -> str:
    """From a dot to the edge of an earlier one. Within a lane it arches over those between."""
    if y == to_y:
        return f"M{x} {y}Q{(x + to_x) // 2} {y - _LANE} {to_x + _CLEARANCE - 4} {y - 8}"
    share = _CLEARANCE / hypot(x - to_x, y - to_y)
    return f"M{x} {y}L{to_x + (x - to_x) * share:.0f} {to_y + (y - to_y) * share:.0f}"

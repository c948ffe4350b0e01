"""Tying each verified quote to the place where its words were said."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from protorun import Annotation, Record, Turn
from protorun_plugins.exporters.html.index import strings_in

# A turn's id, or "" for the inputs, and a dotted path in it.
Place = tuple[str, str]


@dataclass(frozen=True)
class Highlight:
    id: str
    start: int
    end: int
    # The ledger entry that holds the quote, if any.
    entry: str | None


@dataclass(frozen=True)
class Piece:
    """A stretch of a text, the highlights that start there and the entries whose quotes end."""

    text: str
    quoted: bool
    starts: list[str]
    ends: list[str]


class Quotes:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._quotes: set[Place] = set()
        self._links: dict[Place, str] = {}
        self._highlights: dict[Place, list[Highlight]] = defaultdict(list)
        earlier: list[Turn] = []
        for done in record.rounds:
            for position, turn in enumerate(done.turns):
                # A seat that spoke in the same round is the least likely source.
                self._read(turn, [*reversed(earlier), *done.turns[:position]])
            earlier += done.turns

    def is_quote(self, turn: str, path: str) -> bool:
        return (turn, path) in self._quotes

    def has(self, turn: str, path: str) -> bool:
        """Whether anything at or below that place is highlighted."""
        return any(at == turn and _within(below, path) for at, below in self._highlights)

    def link(self, turn: str, note: Annotation) -> str | None:
        return self._links.get((turn, note.path)) if note.status == "verified" else None

    def pieces(self, turn: str, path: str, text: str) -> Iterator[Piece]:
        """The text, cut wherever a highlight starts or ends, since highlights may overlap."""
        found = self._highlights.get((turn, path), [])
        cuts = sorted({0, len(text), *(at for one in found for at in (one.start, one.end))})
        for start, end in pairwise(cuts):
            yield Piece(
                text[start:end],
                quoted=any(one.start <= start < one.end for one in found),
                starts=[one.id for one in found if one.start == start],
                ends=list(
                    dict.fromkeys(one.entry for one in found if one.end == end and one.entry)
                ),
            )

    def _read(self, turn: Turn, sources: list[Turn]) -> None:
        notes = [note for note in turn.annotations if note.status in ("verified", "unverified")]
        texts = dict(strings_in(turn.output)) if notes else {}
        for note in notes:
            inside = f"{note.path}." if note.path else ""
            path = note.path if note.path in texts else f"{inside}quote"
            if path not in texts:
                continue
            self._quotes.add((turn.id, path))
            if note.status == "verified":
                claimed = texts.get(f"{inside}source", "").strip().casefold()
                found_in = note.data.get("found_in") if isinstance(note.data, dict) else None
                names = [str(name) for name in found_in or ()]
                names = [name for name in names if name.casefold() == claimed] or names
                authors = [turn.aliases.get(name, name) for name in names]
                self._highlight(turn, note, texts[path], list(self._texts_of(authors, sources)))

    def _texts_of(self, authors: list[str], turns: list[Turn]) -> Iterator[tuple[Place, str]]:
        said: list[tuple[str, Any]] = [
            ("", {name: value for name, value in self._record.inputs.items() if name in authors}),
            *((turn.id, turn.output) for turn in turns if turn.seat in authors),
        ]
        for origin, value in said:
            for path, text in strings_in(value):
                if (origin, path) not in self._quotes:
                    yield (origin, path), text

    def _highlight(
        self, turn: Turn, note: Annotation, quote: str, texts: list[tuple[Place, str]]
    ) -> None:
        found = (
            (place, span)
            for find in (_find_exactly, _find_loosely)
            for place, text in texts
            if (span := find(quote.strip(), text))
        )
        if first := next(found, None):
            holders = (e for e in self._record.ledger if e.turn == turn.id)
            entry = next((e.id for e in holders if _within(note.path, e.path)), None)
            link = self._links.setdefault((turn.id, note.path), f"quote-{len(self._links) + 1}")
            self._highlights[first[0]].append(Highlight(link, *first[1], entry))


def _within(path: str, parent: str) -> bool:
    return not parent or f"{path}.".startswith(f"{parent}.")


def _find_exactly(quote: str, text: str) -> tuple[int, int] | None:
    start = text.find(quote)
    return (start, start + len(quote)) if quote and start >= 0 else None


def _find_loosely(quote: str, text: str) -> tuple[int, int] | None:
    """By letters and digits alone. The validator has ruled already; this only finds the place."""
    wanted, (letters, offsets) = _letters(quote)[0], _letters(text)
    at = letters.find(wanted)
    return (offsets[at], offsets[at + len(wanted) - 1] + 1) if wanted and at >= 0 else None


def _letters(text: str) -> tuple[str, list[int]]:
    kept = [
        (letter, offset)
        for offset, character in enumerate(text)
        for letter in unicodedata.normalize("NFKD", character).casefold()
        if letter.isalnum()
    ]
    return "".join(letter for letter, _ in kept), [offset for _, offset in kept]

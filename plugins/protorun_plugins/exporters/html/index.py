"""The record, cross-referenced for the page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from protorun import Annotation, Call, LedgerEntry, Record, Turn
from protorun_plugins.validators.material import strings

COLOURS = 8
# The runner's and the validators' own statuses. A protocol says which of its own settle an entry.
_GOOD = ("verified", "specific")
_BAD = ("omitted", "unverified", "disputed", "absent")


def anchor(name: str, kind: str) -> str:
    """An element's id, which is also safe as a link's fragment."""
    return f"{kind}-{quote(name, safe=':', errors='replace').replace('%', '~')}"


def strings_in(value: Any) -> Iterator[tuple[str, str]]:
    """Every text in a JSON value, with its dotted path."""
    return ((".".join(map(str, path)), text) for path, text in strings(value))


class Index:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.turns = {turn.id: turn for turn in record.turns}
        self.entries = {entry.id: entry for entry in record.ledger}
        self._seats = {seat.id: (place, seat.name) for place, seat in enumerate(record.seats)}
        self._entry_at = {(entry.turn, entry.path): entry for entry in record.ledger}
        self._calls: dict[str | None, list[Call]] = defaultdict(list)
        for call in record.calls:
            self._calls[call.turn if call.turn in self.turns else None].append(call)
        self._notes: dict[tuple[str, str], list[Annotation]] = defaultdict(list)
        self.answers: dict[str, list[Turn]] = {}
        self.answered_by: dict[str, list[Turn]] = defaultdict(list)
        for turn in record.turns:
            for note in turn.annotations:
                self._notes[turn.id, note.path].append(note)
            # A turn answers the earlier turns whose ids it gives as values.
            named = dict.fromkeys(text.strip() for _, text in strings_in(turn.output))
            self.answers[turn.id] = [self.turns[name] for name in named if name in self.answers]
            for earlier in self.answers[turn.id]:
                self.answered_by[earlier.id].append(turn)

    @property
    def subject(self) -> str:
        """The start of the first text input, as the page's heading."""
        inputs = self.record.inputs
        texts = (
            value for value in (inputs.get("brief"), *inputs.values()) if isinstance(value, str)
        )
        text = next((text for text in texts if text.strip()), "").strip()
        first, *_ = text.split("\n\n")
        # A first paragraph may be wrapped over several lines.
        is_prose = first.startswith(self.record.subject)
        line = " ".join(first.split()) if is_prose else self.record.subject
        limit = 140 if line.isascii() else 90
        if len(line) <= limit:
            return line
        end = max(line.rfind(stop, 20, limit) for stop in (". ", "? ", "。", "？"))
        return line[: end + 1] if end > 0 else line[:limit].rsplit(" ", 1)[0] + "…"

    def name(self, seat: str) -> str:
        return self._seats.get(seat, (0, seat))[1]

    def colour(self, seat: str) -> str:
        return f"c{self._seats.get(seat, (0, seat))[0] % COLOURS}"

    def models(self, seat: str) -> list[str]:
        """All that played the seat, which may have changed on resuming."""
        turns = (turn for turn in self.record.turns if turn.seat == seat)
        return list(dict.fromkeys(":".join(filter(None, (t.runtime, t.model))) for t in turns))

    def calls(self, turn: str | None) -> list[Call]:
        """A turn's calls, or with None those that belong to no accepted turn."""
        return self._calls.get(turn, [])

    def notes(self, turn: str, path: str) -> list[Annotation]:
        return self._notes.get((turn, path), [])

    def entry_at(self, turn: str, path: str) -> LedgerEntry | None:
        return self._entry_at.get((turn, path))

    def is_account(self, value: Any) -> bool:
        """Whether it is what a seat said of a ledger entry, and no more."""
        return (
            isinstance(value, dict)
            and value.keys() - {"same_as"} == {"id", "status", "reason"}
            and all(isinstance(value[key], str) for key in ("id", "status", "reason"))
            and isinstance(value.get("same_as", []), list)
            and value["id"] in self.entries
        )

    def fields_of(self, turns: list[Turn]) -> list[str]:
        """The fields of these turns in one order, whichever order each model wrote them in."""
        outputs = (turn.output for turn in turns if isinstance(turn.output, dict))
        return list(dict.fromkeys(key for output in outputs for key in output))

    def is_conversation(self, turns: list[Turn]) -> bool:
        """Whether these turns answer each other, and so read best one under another."""
        ids = {turn.id for turn in turns}
        return any(earlier.id in ids for turn in turns for earlier in self.answers[turn.id])

    def tone(self, status: str, entry: LedgerEntry | None = None) -> str:
        if status in _BAD:
            return "bad"
        if entry is None:
            return "good" if status in _GOOD else "open"
        is_ruling = entry.rulings and status == self.fate(entry) and not entry.accounts
        return "good" if is_ruling or status in entry.settled_by else "open"

    def fate(self, entry: LedgerEntry) -> str:
        """Its status, unless a person's answer is all that came of it."""
        return "answered" if entry.rulings and not entry.accounts else entry.status

    def kinds(self) -> dict[str, list[LedgerEntry]]:
        """The ledger by kind. What was raised last comes first, as it is nearest the decision."""
        order = {step["id"]: place for place, step in enumerate(self.record.plan)}
        kinds: dict[str, list[LedgerEntry]] = defaultdict(list)
        for entry in self.record.ledger:
            kinds[entry.kind].append(entry)
        return dict(sorted(kinds.items(), key=lambda pair: -order[pair[1][0].round]))

    def by_fate(self, entries: Iterable[LedgerEntry]) -> dict[str, list[LedgerEntry]]:
        fates: dict[str, list[LedgerEntry]] = defaultdict(list)
        for entry in entries:
            fates[self.fate(entry)].append(entry)
        rank = ("bad", "open", "good").index
        return dict(sorted(fates.items(), key=lambda pair: rank(self.tone(pair[0], pair[1][0]))))

    def unsettled(self) -> list[LedgerEntry]:
        entries = (entry for entries in self.kinds().values() for entry in entries)
        return [entry for entry in entries if not entry.settled]

    def last_verdicts(self) -> list[Any]:
        return list({verdict.round: verdict for verdict in self.record.verdicts}.values())

    def last_words(self) -> list[Turn]:
        """The turns of the last round, where a protocol without a report has its conclusion."""
        closed = [done for done in self.record.rounds if done.turns or done.verdict]
        return closed[-1].turns if closed and self.record.status == "completed" else []

    def grouped(self, notices: Iterable[Any]) -> list[tuple[Any, list[str]]]:
        """Each remark once, with all the places that it is about. Headlines come first."""
        places: dict[tuple[str, str], tuple[Any, list[str]]] = {}
        for one in sorted(notices, key=lambda one: not one.headline):
            places.setdefault((one.kind, one.message), (one, []))[1].extend(
                filter(None, [one.where])
            )
        return list(places.values())

"""One run's journal. State changes only by folding a line that the store already has."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from protorun.errors import StoreError
from protorun.journal.fold import Event, RunState
from protorun.journal.record import FORMAT, Note, Notice, Record, RunSummary
from protorun.journal.store import Store, Writer

Observer = Callable[[Event], None]

_SUBJECT_LENGTH = 80
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def notice(
    kind: str,
    message: str,
    where: str | None = None,
    *,
    warning: bool = False,
    headline: bool = False,
) -> dict[str, Any]:
    """A notice as events carry it. Riding on its event, it is recorded exactly once."""
    fields = {"kind": kind, "message": message, "where": where}
    return {**fields, "warning": warning, "headline": headline}


def _encode(value: Mapping[str, Any]) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return text.encode(errors="replace")


def _summary(record: Record) -> RunSummary:
    texts = [record.inputs.get("brief"), *record.inputs.values()]
    first = next((text for text in texts if isinstance(text, str) and text.strip()), "")
    subject = first.lstrip("# \n").partition("\n")[0][:_SUBJECT_LENGTH]
    return RunSummary(
        record.run, record.protocol, record.status, record.started, subject, record.tags
    )


class Journal:
    def __init__(self, store: Store, run_id: str, lines: list[bytes] | None = None) -> None:
        self.store = store
        self.run_id = run_id
        self.observers: list[Observer] = []
        self.damage: list[str] = []
        self._writer: Writer | None = None
        self._unsynced = False
        lines = store.read(run_id) if lines is None else lines
        self.state = self._begin(lines[0] if lines else b"")
        self.state.record.run = run_id
        self._length = 1
        self._seq = 1
        self._fold(lines[1:])
        self.read_notes()

    @classmethod
    def create(cls, store: Store, events: list[dict[str, Any]]) -> Journal:
        """A new run from its first events, of which the first is `run.started`."""
        events = [{"format": FORMAT, **events[0]}, *events[1:]]
        lines = [_encode({"seq": n, "at": now(), **event}) for n, event in enumerate(events, 1)]
        summary = _summary(RunState(json.loads(lines[0])).record)
        store.create(summary, lines)
        return cls(store, summary.run, lines)

    def _begin(self, line: bytes) -> RunState:
        where = self.store.locate(self.run_id)
        try:
            first = json.loads(line)
            if first["format"] > FORMAT:
                message = f"{where} is in format {first['format']}, from a later protorun."
                raise StoreError(message, "Upgrade protorun to open it.")
            return RunState(first)
        except _UNREADABLE:
            message = f"{where}:1: the first line, which holds the protocol, is damaged."
            raise StoreError(message, "Restore the file from a backup.") from None

    def _fold(self, lines: list[bytes]) -> None:
        for line in lines:
            self._length += 1
            self._seq += 1
            try:
                event = json.loads(line)
                if event["seq"] < self._seq:
                    self._seq -= 1
                    raise ValueError
                if event["seq"] > self._seq:
                    self._seq = event["seq"]
                    self._note_damage("lines are missing before this one")
                self.state.apply(event)
            except _UNREADABLE:
                self._note_damage("this line cannot be read")
            else:
                self.tell(event)

    def _note_damage(self, reason: str) -> None:
        self.damage.append(f"{self.store.locate(self.run_id)}:{self._length}: {reason}.")
        self.state.record.warnings.append(Notice("damage", self.damage[-1], headline=True))

    def refresh(self) -> None:
        """Take in what other processes wrote. A run whose process died is `interrupted`."""
        record = self.state.record
        # Asked before reading, so that a writer which finishes in between is not taken for dead.
        active = self.store.is_active(self.run_id)
        self._fold(self.store.read(self.run_id, self._length))
        self.read_notes()
        if record.status == "running" and not active and not self.store.is_active(self.run_id):
            record.status = "interrupted"

    def read_notes(self) -> None:
        notes = self.state.record.notes
        for line in self.store.posted(self.run_id)[len(notes) :]:
            note_id = f"note-{len(notes) + 1}"
            try:
                notes.append(Note(id=note_id, **json.loads(line)))
            except _UNREADABLE:
                notes.append(Note(note_id, "?", "", 0, ""))
                self.state.record.warnings.append(Notice("damage", "It cannot be read.", note_id))

    def post(self, author: str, text: str, iteration: int, meta: Mapping[str, Any]) -> Note:
        fields = {"author": author, "text": text, "iteration": iteration, "meta": dict(meta)}
        posted = now()
        self.store.post(self.run_id, _encode({**fields, "posted": posted}))
        self.read_notes()
        return next(note for note in reversed(self.state.record.notes) if note.posted == posted)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Take the sole right to write, and catch up with whoever had it before."""
        writer = self.store.open(self.run_id)
        try:
            self._fold(self.store.read(self.run_id, self._length))
            if self.damage:
                hint = f"What is intact can still be read with: protorun show {self.run_id}"
                raise StoreError(f"The journal is damaged. {self.damage[0]}", hint)
            self._writer = writer
            yield
            writer.sync()
        finally:
            self._writer = None
            writer.close()

    def write(self, event_type: str, /, **data: Any) -> None:
        assert self._writer is not None, "the journal must be held"
        line = _encode({"seq": self._seq + 1, "at": now(), "type": event_type, **data})
        self._writer.append(line)
        self._length += 1
        self._seq += 1
        self._unsynced = True
        # Folding the stored form makes a live run and a resumed one identical.
        event = json.loads(line)
        self.state.apply(event)
        if event_type.startswith("run."):
            self._writer.summarize(_summary(self.state.record))
        self.tell(event)

    async def sync(self) -> None:
        """Make everything durable. Calls that finish together share one flush."""
        await asyncio.sleep(0)
        if self._unsynced and self._writer:
            self._unsynced = False
            self._writer.sync()

    def decide(self, key: str, decide: Callable[[], Any]) -> Any:
        """The recorded decision, made now if there is none."""
        if key not in self.state.decisions:
            self.write("decided", key=key, value=decide())
        return self.state.decisions[key]

    def say_once(self, told: Mapping[str, Any]) -> None:
        if (told["kind"], told["message"], told["where"]) not in self.state.told:
            self.write("notice", notices=[told])

    def tell(self, event: Event) -> None:
        """Pass an event to the observers. Streamed text and progress are only told, not kept."""
        for observer in self.observers:
            observer({"run": self.run_id, **event})

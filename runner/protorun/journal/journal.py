"""One run's journal. State changes only by folding a line that the store already has."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from protorun.errors import StoreError
from protorun.journal import salvage
from protorun.journal.codec import decode, encode, read_back, stated_format
from protorun.journal.record import Note, Notice, Record, RunSummary
from protorun.journal.state import JOURNAL_FORMAT, Event, RunState
from protorun.journal.stores.base import Store, Writer

Observer = Callable[[Event], None]

_SUBJECT_LENGTH = 80
_MOST_DAMAGE_TOLD = 20
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def now() -> str:
    seconds, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    return f"{_whole_second(seconds)}.{microseconds:06}+00:00"


@lru_cache(maxsize=1)
def _whole_second(seconds: int) -> str:
    """Every event has a time, and formatting one takes as long as writing the event."""
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}"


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


def _cut_at(line: int) -> str:
    return (
        f"Restore the file from a backup. Or keep a copy, delete line {line} and all after it, "
        "and pay again for the calls in them."
    )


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
        self._writer: Writer | None = None
        self._unsynced = False
        self._flushes = 0
        # What stopped a write since the journal was last taken.
        self._failure: BaseException | None = None
        # Why the journal cannot be extended: events are lost from the middle of it.
        self._loss: StoreError | None = None
        # Lines read, and the number of the last event that was understood.
        self._length = self._seq = 1
        # The first of the unreadable lines since that event.
        self._unreadable_from: int | None = None
        self._damaged_lines = 0
        lines = store.read(run_id) if lines is None else lines
        self._begin(lines or [b""])
        self.state.record.run = run_id
        self._fold(lines[1:])
        self.read_notes()

    @classmethod
    def create(
        cls, store: Store, events: list[dict[str, Any]], notes: Sequence[bytes] = ()
    ) -> Journal:
        """A new run from its first events, of which the first is `run.started`."""
        events = [{"format": JOURNAL_FORMAT, **events[0]}, *events[1:]]
        lines = [encode({"seq": n, "at": now(), **event}) for n, event in enumerate(events, 1)]
        summary = _summary(RunState(read_back(lines[0])).record)
        store.create(summary, lines, notes)
        return cls(store, summary.run, lines)

    def _begin(self, lines: list[bytes]) -> None:
        first = decode(lines[0])
        stated = first.get("format") if first else stated_format(lines[0])
        if isinstance(stated, int) and stated > JOURNAL_FORMAT:
            where = self.store.locate(self.run_id)
            message = f"{where} is in format {stated}, from a later protorun."
            raise StoreError(message, "Upgrade protorun to open it.")
        try:
            self.state = RunState(first or {})
        except _UNREADABLE:
            times = (event.get("at") for event in map(decode, lines) if event)
            self.state = RunState(salvage.stand_in_start(self.run_id, next(times, None)))
            told = self._warn("the first line, which holds the protocol and inputs, is damaged")
            self._lose(told, "Restore the file from a backup.")

    def _fold(self, lines: list[bytes]) -> None:
        for line in lines:
            self._length += 1
            event = decode(line)
            if event and isinstance(event.get("seq"), int):
                self._take(event)
            elif line.strip():
                # Whether an event went with it shows in the number of the next one.
                self._warn("this line is damaged, and is left out")
                self._unreadable_from = self._unreadable_from or self._length

    def _take(self, event: Event) -> None:
        since, self._unreadable_from = self._unreadable_from, None
        if event["seq"] <= self._seq:
            told = self._warn("this line is repeated or out of order, and is left out")
            self._lose(told, _cut_at(self._length))
            return
        if event["seq"] > self._seq + 1 and since:
            self._lose(self._at(since, "this line is damaged"), _cut_at(since))
        elif event["seq"] > self._seq + 1:
            self._lose(self._warn("lines are missing before this one"), _cut_at(self._length))
        self._seq = event["seq"]
        try:
            self.state.apply(salvage.fitted(self.state, event) if self._loss else event)
        except _UNREADABLE:
            told = self._warn("this release cannot read this line, which is left out")
            self._lose(told, "If a later protorun wrote it, upgrade.")
        else:
            self.tell(event)

    def _at(self, line: int, reason: str) -> str:
        return f"{self.store.locate(self.run_id)}:{line}: {reason}."

    def _warn(self, reason: str) -> str:
        message = self._at(self._length, reason)
        self._damaged_lines += 1
        if self._damaged_lines <= _MOST_DAMAGE_TOLD:
            more = " Further damage is not listed." * (self._damaged_lines == _MOST_DAMAGE_TOLD)
            self.state.record.warnings.append(Notice("damage", message + more, headline=True))
        return message

    def _lose(self, message: str, remedy: str) -> None:
        hint = f"{remedy}\nWhat is intact can still be read with: protorun show {self.run_id}"
        self._loss = self._loss or StoreError(f"The run cannot go on. {message}", hint)

    def refresh(self) -> None:
        """Take in what other processes wrote. A run whose process died is `interrupted`."""
        record = self.state.record
        while True:
            # Dead only if nobody had the run and nothing was written since, so that a writer
            # which starts or finishes in between is not taken for dead.
            active, known = self.store.is_active(self.run_id), self._length
            self._fold(self.store.read(self.run_id, known))
            if active or record.status != "running":
                break
            if self._length == known:
                record.status = "interrupted"
                break
        self.read_notes()

    def read_notes(self) -> None:
        notes = self.state.record.notes
        for line in self.store.posted(self.run_id)[len(notes) :]:
            note_id = f"note-{len(notes) + 1}"
            try:
                notes.append(Note(id=note_id, **decode(line) or {}))
            except _UNREADABLE:
                notes.append(Note(note_id, "?", "", 0, ""))
                told = Notice("damage", "This note is damaged, and is left out.", note_id, True)
                self.state.record.warnings.append(told)

    def post(self, author: str, text: str, iteration: int, meta: Mapping[str, Any]) -> Note:
        fields = {"author": author, "text": text, "iteration": iteration, "meta": dict(meta)}
        posted = now()
        self.store.post(self.run_id, encode({**fields, "posted": posted}))
        self.read_notes()
        return next(note for note in reversed(self.state.record.notes) if note.posted == posted)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Take the sole right to write, and catch up with whoever had it before."""
        writer = self.store.open(self.run_id)
        try:
            self._fold(self.store.read(self.run_id, self._length))
            self.check_whole()
            self._writer, self._failure = writer, None
            try:
                yield
            except BaseException:
                with suppress(StoreError):
                    self._flush()
                if self._failure and self.state.record.status == "running":
                    self.state.record.status = "interrupted"
                raise
            self._flush()
        finally:
            self._writer = None
            writer.close()

    def check_whole(self) -> None:
        """Nothing may be built on a journal that has lost an event from its middle."""
        if self._loss:
            raise StoreError(self._loss.message, self._loss.hint)

    def check_writable(self) -> None:
        """After one failed write nothing more is decided or paid for, whoever caught the error."""
        if self._failure:
            raise self._failure

    def write(self, event_type: str, /, **data: Any) -> None:
        assert self._writer is not None, "the journal must be held"
        # A reply that is paid for already may still fit where a longer one did not.
        if not (event_type == "call.finished" and isinstance(self._failure, StoreError)):
            self.check_writable()
        line = encode({"seq": self._seq + 1, "at": now(), "type": event_type, **data})
        # Folding the stored form makes a live run and a resumed one identical.
        event = read_back(line)
        try:
            if event_type == "run.advanced":
                # Ahead of the event: `running` is the one status that a listing never trusts.
                self._writer.summarize(replace(_summary(self.state.record), status="running"))
            self._writer.append(line)
            self._unsynced = True
            self.state.apply(event)
            self._length, self._seq = self._length + 1, self._seq + 1
        except BaseException as error:
            self._failure = error
            raise
        self._unreadable_from = None
        if event_type.startswith("run.") and event_type != "run.advanced":
            self._flush()
            with suppress(StoreError):  # The listing then reads the journal.
                self._writer.summarize(_summary(self.state.record))
        self.tell(event)

    async def sync(self) -> None:
        """Make all that is written durable. Calls that finish together share one flush."""
        flushes = self._flushes
        await asyncio.sleep(0)
        self.check_writable()
        # A flush since then covered this caller's lines, whatever others have written after it.
        if self._flushes == flushes:
            self._flush()

    def _flush(self) -> None:
        if self._unsynced and self._writer:
            self._unsynced = False
            try:
                self._writer.sync()
                self._flushes += 1
            except StoreError as error:
                self._failure = error
                raise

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
        told = {"run": self.run_id, "at": event.get("at") or now(), **event}
        for observer in self.observers:
            observer(told.copy())

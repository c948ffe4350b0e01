"""One run's journal. State changes only by folding a line that the store already has."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from protorun.errors import StoreError
from protorun.journal import afterwards, codec, events, salvage
from protorun.journal.codec import JOURNAL_FORMAT
from protorun.journal.lines import decode, encode, read_back, stated_format
from protorun.journal.observers import Observers
from protorun.journal.record import FollowUp, Note, Notice, Record, RunSummary
from protorun.journal.recorder import Recorder
from protorun.journal.shared_text import SharedText
from protorun.journal.state import RunState
from protorun.journal.stores.base import Store, Writer, when_free
from protorun.text.outline import outline

_SUBJECT_LENGTH = 80
_MOST_DAMAGE_TOLD = 20
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def _line(seq: int, event: events.Event, shared: SharedText | None = None) -> bytes:
    data = {"seq": seq, "at": now(), **codec.encode(event)}
    return encode(shared.packed(data) if shared else data)


def _first_state(data: Mapping[str, Any]) -> RunState:
    first = codec.decode(data)
    if not isinstance(first, events.RunStarted):
        raise TypeError("a journal begins with `run.started`")
    return RunState(first)


def _for_observers(stored: dict[str, Any], taken: events.Event) -> dict[str, Any]:
    """They hear of a step's rounds as of any others."""
    is_in_step = stored["type"] == events.InStep.type
    return {"seq": stored["seq"], **codec.encode(taken)} if is_in_step else stored


def _is_a_reply(event: events.Event) -> bool:
    while isinstance(event, events.InStep):
        event = event.event
    return isinstance(event, events.CallFinished)


def _cut_at(line: int) -> str:
    return (
        f"Restore the file from a backup. Or keep a copy, delete line {line} and all after it, "
        "and pay again for the calls in them."
    )


def summary_of(record: Record) -> RunSummary:
    about = (record.subject[:_SUBJECT_LENGTH], record.tags)
    since = (record.decisions[-1].text if record.decisions else "", record.asked_of)
    return RunSummary(record.run, record.protocol, record.status, record.started, *about, *since)


class Journal(Recorder):
    def __init__(self, store: Store, run_id: str, lines: list[bytes] | None = None) -> None:
        self.store = store
        self.run_id = run_id
        self.observers = Observers()
        self._writer: Writer | None = None
        self._unsynced = False
        self._flushes = 0
        # What stopped a write since the journal was last taken.
        self._failure: BaseException | None = None
        # Why the journal cannot be extended: events are lost from the middle of it.
        self._loss: tuple[str, str] | None = None
        # Lines read, and the number of the last event that was understood.
        self.length = self.seq = 1
        # The first of the unreadable lines since that event.
        self._unreadable_from: int | None = None
        self._damaged_lines = 0
        # How many posted lines were read, and the questions among them by their runs' ids.
        self._posted = 0
        self._questions: dict[str, afterwards.Question] = {}
        lines = store.read(run_id) if lines is None else lines
        self._begin(lines or [b""])
        self.state.record.run = run_id
        self._shared = SharedText(self.state.record)
        self._fold(lines[1:])
        self.read_notes()

    @classmethod
    def create(
        cls, store: Store, opening: Sequence[events.Event], notes: Sequence[bytes] = ()
    ) -> Journal:
        """A new run from its first events, of which the first is `run.started`."""
        first = _line(1, opening[0])
        record = _first_state(read_back(first)).record
        shared, summary = SharedText(record), summary_of(record)
        lines = [first, *(_line(seq, event, shared) for seq, event in enumerate(opening[1:], 2))]
        store.create(summary, lines, notes)
        journal = cls(store, summary.run, lines)
        journal._shared = shared  # Its source is slow to build.
        return journal

    @classmethod
    def load(cls, store: Store, run_id: str) -> Journal:
        journal = cls(store, run_id)
        if journal.state.record.status == "running":
            journal.refresh()
        return journal

    def _begin(self, lines: list[bytes]) -> None:
        first = decode(lines[0])
        stated = first.get("format") if first else stated_format(lines[0])
        if isinstance(stated, int) and stated > JOURNAL_FORMAT:
            where = self.store.locate(self.run_id)
            message = f"{where} is in format {stated}, from a later protorun."
            raise StoreError(message, "Upgrade protorun to open it.")
        try:
            self.state = _first_state(first or {})
        except _UNREADABLE:
            times = (event.get("at") for event in map(decode, lines) if event)
            self.state = RunState(salvage.stand_in_start(self.run_id, next(times, None)))
            told = self._warn("the first line, which holds the protocol and inputs, is damaged")
            self._lose(told, "Restore the file from a backup.")

    def _fold(self, lines: list[bytes]) -> None:
        for line in lines:
            self.length += 1
            event = decode(line)
            if event and isinstance(event.get("seq"), int):
                self._take(event)
            elif line.strip():
                # Whether an event went with it shows in the number of the next one.
                self._warn("this line is damaged, and is left out")
                self._unreadable_from = self._unreadable_from or self.length

    def _take(self, event: dict[str, Any]) -> None:
        since, self._unreadable_from = self._unreadable_from, None
        if event["seq"] <= self.seq:
            told = self._warn("this line is repeated or out of order, and is left out")
            self._lose(told, _cut_at(self.length))
            return
        if event["seq"] > self.seq + 1 and since:
            self._lose(self._at(since, "this line is damaged"), _cut_at(since))
        elif event["seq"] > self.seq + 1:
            self._lose(self._warn("lines are missing before this one"), _cut_at(self.length))
        self.seq = event["seq"]
        try:
            typed = codec.decode(self._shared.unpacked(event))
            taken = self.state.apply(salvage.fitted(self.state, typed) if self._loss else typed)
        except _UNREADABLE:
            told = self._warn("this release cannot read this line, which is left out")
            self._lose(told, "If a later protorun wrote it, upgrade.")
        else:
            self.tell(_for_observers(event, taken), is_own=False)

    def _at(self, line: int, reason: str) -> str:
        return f"{self.store.locate(self.run_id)}:{line}: {reason}."

    def _warn(self, reason: str) -> str:
        message = self._at(self.length, reason)
        self._damaged_lines += 1
        if self._damaged_lines <= _MOST_DAMAGE_TOLD:
            more = " Further damage is not listed." * (self._damaged_lines == _MOST_DAMAGE_TOLD)
            self.state.record.warnings.append(Notice("damage", message + more, headline=True))
        return message

    def _lose(self, message: str, remedy: str) -> None:
        self._loss = self._loss or (f"The run cannot go on. {message}", remedy)

    def refresh(self) -> None:
        """Take in what other processes wrote. A run whose process died is `interrupted`."""
        record = self.state.record
        while True:
            # Dead only if nobody had the run and nothing was written since, so that a writer
            # which starts or finishes in between is not taken for dead.
            active, known = self.store.is_active(self.run_id), self.length
            self._fold(self.store.read(self.run_id, known))
            if active or record.status not in ("running", "queued"):
                break
            if self.length == known:
                record.status = "interrupted"
                break
        self.read_notes()

    def read_notes(self) -> None:
        record = self.state.record
        for fields in map(decode, self.store.posted(self.run_id)[self._posted :]):
            self._posted += 1
            note_id = f"note-{len(record.notes) + 1}"
            try:
                if afterwards.is_note(fields):
                    record.notes.append(Note(id=note_id, **fields or {}))
                elif isinstance(added := afterwards.from_fields(fields or {}), afterwards.Decision):
                    record.decisions.append(added)
                else:
                    self._questions[added.run] = added
            except _UNREADABLE:
                record.notes.append(Note(note_id, "?", "", 0, ""))
                told = Notice("damage", "This note is damaged, and is left out.", note_id, True)
                record.warnings.append(told)

    def read_follow_ups(self) -> None:
        """Bring the record's questions up to date from their own runs, where those still exist."""
        asked = (one for one in self._questions.values() if self.store.exists(one.run))
        self.state.record.follow_ups = [*map(self._follow_up, asked)]

    def _follow_up(self, asked: afterwards.Question) -> FollowUp:
        own = Journal.load(self.store, asked.run).state.record
        said = (outline(own.outputs.get(name) or "") for name in ("answer", "disagreements"))
        about = (own.status, own.started, next(said), next(said), own.warnings, own.usage)
        return FollowUp(asked.run, asked.question, asked.seat, *about)

    def add(self, posted: afterwards.Decision | afterwards.Question) -> None:
        """If the journal is held, the list of runs learns of it too."""
        self.store.post(self.run_id, afterwards.as_line(posted))
        self.read_notes()
        if self._writer:
            self._writer.summarize(summary_of(self.state.record))

    def post(self, author: str, text: str, iteration: int, meta: Mapping[str, Any]) -> Note:
        fields = {"author": author, "text": text, "iteration": iteration, "meta": dict(meta)}
        posted = now()
        self.store.post(self.run_id, encode({**fields, "posted": posted}))
        self.read_notes()
        return next(note for note in reversed(self.state.record.notes) if note.posted == posted)

    @contextmanager
    def held(self, writer: Writer | None = None) -> Iterator[None]:
        """Take the sole right to write, and catch up with whoever had it before."""
        writer = writer or when_free(lambda: self.store.open(self.run_id))
        try:
            self._fold(self.store.read(self.run_id, self.length))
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
            raise StoreError(*self._loss, code="damaged_run", run=self.run_id)

    def check_writable(self) -> None:
        """After one failed write nothing more is decided or paid for, whoever caught the error."""
        if self._failure:
            raise self._failure

    def write(self, event: events.Event) -> None:
        assert self._writer is not None, "the journal must be held"
        # A reply that is paid for already may still fit where a longer one did not.
        if not (_is_a_reply(event) and isinstance(self._failure, StoreError)):
            self.check_writable()
        # A run stays in the format that it began in.
        line = _line(self.seq + 1, event, self._shared if self.state.format > 1 else None)
        # Folding the stored form makes a live run and a resumed one identical.
        stored = self._shared.unpacked(read_back(line))
        try:
            if isinstance(event, events.RunAdvanced):
                # Ahead of the event: `running` is the one status that a listing never trusts.
                self._writer.summarize(replace(summary_of(self.state.record), status="running"))
            self._writer.append(line)
            self._unsynced = True
            taken = self.state.apply(codec.decode(stored))
            self.length, self.seq = self.length + 1, self.seq + 1
        except BaseException as error:
            self._failure = error
            raise
        self._unreadable_from = None
        if isinstance(event, events.RunStopped):
            self._flush()
            with suppress(StoreError):  # The listing then reads the journal.
                self._writer.summarize(summary_of(self.state.record))
        self.tell(_for_observers(stored, taken))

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

    def tell(self, event: Mapping[str, Any], *, is_own: bool = True) -> None:
        """Pass an event to the observers. Streamed text and progress are only told, not kept."""
        at = event.get("at") or now()
        self.observers.tell({"run": self.run_id, "at": at, **event}, is_own=is_own)

    def stored_events(self) -> list[events.Event]:
        lines = filter(None, map(decode, self.store.read(self.run_id)))
        return [codec.decode(self._shared.unpacked(data)) for data in lines]

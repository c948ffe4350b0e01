"""The stepwise API: one stored run, advanced, answered and annotated from outside."""

from __future__ import annotations

import asyncio
import inspect
import re
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from protorun.api.breach import Breach, find_breach
from protorun.api.live_state import LiveState
from protorun.api.spending.limits import spending
from protorun.api.spending.queued_budget import forget_fault
from protorun.api.start import Opening, RuntimeChoice, by_seat_id, opening_events, runtime_choices
from protorun.api.workspace import Workspace
from protorun.engine.calls.budget import Budget
from protorun.engine.calls.pool import RuntimePool
from protorun.engine.context import Steering, Suspended, Walk
from protorun.engine.forecast import Forecast
from protorun.engine.outputs import completion
from protorun.engine.preflight import (
    build_reviewers,
    check_setup_is_kept,
    check_steering,
    missing_plugin,
    rounds_to_come,
    seats_still_needed,
)
from protorun.engine.prompt_sizes import check_fit, check_tools
from protorun.engine.rounds.answers import (
    checked_field,
    find_choice,
    find_pending,
    record_answer,
    record_reply,
)
from protorun.engine.rounds.cast import field_meant, recast
from protorun.engine.seating import EVERY_SEAT, Seating, assignment_of
from protorun.engine.step_preflight import check_steps
from protorun.engine.walk import walk_rounds
from protorun.errors import (
    ProtorunError,
    RunBusyError,
    StoreError,
    UnreadableReplyError,
    UsageError,
    suggest,
)
from protorun.journal.events import Options, RunAdvanced, RunStopped
from protorun.journal.follow import folder_of, follow, spooled
from protorun.journal.journal import Journal
from protorun.journal.observers import EventData, Observer
from protorun.journal.record import Choice, Note, Pending, Record, Reporter, Seat
from protorun.journal.stores.base import once_free
from protorun.journal.stores.postgres.queue import Queue, advance_options, needs_a_person
from protorun.language.build import build_protocol
from protorun.language.model import Protocol
from protorun.language.templates.render import TemplateError
from protorun.plugin.registry import Registry


def start_debate(workspace: Workspace, protocol: Protocol, opening: Opening) -> Debate:
    journal = Journal.create(workspace.store, opening_events(protocol, opening, workspace.pool))
    return Debate(journal, workspace.pool, workspace.queue)


def load_debate(workspace: Workspace, run_id: str) -> Debate:
    return Debate(Journal.load(workspace.store, run_id), workspace.pool, workspace.queue)


@dataclass(frozen=True)
class _Reporter:
    snapshot: Mapping[str, Any]
    registry: Registry

    def report(self, record: Record, *, strict: bool, bare: bool) -> str:
        return self.detached(record).report(record, strict=strict, bare=bare)

    def detached(self, record: Record) -> Reporter:
        from protorun.report.markdown import render_body

        return render_body(record, self.snapshot, self.registry.filters())


class Debate:
    """A run, as `Runner.start` and `Runner.load` give it. It holds no lock between calls."""

    def __init__(self, journal: Journal, pool: RuntimePool, queue: Queue | None) -> None:
        """A worker, which is the one to advance a queued run, gives no `queue`."""
        self._journal, self._pool, self._queue = journal, pool, queue
        journal.read_follow_ups()
        journal.observers.add(pool.registry.observe, is_inner=True)
        self.record.reporter = _Reporter(journal.state.snapshot, pool.registry)

    @property
    def id(self) -> str:
        return self._journal.run_id

    @property
    def record(self) -> Record:
        """The run so far. It is one object, which grows as the run does."""
        return self._journal.state.record

    @property
    def folder(self) -> Path:
        """A private place on this machine for files derived from the run. It may not exist yet."""
        return folder_of(self._journal)

    @cached_property
    def protocol(self) -> Protocol:
        """The protocol as the run stored it."""
        return build_protocol(self._journal.state.snapshot)

    @property
    def runtimes(self) -> dict[str, str]:
        """The choices of runtime that the run remembers, by seat or group; "*" is the rest."""
        return dict(self._journal.state.options.runtimes)

    @property
    def queued(self) -> bool:
        """Whether the run is the workers' to advance. It is from its queuing to its end."""
        return bool(self._queue and not self._is_complete() and self._queue.entry(self.id))

    def _is_complete(self) -> bool:
        return self.record.status == "completed"

    def observe(self, observer: Observer, /) -> Callable[[], object]:
        """Call `observer` with each later event, until the function that is returned is called.

        One that raises is logged and told no more. The run goes on.
        """
        if inspect.iscoroutinefunction(observer):
            raise UsageError(
                "An observer cannot be async.", "Have a plain one fill an asyncio.Queue."
            )
        return self._journal.observers.add(observer)

    async def live_state(self) -> LiveState:
        """What each seat is doing at this moment, whichever process advances the run."""
        state = LiveState(self.record, catching_up=True)
        async for event in self.follow(wait=False):
            state(event)
        return state

    def refresh(self) -> Record:
        """Take in what other processes have recorded."""
        self._journal.refresh()
        self._journal.read_follow_ups()
        return self.record

    def follow(self, *, wait: bool = True) -> AsyncIterator[EventData]:
        """The events of a run that another process advances, until it stops.

        First come the live events so far of the calls in flight; without `wait`, only what
        is there now. Live events come only from this machine. `record` is kept up to date.
        """
        return follow(self._journal, wait=wait)

    def breach(self, fail_when: str | None = None) -> Breach | None:
        """Why the run does not pass this condition, or else the protocol's. None if it does."""
        return find_breach(self.protocol, self.record, fail_when, self._pool.registry)

    def pending(self, to: str | None = None) -> Pending:
        """The request with that id or seat, or the only one."""
        return find_pending(self.record, None, to)

    def choice(self, word: str, *, to: str | None = None) -> Choice:
        """The choice that a name or an alias stands for at the waiting gate."""
        return find_choice(find_pending(self.record, "gate", to), word)

    def field(self, choice: str, name: str, value: Any, *, to: str | None = None) -> Any:
        """One of a choice's fields, typed and checked as `answer` would."""
        if name not in (known := self.choice(choice, to=to)["fields"]):
            raise UsageError(f"`{choice}` has no field `{name}`.", suggest(name, known))
        meant = field_meant(self.protocol, self.record.seats, value, known[name])
        return checked_field(name, *meant)

    def _without_keys(self, value: Any) -> Any:
        runtimes = (seat.runtime for seat in self.record.seats)
        choices = self._journal.state.options.runtimes.values()
        return self._pool.redactor([*runtimes, *choices]).within(value)

    def answer(
        self,
        choice: str,
        *,
        text: str = "",
        fields: Mapping[str, Any] | None = None,
        to: str | None = None,
    ) -> None:
        """Answer the waiting gate. The run goes on at the next `advance`."""
        # Fixed before the lock is taken, so that a slower caller cannot answer the next gate.
        meant = find_pending(self.record, "gate", to).id
        with self._journal.held():
            pending = deepcopy(find_pending(self.record, "gate", meant))
            schemas = find_choice(pending, choice)["fields"]
            text, given = self._without_keys([text, dict(fields or {})])
            for name in given.keys() & schemas.keys():
                given[name], schemas[name] = field_meant(
                    self.protocol, self.record.seats, given[name], schemas[name]
                )
            record_answer(self._journal, pending, choice, text, given)

    def reply(self, text: str, *, to: str | None = None) -> None:
        """Give a reply carried by hand. It is checked at the next `advance`."""
        meant = find_pending(self.record, "reply", to).id
        with self._journal.held():
            record_reply(
                self._journal, find_pending(self.record, "reply", meant), self._without_keys(text)
            )

    def post(
        self,
        author: str,
        text: str,
        *,
        iteration: int | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> Note:
        """Add a note, even while the run advances. Rounds that open later can view it."""
        if not text.strip():
            raise UsageError("The note is empty.", "Give it some text.")
        if not isinstance(author, str) or not isinstance(iteration, int | None):
            raise UsageError("A note's author must be text, and its iteration a whole number.")
        if iteration is None:
            looped = (done for done in reversed(self.record.rounds) if done.loop_path)
            iteration = next((done.iteration for done in looped), 0)
        text, meta = self._without_keys([text, meta or {}])
        return self._journal.post(author, text, iteration, meta or {})

    def cast(self, group: str, *, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        """Change a group of roles from outside, on the record. An open round keeps its seats."""
        with self._journal.held():
            seating = Seating(self.protocol, self._pool, self._journal.state.options.runtimes)
            added = self._without_keys([add] if isinstance(add, str) else list(add or ()))
            recast(self._journal, seating, group, added, remove)

    async def advance(
        self,
        *,
        yes: bool | None = None,
        runtime: RuntimeChoice = None,
        budget: Budget | None = None,
        before: str | None = None,
        through: str | None = None,
        skip: Collection[str] = (),
        play: Mapping[str, Any] | None = None,
    ) -> Record:
        """Go on until the run ends, fails or waits; `record.status` says which.

        A `queued` run is handed to the workers instead, and takes only `yes` and `runtime`.

        Args:
            yes: Take gates' defaults. The run remembers it.
            runtime: Give seats another runtime from here on. The run remembers it.
            budget: Stop, resumably, at these limits. The run remembers them. If it has just
                stopped at one and is given no other in its place, it goes on without.
            before: Stop on reaching this round.
            through: Stop once this round next closes, or once this pass (`ROUND:2`) is over.
            skip: Optional rounds to skip, on the record. A loop that has begun ends there.
            play: Outputs, by round id, to stand in for the seats of optional rounds.

        Raises:
            UsageError: The set-up is wrong. No call was made, unless what is missing is a
                plugin's filter, which shows only when a template reaches it.
            StoreError: The journal cannot be written, or another process has it.
        """
        steering = Steering(
            bool(yes), before, through, [skip] if isinstance(skip, str) else skip, play or {}
        )
        check_steering(self.protocol, steering)
        journal, changed = self._journal, by_seat_id(self.protocol, runtime_choices(runtime))
        journal.check_whole()
        if self._is_complete():
            return self.record  # Without the lock, so that a read-only store will do.
        if self._queue and self.queued:
            self._hand_over(self._queue, steering, changed, budget or Budget())
            return self.record
        with journal.held(await once_free(lambda: journal.store.open(self.id))):
            if self._is_complete():
                return self.record
            options = journal.state.options
            steering = replace(steering, yes=options.yes if yes is None else yes)
            choices = changed if EVERY_SEAT in changed else {**options.runtimes, **changed}
            with spending(journal, budget or Budget(), self._pool.config.budget) as under:
                walk = self._prepare(choices, changed, steering, under.budget)
                options = Options(choices, steering.yes, under.limits, under.batch_limits)
                journal.write(RunAdvanced(options, notices=under.notices))
                with spooled(journal):
                    await self._walk(walk)
        return self.record

    def _hand_over(
        self, queue: Queue, steering: Steering, runtime: dict[str, str], budget: Budget
    ) -> None:
        if budget._limits or any(vars(replace(steering, yes=False)).values()):
            message = f"Workers advance run {self.id}, so it takes no budget and cannot be steered."
            raise UsageError(message, "Give only `yes` and `runtime`.", code="queued_run")
        entry, options = queue.entry(self.id), advance_options(runtime, steering.yes)
        if entry and entry.held and options:
            message = f"A worker has run {self.id}, so its runtimes and defaults cannot change."
            raise RunBusyError(message, "Wait for it.", run=self.id)
        if (entry and entry.due) or runtime or not needs_a_person(self.record, steering.yes):
            if not (entry and entry.held):
                if self.record.status == "failed":
                    forget_fault(queue.database, self.record.tags.get("batch", ""))
                queue.add(self.id, options)
            self.record.status = "queued"

    def _prepare(
        self, choices: dict[str, str], changed: dict[str, str], steering: Steering, budget: Budget
    ) -> Walk:
        protocol, record, registry = self.protocol, self.record, self._pool.registry
        seating = Seating(protocol, self._pool, choices)
        seating.check_choices(record.seats, changed)
        needed: list[Seat] = seats_still_needed(
            protocol, record.seats, self._journal.state.rounds, steering
        )
        check_setup_is_kept(seating, needed, changed)
        templates = registry.templates(protocol.includes)
        reviewers = build_reviewers(protocol, record.inputs, templates, registry)
        seating.assign(self._journal, needed, changed)
        rounds = list(rounds_to_come(protocol, self._journal.state.rounds, steering))
        files = record.attachments
        forecast = Forecast(protocol, record.inputs, templates, files, self._journal.state.room)
        check_tools(forecast, rounds, needed, self._pool)
        check_fit(forecast, rounds, needed, assignment_of, self._pool)
        check_steps(rounds, forecast, seating, record.seats)
        budget._include(self._journal.state)
        return Walk(protocol, self._journal, templates, seating, reviewers, steering, budget, files)

    async def _walk(self, walk: Walk) -> None:
        try:
            await walk_rounds(walk)
        except Suspended:
            self._journal.write(RunStopped("waiting"))
        except StoreError:
            raise
        except TemplateError as error:
            # Loading the protocol checked its filters, so this one went with its plugin.
            if unknown := re.search(r"No filter named '(\w+)'", str(error.__cause__)):
                self._fail(missing := missing_plugin("filter", unknown[1], self._pool.registry))
                raise missing from None
            error.hint += (
                "\nA run keeps its own copy of the protocol, so fork it with the new file."
            )
            self._fail(error)
        except ProtorunError as error:
            self._fail(error)
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._journal.write(RunStopped("interrupted"))
            raise
        else:
            self._journal.write(completion(walk))

    def _fail(self, error: ProtorunError) -> None:
        kind: Literal["replies", "other"]
        kind = "replies" if isinstance(error, UnreadableReplyError) else "other"
        self._journal.write(RunStopped("failed", str(error), kind, error.code))

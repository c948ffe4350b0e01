"""The stepwise API: one stored run, advanced, answered and annotated from outside."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from protorun.engine.calls.budget import Budget
from protorun.engine.calls.pool import RuntimePool
from protorun.engine.context import Steering, Suspended, Walk
from protorun.engine.preflight import (
    build_plugins,
    check_setup_is_kept,
    check_steering,
    missing_plugin,
    seats_still_needed,
)
from protorun.engine.rounds.answers import find_pending, record_answer, record_reply
from protorun.engine.rounds.cast import recast
from protorun.engine.seating import EVERY_SEAT, Seating
from protorun.engine.walk import walk_rounds
from protorun.errors import ProtorunError, StoreError, UnreadableReplyError, UsageError
from protorun.journal import follow as live
from protorun.journal.journal import Journal, Observer
from protorun.journal.record import Note, Pending, Record, Seat
from protorun.language.build import build_protocol
from protorun.language.model import Protocol
from protorun.language.templates.filters import CORE_FILTERS
from protorun.language.templates.render import TemplateError, Templates
from protorun.plugin.registry import Registry

# `NAME[:MODEL]` for every seat, or a mapping from seats (and "*" for the rest) to such names.
RuntimeChoice = str | Mapping[str, str] | None


def runtime_choices(runtime: RuntimeChoice) -> dict[str, str]:
    return {EVERY_SEAT: runtime} if isinstance(runtime, str) else dict(runtime or {})


def templates_of(protocol: Protocol, registry: Registry) -> Templates:
    return Templates(protocol.includes, {**registry.filters(), **CORE_FILTERS})


class Debate:
    """A run, as `Runner.start` and `Runner.load` give it. It holds no lock between calls."""

    def __init__(self, journal: Journal, pool: RuntimePool) -> None:
        self._journal = journal
        self._pool = pool
        journal.observers.append(pool.registry.observe)
        self.record.renderer = self._report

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
        return live.folder_of(self._journal)

    @cached_property
    def protocol(self) -> Protocol:
        """The protocol as the run stored it."""
        return build_protocol(self._journal.state.snapshot)

    @cached_property
    def _templates(self) -> Templates:
        return templates_of(self.protocol, self._pool.registry)

    def _report(self, record: Record, strict: bool) -> str:
        from protorun.report.markdown import render_report

        snapshot, filters = self._journal.state.snapshot, self._pool.registry.filters()
        template = snapshot["document"].get("report")
        return render_report(record, template, snapshot["includes"], filters, strict=strict)

    def observe(self, observer: Observer, /) -> None:
        """Call `observer` with each later event, streamed text and progress included."""
        self._journal.observers.append(observer)

    def refresh(self) -> Record:
        """Take in what other processes have recorded."""
        self._journal.refresh()
        return self.record

    def follow(self, *, wait: bool = True) -> AsyncIterator[Mapping[str, Any]]:
        """The events of a run that another process advances, until it stops.

        First come the live events so far of the calls in flight; without `wait`, only what
        is there now. Live events come only from this machine. `record` is kept up to date.
        """
        return live.follow(self._journal, wait=wait)

    def pending(self, to: str | None = None) -> Pending:
        """The request with that id or seat, or the only one."""
        return find_pending(self.record, None, to)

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
            pending = find_pending(self.record, "gate", meant)
            record_answer(self._journal, pending, choice, text, fields or {})

    def reply(self, text: str, *, to: str | None = None) -> None:
        """Give a reply carried by hand. It is checked at the next `advance`."""
        meant = find_pending(self.record, "reply", to).id
        with self._journal.held():
            record_reply(self._journal, find_pending(self.record, "reply", meant), text)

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
        if iteration is None:
            looped = (done for done in reversed(self.record.rounds) if done.loop_path)
            iteration = next((done.iteration for done in looped), 0)
        return self._journal.post(author, text, iteration, meta or {})

    def cast(self, group: str, *, add: Collection[str] = (), remove: Collection[str] = ()) -> None:
        """Change a group of roles from outside, on the record. An open round keeps its seats."""
        with self._journal.held():
            seating = Seating(self.protocol, self._pool, self._journal.state.options["runtimes"])
            recast(self._journal, seating, group, add, remove)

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

        Args:
            yes: Take gates' defaults. The run remembers it.
            runtime: Give seats another runtime from here on. The run remembers it.
            budget: Stop, resumably, at these limits.
            before: Stop on reaching this round.
            through: Stop once this round next closes, or once this pass (`ROUND:2`) is over.
            skip: Optional rounds to skip, on the record. A loop that has begun ends there.
            play: Outputs, by round id, to stand in for the seats of optional rounds.

        Raises:
            UsageError: The set-up is wrong. No call was made, unless what is missing is a
                plugin's filter, which shows only when a template reaches it.
            StoreError: The journal cannot be written, or another process has it.
        """
        steering = Steering(bool(yes), before, through, skip, play or {})
        check_steering(self.protocol, steering)
        journal, changed = self._journal, runtime_choices(runtime)
        journal.check_whole()
        if self.record.status == "completed":
            return self.record  # Without the lock, so that a read-only store will do.
        with journal.held():
            if self.record.status == "completed":
                return self.record
            options = journal.state.options
            steering = replace(steering, yes=options["yes"] if yes is None else yes)
            choices = changed if EVERY_SEAT in changed else {**options["runtimes"], **changed}
            walk = self._prepare(choices, changed, steering, budget or Budget())
            journal.write("run.advanced", options={"runtimes": choices, "yes": steering.yes})
            with live.spooled(journal):
                await self._walk(walk)
        return self.record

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
        plugins = build_plugins(protocol, record.inputs, self._templates, registry)
        seating.assign(self._journal, needed, changed)
        budget._include(record)
        return Walk(protocol, self._journal, self._templates, seating, plugins, steering, budget)

    async def _walk(self, walk: Walk) -> None:
        write = self._journal.write
        try:
            await walk_rounds(walk, self.protocol.rounds, [])
        except Suspended:
            write("run.stopped", status="waiting")
        except StoreError:
            raise
        except TemplateError as error:
            # Loading the protocol checked its filters, so this one went with its plugin.
            if unknown := re.search(r"No filter named '(\w+)'", str(error.__cause__)):
                missing = missing_plugin("filter", unknown[1], self._pool.registry)
                write("run.stopped", status="failed", error=str(missing), error_kind="other")
                raise missing from None
            told = f"{error}\n{self._how_to_fork()}"
            write("run.stopped", status="failed", error=told, error_kind="other")
        except ProtorunError as error:
            kind = "replies" if isinstance(error, UnreadableReplyError) else "other"
            write("run.stopped", status="failed", error=str(error), error_kind=kind)
        except (asyncio.CancelledError, KeyboardInterrupt):
            write("run.stopped", status="interrupted")
            raise
        else:
            write("run.stopped", status="completed")

    def _how_to_fork(self) -> str:
        begun = self.record.rounds[-1].id if self.record.rounds else self.protocol.rounds[0].id
        return (
            "A run keeps its own copy of the protocol. To use the corrected file and reuse earlier "
            f"rounds: protorun fork {self.id} --from {begun} --protocol FILE"
        )

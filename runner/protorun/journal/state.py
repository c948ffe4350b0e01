"""From events to state. Nothing here decides anything."""

from __future__ import annotations

import json
from collections import ChainMap, defaultdict
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from protorun.ids import PassId, RoundKind
from protorun.journal import events, record as parts
from protorun.journal.steps import Names, item_line
from protorun.journal.tool_use import ToolUse
from protorun.limits import USUAL_ROOM

# The statuses that settle a ledger entry where the protocol names none.
_SETTLED_BY = ("resolved", "settled")


def _settled_by(first: events.RunStarted) -> Mapping[str, Sequence[str]]:
    if first.settled_by is not None:
        return first.settled_by
    known = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
    return dict(known["settled_by"].get(first.record.protocol, {}))


@dataclass(frozen=True)
class Step:
    names: Names
    state: RunState
    run: parts.StepRun


class RunState:
    """The record, and the indexes through which the engine finds what already happened."""

    def __init__(self, first: events.RunStarted, root: RunState | None = None) -> None:
        # The whole run's, where this is the state of a step. Ledger ids and limits go by it.
        self.root = root or self
        # The runs of its own steps, by id.
        self.steps: dict[str, Step] = {}
        self.format, self.room = first.format, first.room or USUAL_ROOM
        self.snapshot, self.options, self.record = first.snapshot, first.options, first.record
        self.record.started = self.record.updated = first.at or ""
        self.record.has_template = bool(self.snapshot["document"].get("report"))
        declared = self.snapshot["document"].get("inputs", {})
        self.record.private_inputs = [name for name in declared if "private_to" in declared[name]]
        self.record.passes = {step["id"]: [] for step in self.record.plan}
        self._settled_by, self.is_named = _settled_by(first), first.is_named
        self.needs_every_call = bool(first.needs_every_call)
        self.seats: dict[str, parts.Seat] = {}
        self.rounds: dict[str, parts.RoundPass] = {}
        self.turns: dict[str, parts.Turn] = {}
        self.calls: dict[str, parts.Call] = {}
        self.tool_uses: dict[str, ToolUse] = {}
        self.entries: dict[str, parts.LedgerEntry] = {}
        self.decisions: dict[str, Any] = {}
        # By round id and seat, so that a view of the last few turns never scans the run.
        self.spoken: dict[str, dict[str, list[tuple[parts.RoundPass, parts.Turn]]]] = {}
        # For a question whose repairs ran out: how many of its calls are used up.
        self.spent: dict[str, int] = {}
        # The last failure of each turn that has had one.
        self.failures: dict[str, events.TurnFailed] = {}
        # The seat of each turn that failed since the run last stopped in good order.
        self.recent_failures: dict[str, str] = {}
        self.told: set[tuple[str, str, str | None]] = set()
        # What counts against a budget: no reply carried by hand, and none from a fork's parent.
        self.paid = parts.Usage()
        # The code of the error that stopped the run, until the run is answered or advanced.
        self.stopped_by: str | None = None
        self._turn_usage: dict[str, parts.Usage] = defaultdict(parts.Usage)
        self._lengths_at_open: dict[str, tuple[int, ...]] = {}

    def apply(self, event: events.Event) -> events.Event:
        """Gives the event in this run's own names.

        Each case reads all that it needs first, so an event it cannot take changes nothing.
        """
        record = self.record
        about = ""
        if isinstance(outer := event, events.InStep):
            event = self._through_step(outer)
            about = self._about(outer) if isinstance(event, events.RoundOpened) else ""
        match event:
            case events.RunAdvanced():
                self.options, record.status = event.options, "running"
                record.error = record.error_kind = record.error_code = self.stopped_by = None
            case events.RunStopped():
                record.status, record.error = event.status, event.error
                record.outputs = event.outputs or {}
                if event.status == "failed":
                    record.error_kind = event.error_kind or "other"
                    record.error_code = event.error_code or "failed"
                self._forget_recent_failures()
                self.stopped_by = event.error_code
            case events.Noticed(lost=events.LostAttempt() as lost):
                self._count(lost.usage, lost.seat)
                self.paid.add(lost.usage)
                if lost.turn:
                    self._turn_usage[lost.turn].add(lost.usage)
            case events.Decided():
                self.decisions[event.key] = event.value
            case events.SeatsChanged():
                self._change_seats(event)
            case events.SeatsAssigned():
                self._assign_seats(event.runtimes)
            case events.RoundOpened():
                opened = self._open(event.key, event.kind)
                opened.seats, opened.notes_seen = list(event.seats), event.notes_seen
                opened.about = about
            case events.RoundSkipped():
                skipped = self.rounds.get(event.key.id) or self._open(event.key, event.kind)
                skipped.status, skipped.reason = "skipped", event.reason
                record.pending.clear()
                record.failures.clear()
            case events.RoundClosed():
                self._close(event)
            case events.RequestOpened():
                self._open_request(event)
            case events.GateAnswered():
                self._answer_gate(event.answer)
            case events.CallFinished():
                self._finish_call(event)
            case events.ToolUsed(use=use):
                self.tool_uses[use.id] = use
                record.tool_uses.append(use)
            case events.ReplyRejected():
                self.calls[event.call].faults = event.faults
            case events.TurnFailed():
                self._fail_turn(event)
            case events.AttemptsSpent():
                self.spent.update(event.spent)
            case events.TurnAccepted():
                self._accept_turn(self.rounds[event.within], event.turn)
            case events.RunStarted():
                raise ValueError("the run has begun already")
        for told in event.notices or ():
            self.told.add((told.kind, told.message, told.where))
            kept = record.warnings if told.warning else record.notices
            kept.append(parts.Notice(told.kind, told.message, told.where, told.headline))
        if isinstance(event, events.RoundClosed):
            self._put_in_order(event.id, event.turns)
        record.updated = event.at or record.updated
        return event

    def _forget_recent_failures(self) -> None:
        self.recent_failures.clear()
        for step in self.steps.values():
            step.state._forget_recent_failures()

    def _through_step(self, outer: events.InStep) -> events.Event:
        names, own = (
            Names(PassId.parse(outer.step), outer.number),
            replace(outer.event, at=outer.at),
        )
        if isinstance(own, events.RunStarted):
            opened, plan = self.rounds[outer.step], own.record.plan
            names.looped = frozenset(one["id"] for one in plan if one["loops"])
            about = (opened.round, opened.iteration, own.record.protocol, outer.item)
            run = parts.StepRun(names.run.id, *about)
            self.steps[run.id] = Step(names, RunState(own, self.root), run)
            opened.runs.append(run)
            self.record.steps.append(run)
        else:
            step = self.steps[names.run.id]
            names, own = step.names, step.state.apply(own)
            names.seats.update(outer.seats or {})
            step.run.outputs = step.state.record.outputs
            step.run.caveats = step.state.record.caveats()
        event = replace(names.event(own), at=outer.at)
        # A step takes the caller's seats, and has no say in who sits at the caller's table.
        if isinstance(event, events.SeatsChanged):
            return self._newcomers(event)
        if isinstance(event, events.GateOpened) and (
            item := item_line(self.steps[names.run.id].run.item)
        ):
            return replace(event, prompt=f"{item}\n\n{event.prompt}")
        if isinstance(event, events.RoundClosed) and event.cast:
            return replace(event, cast=self._newcomers(event.cast))
        return event

    def _about(self, event: events.InStep) -> str:
        """The items of the steps that it happens in, outermost first."""
        step = self.steps[Names(PassId.parse(event.step), event.number).run.id]
        inner = step.state._about(event.event) if isinstance(event.event, events.InStep) else ""
        return " · ".join(filter(None, [item_line(step.run.item), inner]))

    def _newcomers(self, change: events.SeatsChanged) -> events.SeatsChanged:
        joined = [seat for seat in change.joined if seat.id not in self.seats]
        return replace(change, joined=joined, left=[])

    def _change_seats(self, change: events.SeatsChanged) -> None:
        for seat in change.joined:
            if seat.id not in self.seats:
                self.seats[seat.id] = seat
                self.record.seats.append(seat)
            self.seats[seat.id].present = True
        for seat_id in change.left:
            self.seats[seat_id].present = False

    def _assign_seats(self, runtimes: Mapping[str, events.Assignment]) -> None:
        for seat_id, assigned in runtimes.items():
            seat = self.seats[seat_id]
            seat.runtime, seat.use, seat.model = assigned.runtime, assigned.use, assigned.model
        self.record.pending[:] = [p for p in self.record.pending if p.seat not in runtimes]
        self.recent_failures = {t: s for t, s in self.recent_failures.items() if s not in runtimes}

    def _open(self, key: PassId, kind: RoundKind) -> parts.RoundPass:
        record, path = self.record, list(key.loop_path)
        opened = parts.RoundPass(key.id, key.round, kind, path, position=len(record.rounds))
        record.passes[opened.round].append(opened)
        record.rounds.append(opened)
        self.rounds[opened.id] = opened
        growing: list[Sized] = [record.turns, record.calls, record.tool_uses]
        growing += [record.warnings, record.notices]
        self._lengths_at_open[opened.id] = tuple(map(len, growing))
        return opened

    def _open_request(self, event: events.RequestOpened) -> None:
        pending = parts.Pending(event.id, event.kind, event.round, event.iteration, event.prompt)
        if isinstance(event, events.GateOpened):
            pending.choices, pending.default = event.choices, event.default
            pending.free_text = event.free_text
        elif isinstance(event, events.ReplyRequested):
            pending.seat, pending.call = event.seat, event.call
        self.record.pending.append(pending)

    def _close_request(self, request_id: str) -> None:
        self.record.pending[:] = [item for item in self.record.pending if item.id != request_id]
        self.stopped_by = None

    def _count(self, usage: parts.Usage, seat_id: str | None) -> None:
        self.record.usage.add(usage)
        if seat_id in self.seats:
            self.seats[seat_id].usage.add(usage)

    def _finish_call(self, event: events.CallFinished) -> None:
        call = parts.Call(**vars(event.sent), text=event.text, usage=event.usage)
        call.finish, call.seconds = event.finish or "stop", event.seconds
        call.retries, call.reused = event.retries or [], bool(event.reused)
        call.tool_calls, call.native = event.tool_calls or [], event.native
        self.calls[call.id] = call
        self.record.calls.append(call)
        if not call.reused:
            self._count(call.usage, call.seat)
            if call.seconds is not None:  # A reply carried by hand has no duration.
                self.paid.add(call.usage)
        if call.turn:
            self._turn_usage[call.turn].add(call.usage)
        self._close_request(call.id)

    def _fail_turn(self, event: events.TurnFailed) -> None:
        within = PassId.of_turn(event.id)
        failure = parts.Absence(event.id, within.round, within.iteration, event.seat, event.reason)
        others = (one for one in self.record.failures if one.turn != event.id)
        self.record.failures[:] = sorted([*others, failure], key=lambda one: one.turn)
        self.spent.update(event.spent)
        self.failures[event.id] = event
        self.recent_failures[event.id] = event.seat

    def _accept_turn(self, within: parts.RoundPass, turn: parts.Turn) -> None:
        turn.usage = self._turn_usage[turn.id]
        within.turns.append(turn)
        self.turns[turn.id] = turn
        self.recent_failures.pop(turn.id, None)
        self.record.failures[:] = [one for one in self.record.failures if one.turn != turn.id]
        self.record.turns.append(turn)

    def _answer_gate(self, answer: parts.GateAnswer) -> None:
        self.rounds[answer.id].gate = answer
        self.record.gates.append(answer)
        for answered in answer.entries:
            if entry := self.entries.get(answered["id"]):
                entry.rulings.append({"gate": answer.id, "answer": answered["answer"]})
                entry.settled = True
        self._close_request(answer.id)

    def _close(self, event: events.RoundClosed) -> None:
        record, closed = self.record, self.rounds[event.id]
        if closed.status != "open":
            raise ValueError(f"{event.id} is not open")
        if event.ledger:
            self._change_ledger(closed, event.ledger)
        if event.cast:
            self._change_seats(event.cast)
            closed.seats = list(event.members or ())
        if closed.gate:
            closed.gate.shared = event.shared or {}
        closed.status, closed.reason, closed.iterations = "closed", event.reason, event.iterations
        closed.absences, closed.verdict = list(event.absences or ()), event.verdict
        record.pending.clear()
        record.failures.clear()
        record.absences += closed.absences
        record.verdicts += [event.verdict] if event.verdict else []

    def _change_ledger(self, closed: parts.RoundPass, change: events.LedgerChange) -> None:
        new = {entry.id: entry for entry in change.entries or ()}
        known = ChainMap(new, self.entries)
        links = [(known[one], known[other]) for one, other in change.links or ()]
        fates = [(known[entry_id], fate) for entry_id, fate in (change.fates or {}).items()]
        for entry in new.values():
            entry.settled_by = list(self._settled_by.get(entry.kind, _SETTLED_BY))
            entry.settled = entry.status in entry.settled_by
        closed.entries += new.values()
        self.record.ledger += new.values()
        self.entries.update(new)
        for one, other in links:
            one.linked.append(other.id)
            other.linked.append(one.id)
        for entry in {one.id: one for pair in links for one in pair}.values():
            entry.linked[:] = dict.fromkeys(entry.linked)
        for entry, fate in fates:
            entry.status = fate.status
            entry.accounts += fate.accounts
            entry.settled = bool(entry.rulings) or entry.status in entry.settled_by

    def _put_in_order(self, pass_id: str, order: Sequence[str] | None) -> None:
        """Put a closed round in seat order, so that the record never depends on who was faster."""
        turns, calls, uses, warnings, notices = self._lengths_at_open.pop(pass_id)
        if order is None:
            return
        record, closed = self.record, self.rounds[pass_id]
        rank = {turn_id: index for index, turn_id in enumerate(order)}

        def place(told: parts.Notice) -> tuple[int, str]:
            # A runtime's remark belongs to no turn: whichever call met it first made it.
            is_runtimes = told.kind in ("runtime", "unseen")
            return rank.get(told.where or "", -1), told.message if is_runtimes else ""

        closed.turns.sort(key=lambda turn: rank.get(turn.id, 0))
        record.turns[turns:] = closed.turns
        record.calls[calls:] = sorted(record.calls[calls:], key=lambda c: rank.get(c.turn or "", 0))
        record.tool_uses[uses:] = sorted(record.tool_uses[uses:], key=lambda u: rank.get(u.turn, 0))
        for told, start in ((record.warnings, warnings), (record.notices, notices)):
            told[start:] = sorted(told[start:], key=place)
        for turn in closed.turns:
            self.spoken.setdefault(turn.round, {}).setdefault(turn.seat, []).append((closed, turn))

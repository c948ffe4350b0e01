"""From events to state. Each event type has one method, and none of them decides anything."""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Mapping
from typing import Any

from protorun.journal import record as parts
from protorun.journal.record import Record

Event = Mapping[str, Any]

# The version of the events as they are stored.
JOURNAL_FORMAT = 1


def _notice(warning: bool, **notice: Any) -> tuple[bool, parts.Notice]:
    return warning, parts.Notice(**notice)


def _entry(annotations: list[dict[str, Any]], **data: Any) -> parts.LedgerEntry:
    return parts.LedgerEntry(**data, annotations=[parts.Annotation(**note) for note in annotations])


class RunState:
    """The record, and the indexes through which the engine finds what already happened."""

    def __init__(self, first: Event) -> None:
        self.snapshot: Mapping[str, Any] = first["snapshot"]
        self.options: dict[str, Any] = dict(first["options"])
        self.record = Record(
            format=parts.RECORD_FORMAT,
            status="running",
            started=first["at"],
            updated=first["at"],
            has_template=bool(self.snapshot["document"].get("report")),
            **first["record"],
        )
        self.record.passes = {step["id"]: [] for step in self.record.plan}
        self.seats: dict[str, parts.Seat] = {}
        self.rounds: dict[str, parts.RoundPass] = {}
        self.turns: dict[str, parts.Turn] = {}
        self.calls: dict[str, parts.Call] = {}
        self.entries: dict[str, parts.LedgerEntry] = {}
        self.decisions: dict[str, Any] = {}
        # By round id and seat, so that a view of the last few turns never scans the run.
        self.spoken: dict[str, dict[str, list[tuple[parts.RoundPass, parts.Turn]]]] = {}
        # For a question whose repairs ran out: how many of its calls are used up.
        self.spent: dict[str, int] = {}
        self.failures: dict[str, str] = {}
        # The turns among those whose replies came, but could not be used.
        self.unusable: set[str] = set()
        # The seat of each turn that failed since the run last stopped in good order.
        self.recent_failures: dict[str, str] = {}
        self.told: set[tuple[str, str, str | None]] = set()
        self._turn_usage: dict[str, parts.Usage] = defaultdict(parts.Usage)
        self._lengths_at_open: dict[str, tuple[int, int, int, int]] = {}

    def apply(self, event: Event) -> None:
        """Each method reads all that it needs first, so an event it cannot take changes nothing."""
        data = dict(event)
        at, kind, _ = data.pop("at"), data.pop("type"), data.pop("seq", None)
        notices = [_notice(**notice) for notice in data.pop("notices", ())]
        getattr(self, "_on_" + kind.replace(".", "_"))(**data)
        for warning, notice in notices:
            self.told.add((notice.kind, notice.message, notice.where))
            (self.record.warnings if warning else self.record.notices).append(notice)
        if kind == "round.closed":
            self._put_in_order(data["id"], data.get("turns"))
        self.record.updated = at

    def _on_notice(self) -> None:
        """An event that only carries notices."""

    def _on_run_advanced(self, options: Mapping[str, Any]) -> None:
        self.options.update(options)
        self.record.status, self.record.error, self.record.error_kind = "running", None, None

    def _on_run_stopped(
        self, status: str, error: str | None = None, error_kind: str = "other"
    ) -> None:
        self.record.status, self.record.error = status, error
        self.record.error_kind = error_kind if status == "failed" else None
        self.recent_failures.clear()

    def _on_decided(self, key: str, value: Any) -> None:
        self.decisions[key] = value

    def _on_seats_changed(self, joined: list[dict[str, Any]], left: list[str]) -> None:
        for seat in [parts.Seat(**data) for data in joined]:
            if seat.id not in self.seats:
                self.seats[seat.id] = seat
                self.record.seats.append(seat)
            self.seats[seat.id].present = True
        for seat_id in left:
            self.seats[seat_id].present = False

    def _on_seats_assigned(self, runtimes: Mapping[str, Mapping[str, Any]]) -> None:
        for seat_id, assigned in runtimes.items():
            seat = self.seats[seat_id]
            seat.runtime, seat.use = assigned["runtime"], assigned["use"]
            seat.model = assigned["model"]
        self.record.pending[:] = [p for p in self.record.pending if p.seat not in runtimes]
        self.recent_failures = {t: s for t, s in self.recent_failures.items() if s not in runtimes}

    def _on_round_opened(self, **data: Any) -> None:
        record = self.record
        opened = parts.RoundPass(**data, position=len(record.rounds))
        record.passes[opened.round].append(opened)
        record.rounds.append(opened)
        self.rounds[opened.id] = opened
        self._lengths_at_open[opened.id] = (
            len(record.turns),
            len(record.calls),
            len(record.warnings),
            len(record.notices),
        )

    def _on_round_skipped(self, **data: Any) -> None:
        if data["id"] not in self.rounds:
            self._on_round_opened(**data)
        skipped = self.rounds[data["id"]]
        skipped.status, skipped.reason = "skipped", data["reason"]
        self.record.pending.clear()

    def _on_request_opened(self, **data: Any) -> None:
        self.record.pending.append(parts.Pending(**data))

    def _on_call_finished(self, usage: Mapping[str, Any], **data: Any) -> None:
        call = parts.Call(**data, usage=parts.Usage(**usage))
        self.calls[call.id] = call
        self.record.calls.append(call)
        if not call.reused:
            self.record.usage.add(call.usage)
            if call.seat in self.seats:
                self.seats[call.seat].usage.add(call.usage)
        if call.turn:
            self._turn_usage[call.turn].add(call.usage)
        self._settle(call.id)

    def _settle(self, request_id: str) -> None:
        self.record.pending[:] = [item for item in self.record.pending if item.id != request_id]

    def _on_reply_rejected(self, call: str, faults: list[str]) -> None:
        self.calls[call].faults = faults

    def _on_attempts_spent(self, spent: Mapping[str, int]) -> None:
        self.spent.update(spent)

    def _on_turn_failed(
        self, id: str, seat: str, reason: str, spent: Mapping[str, int], unusable: bool
    ) -> None:
        self.spent.update(spent)
        self.failures[id] = reason
        (self.unusable.add if unusable else self.unusable.discard)(id)
        self.recent_failures[id] = seat

    def _on_turn_accepted(self, within: str, **data: Any) -> None:
        for key in ("annotations", "dropped"):
            data[key] = [parts.Annotation(**note) for note in data[key]]
        turn = parts.Turn(**data, usage=self._turn_usage[data["id"]])
        self.rounds[within].turns.append(turn)
        self.turns[turn.id] = turn
        self.recent_failures.pop(turn.id, None)
        self.record.turns.append(turn)

    def _on_gate_answered(self, **data: Any) -> None:
        answer = parts.GateAnswer(**data)
        self.rounds[answer.id].gate = answer
        self.record.gates.append(answer)
        for answered in answer.entries:
            if entry := self.entries.get(answered["id"]):
                entry.rulings.append({"gate": answer.id, "answer": answered["answer"]})
        self._settle(answer.id)

    def _on_round_closed(self, id: str, **outcome: Any) -> None:
        closed = self.rounds[id]
        if closed.status != "open":
            raise ValueError(f"{id} is not open")
        absences = [parts.Absence(**absence) for absence in outcome.get("absences", ())]
        verdict = parts.Verdict(**outcome["verdict"]) if "verdict" in outcome else None
        ledger = outcome.get("ledger", {})
        entries = [_entry(**data) for data in ledger.get("entries", ())]
        known = ChainMap({entry.id: entry for entry in entries}, self.entries)
        links = [(known[one], known[other]) for one, other in ledger.get("links", ())]
        fates = [
            (known[entry_id], fate["status"], [parts.Account(**said) for said in fate["accounts"]])
            for entry_id, fate in ledger.get("fates", {}).items()
        ]
        if "cast" in outcome:
            self._on_seats_changed(**outcome["cast"])
            closed.seats = outcome["members"]
        if closed.gate:
            closed.gate.shared = outcome["shared"]
        closed.status, closed.absences, closed.verdict = "closed", absences, verdict
        closed.reason, closed.iterations = outcome.get("reason"), outcome.get("iterations")
        self.record.pending.clear()
        self.record.absences += absences
        self.record.verdicts += [verdict] if verdict else []
        closed.entries += entries
        self.record.ledger += entries
        self.entries.update((entry.id, entry) for entry in entries)
        for pair in links:
            for one, other in (pair, pair[::-1]):
                if other.id not in one.linked:
                    one.linked.append(other.id)
        for entry, status, accounts in fates:
            entry.status = status
            entry.accounts += accounts

    def _put_in_order(self, pass_id: str, order: list[str] | None) -> None:
        """Put a closed round in seat order, so that the record never depends on who was faster."""
        turns, calls, warnings, notices = self._lengths_at_open.pop(pass_id)
        if order is None:
            return
        record, closed = self.record, self.rounds[pass_id]
        rank = {turn_id: index for index, turn_id in enumerate(order)}

        def place(told: parts.Notice) -> tuple[int, str]:
            # A runtime's remark belongs to no turn: whichever call met it first made it.
            return rank.get(told.where or "", -1), told.message if told.kind == "runtime" else ""

        closed.turns.sort(key=lambda turn: rank.get(turn.id, 0))
        record.turns[turns:] = closed.turns
        record.calls[calls:] = sorted(record.calls[calls:], key=lambda c: rank.get(c.turn or "", 0))
        for told, start in ((record.warnings, warnings), (record.notices, notices)):
            told[start:] = sorted(told[start:], key=place)
        for turn in closed.turns:
            self.spoken.setdefault(turn.round, {}).setdefault(turn.seat, []).append((closed, turn))

"""Reading on past a lost line.

Later events refer to what the lost one held. They get bare stand-ins for its seats and rounds, and
lose their references to anything else, so that one damaged line costs that line alone. A journal
read in this way can be shown and exported, and never resumed.
"""

from __future__ import annotations

from collections.abc import Iterable

from protorun.journal.state import Event, RunState

UNKNOWN = "unknown"
_NEVER = "1970-01-01T00:00:00.000000+00:00"


def stand_in_start(run_id: str, at: str | None) -> Event:
    """For a first line that is lost, and with it the protocol and the inputs."""
    names = {"run": run_id, "protocol": UNKNOWN, "title": run_id, "version": UNKNOWN}
    return {
        "at": at or _NEVER,
        "record": {**names, "seed": 0, "language": "en", "inputs": {}, "plan": []},
        "options": {"runtimes": {}, "yes": False},
        "snapshot": {"document": {}, "includes": {}, "roles": {}},
    }


def fitted(state: RunState, event: Event) -> Event:
    """The event as the state can take it, once the state has the stand-ins that it needs."""
    match event["type"]:
        case "seats.changed":
            _add_seats(state, event, event["left"])
        case "seats.assigned":
            _add_seats(state, event, event["runtimes"])
        case "round.opened" | "round.skipped":
            if event["id"] not in state.rounds:
                _close_last_pass(state, event)
            _add_step(state, event["round"], event["kind"])
            _add_seats(state, event, event.get("seats", ()))
        case "reply.rejected" if event["call"] not in state.calls:
            return {"type": "notice", "at": event["at"]}
        case "turn.accepted":
            _add_pass(state, event, event["within"], "ask")
            _add_seats(state, event, [event["seat"]])
        case "gate.answered":
            _add_pass(state, event, event["id"], "gate")
        case "run.stopped" if event["status"] == "completed":
            _close_last_pass(state, event)
        case "round.closed":
            return _fitted_close(state, event)
    return event


def _fitted_close(state: RunState, event: Event) -> Event:
    signs = {"turns": "ask", "verdict": "judge", "shared": "gate", "cast": "cast"}
    kind = next((kind for key, kind in signs.items() if key in event), "repeat")
    _add_pass(state, event, event["id"], kind)
    _add_seats(state, event, [absence["seat"] for absence in event.get("absences", ())])
    if kind == "repeat":
        _close_last_pass(state, event)
    if cast := event.get("cast"):
        joining = {seat["id"] for seat in cast["joined"]}
        _add_seats(
            state, event, [s for s in (*cast["left"], *event["members"]) if s not in joining]
        )
    if not (ledger := event.get("ledger")):
        return event
    _add_seats(state, event, [entry["seat"] for entry in ledger["entries"]])
    known = {*state.entries, *(entry["id"] for entry in ledger["entries"])}
    links = [pair for pair in ledger["links"] if known.issuperset(pair)]
    fates = {entry_id: fate for entry_id, fate in ledger["fates"].items() if entry_id in known}
    return {**event, "ledger": {**ledger, "links": links, "fates": fates}}


def _close_last_pass(state: RunState, event: Event) -> None:
    """The run has moved on, so its close was lost. Reports print only passes that are closed."""
    for last in state.record.rounds[-1:]:
        if last.status == "open" and last.kind != "repeat":
            order = [turn.id for seat in last.seats for turn in last.turns if turn.seat == seat]
            outcome = {"id": last.id, "turns": order, "shared": {}}
            state.apply({"type": "round.closed", "at": event["at"], **outcome})


def _add_seats(state: RunState, event: Event, seat_ids: Iterable[str]) -> None:
    lost = [{"id": s, "name": s, "group": s} for s in seat_ids if s not in state.seats]
    state.apply({"type": "seats.changed", "at": event["at"], "joined": lost, "left": []})


def _add_step(state: RunState, round_id: str, kind: str) -> None:
    if round_id not in state.record.passes:
        state.record.plan.append({"id": round_id, "kind": kind, "title": "", "loops": []})
        state.record.passes[round_id] = []


def _add_pass(state: RunState, event: Event, pass_id: str, kind: str) -> None:
    if pass_id not in state.rounds:
        _close_last_pass(state, event)
        round_id, *path = pass_id.split(":")
        _add_step(state, round_id, kind)
        identity = {"id": pass_id, "round": round_id, "kind": kind, "loop_path": [*map(int, path)]}
        state.apply({"type": "round.opened", "at": event["at"], **identity})

"""Carrying a run's closed passes over to a fork, as long as the fork would have had the same.

The parent's events are folded into two rehearsals: `old` has the parent's protocol and inputs, and
`new` the fork's. Each pass is worked out in both and compared, so only the user's change can make
a difference, and never a later release.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from protorun.engine.context import Walk
from protorun.engine.replies.turn import Task, first_request, output_schema
from protorun.engine.rounds.ask import tasks_of
from protorun.engine.seating import members, whole_count
from protorun.errors import UsageError
from protorun.journal.record import RoundPass
from protorun.journal.state import Event
from protorun.language import model
from protorun.text.paths import texts_in

_BOUNDS = ("round.opened", "round.skipped", "round.closed")

# What a pass rests on, by the turn or pass that it belongs to, then by the word for it.
Premises = dict[str, dict[str, Any]]


class _Reached(Exception):
    """The pass at which the fork starts."""


def reuse_rounds(old: Walk, new: Walk, events: Iterable[Event], start: str) -> int:
    """Write to `new` all that came before the pass `start`. Gives how many notes did."""
    reuse = _Reuse(old, new, events, start)
    try:
        reuse.rounds(new.protocol.rounds, [])
    except _Reached:
        return reuse.finish()
    name = start.partition(":")[0]
    passes = [done.id for done in new.state.record.passes[name]]
    hint = f"Its last pass is {passes[-1]}." if passes else "Fork from an earlier round."
    raise UsageError(f"Run {old.state.record.run} never comes to `{start}`.", hint)


class _Reuse:
    def __init__(self, old: Walk, new: Walk, events: Iterable[Event], start: str) -> None:
        self.old, self.new, self.start = old, new, start
        self.parent = old.state.record.run
        self.events = deque(event for event in events if not event["type"].startswith("run."))

    def rounds(self, rounds: tuple[model.Round, ...], path: list[int]) -> None:
        for round_ in rounds:
            pass_id = ":".join([round_.id, *map(str, path)])
            if pass_id == self.start:
                raise _Reached
            if self._loop_was_ended():
                return
            self._open(round_, pass_id, path)
            opened = self.new.state.rounds[pass_id]
            if opened.status != "open":
                continue
            if isinstance(round_, model.RepeatRound):
                self._loop(round_, opened)
            ending = self._next_bound(pass_id)
            if ending["id"] != pass_id:
                self._refuse(ending["id"], "would not be held")
            self._copy_up_to(ending)
            if ending["type"] == "round.closed":
                self._compare(pass_id)
            self._copy(self.events.popleft())

    def finish(self) -> int:
        # Of what lies between two passes, only a caller's own casting bears on the next.
        for event in self.events:
            if event["type"] in _BOUNDS:
                break
            if event["type"] == "seats.changed":
                self._copy(event)
        counts = (event["notes_seen"] for event in self.events if event["type"] == "round.opened")
        return next(counts, len(self.new.state.record.notes))

    def _open(self, round_: model.Round, pass_id: str, path: list[int]) -> None:
        opening = self._next_bound(pass_id)
        if opening["id"] != pass_id:
            if "round" in opening and opening["round"] not in self.new.protocol.by_id:
                self._refuse(opening["id"], "is no longer in the protocol", fork_from=pass_id)
            self._refuse(pass_id, f"was not held at this point of run {self.parent}")
        if opening["kind"] != round_.kind:
            self._refuse(pass_id, "would be another kind of round")
        self._copy_up_to(opening)
        before = self.old.protocol.by_id[round_.id]
        if self._holds(self.old, before.when, path) != self._holds(self.new, round_.when, path):
            skipped = opening.get("reason") == "condition"
            self._refuse(pass_id, "would no longer be skipped" if skipped else "would be skipped")
        self._copy(self.events.popleft())

    def _loop(self, loop: model.RepeatRound, opened: RoundPass) -> None:
        before = self.old.protocol.by_id[loop.id]
        assert isinstance(before, model.RepeatRound)
        where = f"`max` of `{loop.id}`"
        most = whole_count(_from_inputs(self.new, loop.max, where), where)
        for iteration in range(1, most + 1):
            path, key = [*opened.loop_path, iteration], f"{opened.id}/until/{iteration}"
            self.rounds(loop.rounds, path)
            if self._loop_was_ended():
                return
            done = loop.until is not None and self._holds(self.new, loop.until, path)
            recorded = self.events[0] if self.events else {}
            if recorded.get("key") == key:
                self.events.popleft()
                if done == self._holds(self.old, before.until, path):
                    done = recorded["value"]
            if loop.until is not None:
                self.new.journal.write("decided", key=key, value=done)
            if done:
                return

    def _loop_was_ended(self) -> bool:
        """Whether the program that drove the parent ended the open loop here."""
        bound = next((event for event in self.events if event["type"] in _BOUNDS), {})
        return bound.get("type") == "round.skipped" and bound["id"] in self.new.state.rounds

    def _holds(self, walk: Walk, condition: str | None, path: list[int]) -> bool:
        if condition is None:
            return True
        scope = walk.overview(path[-1] if path else 1)
        return bool(walk.templates.evaluate(condition, scope, f"the condition `{condition}`"))

    def _next_bound(self, pass_id: str) -> Event:
        for event in self.events:
            if event["type"] in _BOUNDS:
                return event
        raise UsageError(
            f"Run {self.parent} has not finished `{pass_id}`, so a fork cannot reuse it.",
            f"Resume the run first, or fork with --from {pass_id}.",
        )

    def _copy_up_to(self, bound: Event) -> None:
        while self.events[0] is not bound:
            self._copy(self.events.popleft())

    def _copy(self, event: Event) -> None:
        data = {key: value for key, value in event.items() if key != "type"}
        if event["type"] == "call.finished":
            data["reused"] = True
        for seat in data.get("cast", data).get("joined", ()):
            protocol = self.new.protocol
            if seat["role"] not in protocol.roles or seat["group"] not in protocol.seats:
                self._refuse(data.get("id", self.start), f"could not seat `{seat['id']}`")
        for seat_id in set(data.get("cast", data).get("left", ())) - self.new.state.seats.keys():
            self._refuse(data.get("id", self.start), f"would have no `{seat_id}` to send out")
        for walk in (self.old, self.new):
            if event["type"] == "seats.assigned":
                gone = data["runtimes"].keys() - walk.state.seats.keys()
                data["runtimes"] = {s: how for s, how in data["runtimes"].items() if s not in gone}
                data["notices"] = [told for told in data["notices"] if told["where"] not in gone]
            elif event["type"] == "round.opened" and walk is self.new:
                self._compare_seats(event)
            walk.journal.write(event["type"], **data)

    def _compare_seats(self, opening: Event) -> None:
        round_ = self.new.protocol.by_id[opening["round"]]
        asked = round_.seats if isinstance(round_, model.AskRound) else ()
        seats = [seat.id for seat in members(self.new.state.record.seats, asked)]
        if seats != opening["seats"]:
            now, then = ", ".join(seats) or "nobody", ", ".join(opening["seats"])
            self._refuse(opening["id"], f"would ask {now}, and it asked {then}")

    def _compare(self, pass_id: str) -> None:
        then, now = (_premises(walk, walk.state.rounds[pass_id]) for walk in (self.old, self.new))
        for where in {**then, **now}:
            if where not in then or where not in now:
                fate = "would not be taken" if where in then else "was never taken"
                self._refuse(where, fate, fork_from=pass_id)
            for what, value in then[where].items():
                if value != now[where][what]:
                    detail = _first_difference(value, now[where][what])
                    self._refuse(where, f"would have {what}", fork_from=pass_id, detail=detail)

    def _refuse(self, where: str, fate: str, *, fork_from: str = "", detail: str = "") -> NoReturn:
        noun = "turn" if "." in where else "round"
        raise UsageError(
            f"Run {self.parent} cannot be reused up to `{self.start}`: "
            f"the {noun} `{where}` {fate}.{detail}",
            f"Undo that change, or fork with --from {fork_from or where}.",
        )


def _from_inputs(walk: Walk, value: Any, where: str) -> Any:
    return walk.templates.resolve(value, {"inputs": walk.state.record.inputs}, where)


def _premises(walk: Walk, opened: RoundPass) -> Premises:
    round_, where = walk.protocol.by_id[opened.round], f"`{opened.round}`"
    scope = walk.overview(opened.iteration)
    own: dict[str, Any] = {}
    turns: Premises = {}
    match round_:
        case model.AskRound():
            tasks = (task for seat in opened.seats for task in tasks_of(walk, round_, opened, seat))
            turns = {task.id: _turn_premises(walk, task) for task in tasks}
            absent = {turn for turn in turns if turn not in walk.state.turns}
            own = {"other ledger entries": round_.feeds, "another quorum": absent and round_.quorum}
        case model.JudgeRound():
            settings = _from_inputs(walk, round_.settings, where)
            read = _named_in(settings, scope["inputs"])
            own = {"another judge": (round_.use, round_.sources, settings, read)}
        case model.GateRound() if answer := opened.gate:
            shared = walk.templates.resolve(round_.share, {**scope, "answer": answer}, where)
            offered = any(
                choice.when is None or walk.templates.evaluate(choice.when, scope, where)
                for choice in round_.choices
                if choice.name == answer.choice
            )
            own = {f"no choice `{answer.choice}`": offered, "other values to share": shared}
        case model.CastRound():
            moves = walk.templates.resolve([round_.add, round_.remove], scope, where)
            own = {"another cast": (round_.group, moves)}
    return {**turns, opened.id: own}


def _turn_premises(walk: Walk, task: Task) -> dict[str, Any]:
    request = first_request(walk, task, output_schema(walk, task))
    checks = []
    for check in task.round.checks:
        settings = _from_inputs(walk, check.settings, f"the settings of `{task.round.id}`")
        read = _named_in(settings, {**task.scope["inputs"], **task.sight.views})
        checks.append((check.use, check.at, check.on_fail, settings, read))
    return {
        "another system prompt": request.system,
        "another prompt": request.messages[0].content,
        "another schema": request.schema,
        "other validators": (checks, task.round.accounts),
    }


def _named_in(settings: Any, readable: Mapping[str, Any]) -> dict[str, str]:
    """The inputs and views that a plugin's settings point it to. No prompt need show them."""
    names = {text.partition(".")[0] for text in texts_in(settings)}
    return {name: str(value) for name, value in readable.items() if name in names}


def _first_difference(then: Any, now: Any) -> str:
    if not (isinstance(then, str) and isinstance(now, str)):
        return ""
    same = next((n for n, (a, b) in enumerate(zip(then, now, strict=False)) if a != b), None)
    at = max(0, (min(len(then), len(now)) if same is None else same) - 25)
    was, becomes = (" ".join(text[at : at + 65].split()) for text in (then, now))
    lead = "…" if at else ""
    return f"\n  was: {lead}{was}\n  now: {lead}{becomes}"

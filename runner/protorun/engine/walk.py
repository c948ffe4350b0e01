"""Walking the rounds. Resuming is the same walk again: whatever is closed is passed over."""

from __future__ import annotations

from protorun.engine.context import Suspended, Walk
from protorun.engine.rounds.ask import cut_short, run_ask
from protorun.engine.rounds.cast import run_cast
from protorun.engine.rounds.gate import run_gate
from protorun.engine.rounds.judge import run_judge
from protorun.engine.seating import members, whole_count
from protorun.errors import ProtorunError
from protorun.journal.journal import notice
from protorun.journal.record import RoundPass
from protorun.language import model
from protorun.limits import MAX_PASSES_PER_RUN


async def walk_rounds(walk: Walk, rounds: tuple[model.Round, ...], path: list[int]) -> None:
    for round_ in rounds:
        pass_id = ":".join([round_.id, *map(str, path)])
        opened = _open(walk, round_, pass_id, path)
        if opened is None:
            if walk.steering.through == pass_id:
                raise Suspended
            continue
        match round_:
            case model.AskRound():
                await run_ask(walk, round_, opened)
            case model.JudgeRound():
                await run_judge(walk, round_, opened)
            case model.GateRound():
                run_gate(walk, round_, opened)
            case model.CastRound():
                run_cast(walk, round_, opened)
            case model.RepeatRound():
                await _run_repeat(walk, round_, opened)
        if walk.steering.through in (round_.id, pass_id):
            raise Suspended


def _open(walk: Walk, round_: model.Round, pass_id: str, path: list[int]) -> RoundPass | None:
    """The round's open pass, or None where it is over or skipped."""
    journal, state = walk.journal, walk.state
    known = state.rounds.get(pass_id)
    if known and known.status != "open":
        return None
    identity = {"id": pass_id, "round": round_.id, "kind": round_.kind, "loop_path": path}
    if not known:
        if len(state.rounds) >= MAX_PASSES_PER_RUN:
            message = f"A run makes at most {MAX_PASSES_PER_RUN:,} passes through its rounds."
            raise ProtorunError(message, "Lower the `max` of its loops.")
        journal.read_notes()
        if not _holds(walk, round_.when, path, f"`when` of `{round_.id}`"):
            journal.write("round.skipped", **identity, reason="condition")
            return None
    if walk.steering.before == round_.id:
        raise Suspended
    # Once something in a round is on the record, the round is seen through.
    if round_.id in walk.steering.skip and not (known and (known.turns or known.gate)):
        did = "skipped this round"
        if known and isinstance(round_, model.RepeatRound):
            did = "ended this loop"
            _leave_loop(walk, known)
        told = notice("skipped", f"The program that drove the run {did}.", pass_id)
        journal.write("round.skipped", **identity, reason="caller", notices=[told])
        return None
    if not known:
        asked = round_.seats if isinstance(round_, model.AskRound) else ()
        seats = [seat.id for seat in members(state.record.seats, asked)]
        journal.write("round.opened", **identity, seats=seats, notes_seen=len(state.record.notes))
    return state.rounds[pass_id]


def _leave_loop(walk: Walk, loop: RoundPass) -> None:
    """Wind up whatever is open inside the loop, innermost first. No recorded turn is lost."""
    for inner in reversed(walk.state.record.rounds[loop.position + 1 :]):
        round_ = walk.protocol.by_id[inner.round]
        if inner.status != "open":
            continue
        if isinstance(round_, model.AskRound):
            cut_short(walk, round_, inner)
        elif isinstance(round_, model.GateRound) and inner.gate:
            run_gate(walk, round_, inner)
        else:
            identity = {name: inner[name] for name in ("id", "round", "kind", "loop_path")}
            walk.journal.write("round.skipped", **identity, reason="caller")


def _holds(walk: Walk, condition: str | None, path: list[int], where: str) -> bool:
    if condition is None:
        return True
    return bool(walk.templates.evaluate(condition, walk.overview(path[-1] if path else 1), where))


async def _run_repeat(walk: Walk, loop: model.RepeatRound, opened: RoundPass) -> None:
    where = f"`max` of `{loop.id}`"
    scope = {"inputs": walk.state.record.inputs}
    most = whole_count(walk.templates.resolve(loop.max, scope, where), where)
    for iteration in range(1, most + 1):
        path = [*opened.loop_path, iteration]
        await walk_rounds(walk, loop.rounds, path)
        if loop.until is not None and _is_done(walk, loop, f"{opened.id}/until/{iteration}", path):
            walk.close(opened, reason="until", iterations=iteration)
            return
    walk.close(opened, reason="max", iterations=most)


def _is_done(walk: Walk, loop: model.RepeatRound, key: str, path: list[int]) -> bool:
    where = f"`until` of `{loop.id}`"
    return bool(walk.journal.decide(key, lambda: _holds(walk, loop.until, path, where)))

"""One model call as a journalled effect: read if it is recorded, else made and made durable."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from protorun.engine.calls.budget import BudgetError
from protorun.engine.calls.pool import Assignment
from protorun.engine.context import Suspended, Walk
from protorun.errors import CallError
from protorun.journal.journal import notice
from protorun.journal.record import Call, RoundPass
from protorun.limits import MAX_CALLS_PER_RUN
from protorun.plugin.runtime import AwaitingPerson, Request


@dataclass(frozen=True)
class Caller:
    """Who is asking: the pass, the turn and seat (a judge has neither), and the runtime."""

    opened: RoundPass
    turn: str | None
    seat: str | None
    assignment: Assignment


async def make_call(walk: Walk, caller: Caller, request: Request) -> Call:
    journal, state, assignment = walk.journal, walk.state, caller.assignment
    if request.id in state.calls:
        return state.calls[request.id]
    if any(pending.id == request.id for pending in state.record.pending):
        raise Suspended
    if len(state.calls) >= MAX_CALLS_PER_RUN:
        raise BudgetError(f"A run makes at most {MAX_CALLS_PER_RUN:,} calls.", "Split the work.")
    about = {"id": request.id, "purpose": request.purpose, "turn": caller.turn, "seat": caller.seat}

    def listen(event: Mapping[str, Any]) -> None:
        if event["type"] in ("call.started", "call.retry"):
            journal.check_writable()  # A reply that cannot be kept is not worth paying for.
        if event["type"] == "warning":
            told = notice("runtime", event["message"], warning=True, headline=event["headline"])
            journal.say_once(told)
        elif event["type"] == "notice":
            journal.say_once(notice("runtime", event["message"]))
        else:
            journal.tell({**about, "runtime": assignment.runtime, **event})

    asked = {
        **about,
        "runtime": assignment.runtime,
        "model": assignment.model,
        "system": request.system,
        "messages": request.messages,
    }
    try:
        channel = walk.seating.pool.channel(assignment.runtime)
        exchange = await channel.call(request, walk.budget, listen)
    except AwaitingPerson:
        waiting = {"id": request.id, "kind": "reply", "iteration": caller.opened.iteration}
        place = {"seat": caller.seat, "round": caller.opened.round}
        journal.write("request.opened", **waiting, **place, prompt=request.as_text(), call=asked)
        raise Suspended from None
    except CallError as error:
        raise CallError(f"{assignment} failed: {error.message}", error.hint) from None
    reply = exchange.reply
    journal.write(
        "call.finished",
        **{**asked, "model": reply.model or assignment.model},
        text=reply.text,
        finish=reply.finish,
        seconds=exchange.seconds,
        retries=exchange.retries,
        usage=exchange.usage.to_dict(),
    )
    await journal.sync()
    return state.calls[request.id]

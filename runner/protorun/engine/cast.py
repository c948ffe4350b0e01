"""The `cast` round: roles join a seat group, or leave it."""

from __future__ import annotations

from typing import Any

from protorun.engine.context import Walk
from protorun.engine.preflight import seats_still_needed
from protorun.engine.seating import members, role_seat
from protorun.errors import ProtorunError, suggest
from protorun.journal.record import RoundPass
from protorun.language.build import listed
from protorun.language.model import CastRound


def run_cast(walk: Walk, round_: CastRound, opened: RoundPass) -> None:
    state, record = walk.state, walk.state.record
    seated = [seat.id for seat in members(record.seats, [round_.group])]
    leaving = _role_ids(walk, round_.remove, opened, seated)
    free = [
        role["id"]
        for role in record.roles
        if role["id"] not in state.seats or state.seats[role["id"]].spec == round_.group
    ]
    joining = [name for name in _role_ids(walk, round_.add, opened, free) if name not in seated]
    first_index = sum(seat.spec == round_.group for seat in record.seats) + 1
    joined = [
        role_seat(walk.protocol.roles[name], round_.group, index, record.language)
        for index, name in enumerate(joining, first_index)
    ]
    table = [*(name for name in seated if name not in leaving), *joining]
    walk.close(opened, cast={"joined": joined, "left": leaving}, members=table)
    needed = seats_still_needed(walk.protocol, record.seats, state.rounds, walk.steering)
    walk.seating.assign(walk.journal, needed)


def _role_ids(walk: Walk, value: Any, opened: RoundPass, allowed: list[str]) -> list[str]:
    where = f"the cast `{opened.round}`"
    resolved = walk.templates.resolve(value, walk.overview(opened.iteration), where)
    names = list(dict.fromkeys(str(name) for name in listed(resolved) if name))
    for name in names:
        if name not in allowed:
            raise ProtorunError(f"`{name}` is not a role for {where}.", suggest(name, allowed))
    return names

"""Roles join a seat group, or leave it: in a `cast` round, or at the caller's word."""

from collections.abc import Collection, Mapping
from typing import Any

from protorun.engine.context import Walk
from protorun.engine.preflight import seats_still_needed
from protorun.engine.seating import Seating, members, role_seat
from protorun.errors import UsageError, suggest
from protorun.journal import events
from protorun.journal.events import notice
from protorun.journal.journal import Journal
from protorun.journal.record import RoundPass, Seat
from protorun.language.build import listed
from protorun.language.model import CastRound, Protocol
from protorun.language.templates.render import TemplateError, Templates


def run_cast(walk: Walk, round_: CastRound, opened: RoundPass) -> None:
    record, scope = walk.state.record, walk.overview(opened.iteration)
    add, remove = (
        _names(walk.protocol, walk.templates.resolve(value, scope, f"the cast `{round_.id}`"))
        for value in (round_.add, round_.remove)
    )
    joined = _joining(walk.protocol, record.seats, round_.group, add, record.language)
    table = [*_staying(record.seats, round_.group, remove), *(seat.id for seat in joined)]
    change = events.SeatsChanged(joined, remove)
    walk.journal.write(events.RoundClosed(opened.id, cast=change, members=table))
    needed = seats_still_needed(walk.protocol, record.seats, walk.state.rounds, walk.steering)
    walk.seating.assign(walk.journal, needed)


def foreseen_seats(
    protocol: Protocol, seats: Collection[Seat], inputs: Mapping[str, Any], templates: Templates
) -> list[Seat]:
    """The seats that casts will add on the inputs alone, so that a bad one costs no call."""
    foreseen: list[Seat] = []
    scope = {"inputs": inputs}
    for cast in (round_ for round_ in protocol.rounds if isinstance(round_, CastRound)):
        try:
            holds = cast.when is None or templates.evaluate(cast.when, scope, cast.id)
            add = _names(protocol, templates.resolve(cast.add, scope, cast.id)) if holds else []
        except TemplateError:
            continue  # It needs more than the inputs, and is checked when its turn comes.
        foreseen += _joining(protocol, [*seats, *foreseen], cast.group, add, "")
    return foreseen


def recast(
    journal: Journal, seating: Seating, group: str, add: Collection[str], remove: Collection[str]
) -> None:
    """The caller's own cast. Nothing is stored unless every newcomer has a runtime."""
    protocol, record = seating.protocol, journal.state.record
    groups = [name for name, spec in protocol.seats.items() if spec.roles is not None]
    if group not in groups:
        raise UsageError(f"There is no group of roles `{group}`.", suggest(group, groups))
    if record.status == "completed":
        raise UsageError(f"Run {record.run} is finished.", "Start another.")
    left = _names(protocol, remove)
    joined = _joining(protocol, record.seats, group, _names(protocol, add), record.language)
    _staying(record.seats, group, left)
    for seat in joined:
        seating.choose(seat)
    arrived = [seat.id for seat in joined]
    changes = [*(f"seated `{name}`" for name in arrived), *(f"sent out `{name}`" for name in left)]
    if changes:
        told = notice("played", f"The program that drove the run {', '.join(changes)}.", group)
        journal.write(events.SeatsChanged(joined, left, notices=[told]))
        seating.assign(journal, members(record.seats, arrived))


def _names(protocol: Protocol, value: Any) -> list[str]:
    names = value if isinstance(value, set | frozenset | tuple) else listed(value)
    return list(dict.fromkeys(protocol.role_id(str(name)) for name in names if name))


def _joining(
    protocol: Protocol, seats: Collection[Seat], group: str, names: list[str], language: str
) -> list[Seat]:
    taken = {seat.id for seat in seats if seat.group != group}
    free = [role.id for role in protocol.roles.values() if role.castable and role.id not in taken]
    for name in names:
        if name not in free:
            message = f"`{name}` is not a role that can join `{group}`."
            hint = "\n".join([suggest(name, free), *map(str, protocol.faulty_roles)])
            raise UsageError(message, hint, code="unknown_role")
    seated = [seat.id for seat in members(seats, [group])]
    first_index = sum(seat.group == group for seat in seats) + 1
    return [
        role_seat(protocol.roles[name], group, index, language)
        for index, name in enumerate((name for name in names if name not in seated), first_index)
    ]


def _staying(seats: Collection[Seat], group: str, leaving: list[str]) -> list[str]:
    seated = [seat.id for seat in members(seats, [group])]
    for name in leaving:
        if name not in seated:
            message = f"`{name}` is not in `{group}`, so it cannot leave."
            raise UsageError(message, suggest(name, seated))
    return [name for name in seated if name not in leaving]

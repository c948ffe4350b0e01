"""Forking: a new run that begins with another run's earlier rounds.

The fork is put together in memory and stored only once every check has passed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from protorun.api.debate import templates_of
from protorun.api.start import Opening, create_run
from protorun.engine.calls.budget import Budget
from protorun.engine.calls.pool import RuntimePool
from protorun.engine.context import Steering, Walk
from protorun.engine.preflight import seats_still_needed
from protorun.engine.replay import reuse_rounds
from protorun.engine.rounds.cast import foreseen_seats
from protorun.engine.seating import EVERY_SEAT, Seating
from protorun.errors import UsageError, suggest
from protorun.journal.codec import decode
from protorun.journal.journal import Journal, notice
from protorun.journal.stores.memory import MemoryStore
from protorun.language.build import build_protocol
from protorun.language.model import AskRound, Protocol
from protorun.language.templates.render import TemplateError

# `run.started`, and the first seats.
_OPENING_EVENTS = 2


def create_fork(
    parent: Journal, start: str, edited: Protocol | None, changes: Opening, pool: RuntimePool
) -> Journal:
    parent.check_whole()
    original = build_protocol(parent.state.snapshot)
    protocol = edited or original
    start = _pass_id(protocol, start)
    events = _events_of(parent)
    opening = _opening_events(parent, protocol, start, changes, pool)
    with (
        _rehearsal(original, events[:_OPENING_EVENTS], parent, pool) as old,
        _rehearsal(protocol, opening, parent, pool) as new,
    ):
        try:
            notes = reuse_rounds(old, new, events[_OPENING_EVENTS:], start)
        except TemplateError as error:
            raise UsageError(error.message, error.hint) from None
        _seat(new, changes)
        calls = len(new.state.calls)
        message = f"It branches off run `{parent.run_id}` at `{start}`. Calls reused: {calls}."
        new.journal.write("notice", notices=[notice("forked", message)])
    kept = parent.store.posted(parent.run_id)[:notes]
    return Journal.create(parent.store, _events_of(new.journal), kept)


def _pass_id(protocol: Protocol, start: str) -> str:
    """`ROUND[:ITERATION]` in full. An iteration that is left out is the first."""
    name, *iterations = start.split(":")
    if name not in protocol.by_id:
        raise UsageError(f"`{protocol.name}` has no round `{name}`.", suggest(name, protocol.by_id))
    depth = len(protocol.by_id[name].loops)
    if len(iterations) > depth or not all(n.isdecimal() and int(n) for n in iterations):
        hint = f"Count iterations from 1, as in {name}{':2' * depth}."
        hint = hint if depth else f"`{name}` is in no loop, so it takes no iteration."
        raise UsageError(f"`{start}` names no pass.", hint)
    return ":".join([name, *(str(int(n)) for n in iterations), *["1"] * (depth - len(iterations))])


def _events_of(journal: Journal) -> list[dict[str, Any]]:
    events = filter(None, map(decode, journal.store.read(journal.run_id)))
    return [{key: event[key] for key in event if key != "seq"} for event in events]


def _opening_events(
    parent: Journal, protocol: Protocol, start: str, changes: Opening, pool: RuntimePool
) -> list[dict[str, Any]]:
    record = parent.state.record
    inputs = {name: value for name, value in record.inputs.items() if name in protocol.inputs}
    runtimes = {} if EVERY_SEAT in changes.runtimes else parent.state.options["runtimes"]
    opening = replace(
        changes,
        inputs={**inputs, **changes.inputs},
        runtimes={**runtimes, **changes.runtimes},
        seed=record.seed,
    )
    events = _events_of(create_run(protocol, opening, pool, MemoryStore()))
    header = events[0]["record"]
    header["forked_from"] = {"run": record.run, "round": start}
    if _roles_were_shown(protocol, start):
        # Which roles could be played then is history, whatever runtime the fork is given.
        available = {role["id"]: role["available"] for role in record.roles}
        for role in header["roles"]:
            role["available"] = available.get(role["id"], role["available"])
    return events


def _roles_were_shown(protocol: Protocol, start: str) -> bool:
    first = protocol.by_id[start.partition(":")[0]]
    order = list(protocol.by_id.values())
    later_pass = any(iteration != "1" for iteration in start.split(":")[1:])
    reused = order if later_pass else order[: order.index(first)]
    views = (view for round_ in reused if isinstance(round_, AskRound) for view in round_.views)
    return any("roles" in view.sources for view in views)


@contextmanager
def _rehearsal(
    protocol: Protocol, opening: list[dict[str, Any]], parent: Journal, pool: RuntimePool
) -> Iterator[Walk]:
    journal = Journal.create(MemoryStore(), opening)
    journal.state.record.notes += parent.state.record.notes
    seating = Seating(protocol, pool, journal.state.options["runtimes"])
    templates = templates_of(protocol, pool.registry)
    with journal.held():
        yield Walk(protocol, journal, templates, seating, {}, Steering(), Budget())


def _seat(walk: Walk, changes: Opening) -> None:
    """Check the runtime of every seat that is still to speak, and record those that change."""
    protocol, record, seating = walk.protocol, walk.state.record, walk.seating
    seating.check_choices(record.seats, changes.runtimes)
    needed = seats_still_needed(protocol, record.seats, walk.state.rounds, walk.steering)
    seating.assign(walk.journal, needed, seating.choices)
    for seat in foreseen_seats(protocol, record.seats, record.inputs, walk.templates):
        if seat.id not in walk.state.seats:
            seating.choose(seat)

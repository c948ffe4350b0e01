"""Forking: a new run that begins with another run's earlier rounds.

The fork is put together in memory and stored only once every check has passed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from protorun.api.material.material import Material
from protorun.api.start import Opening, opening_events
from protorun.api.workspace import Workspace
from protorun.engine.calls.budget import Budget
from protorun.engine.calls.pool import RuntimePool
from protorun.engine.context import Reviewers, Steering, Walk
from protorun.engine.preflight import seats_still_needed
from protorun.engine.replay import Replay
from protorun.engine.rounds.cast import foreseen_seats
from protorun.engine.seating import EVERY_SEAT, Seating
from protorun.errors import UsageError
from protorun.ids import WITHIN, PassId
from protorun.journal.afterwards import is_note
from protorun.journal.events import Event, Noticed, notice
from protorun.journal.journal import Journal
from protorun.journal.lines import decode
from protorun.journal.stores.memory import MemoryStore
from protorun.language.build import build_protocol
from protorun.language.model import AskRound, Protocol
from protorun.language.templates.render import TemplateError

# `run.started`, and the first seats.
_OPENING_EVENTS = 2


def create_fork(
    workspace: Workspace, run_id: str, from_round: str, edited: Protocol | None, changes: Opening
) -> Journal:
    parent, pool = Journal(workspace.store, run_id), workspace.pool
    parent.check_whole()
    original = build_protocol(parent.state.snapshot)
    protocol = edited or original
    named = protocol.pass_named(from_round)
    # An iteration that is left out is the first.
    depth = len(protocol.every_round[named.round].loops)
    start = PassId(named.round, (*named.loop_path, *[1] * depth)[:depth])
    stored = parent.stored_events()
    opening = _opening_events(parent, protocol, start, changes, pool)
    with (
        _rehearsal(original, stored[:_OPENING_EVENTS], parent, pool) as old,
        _rehearsal(protocol, opening, parent, pool) as new,
    ):
        try:
            notes = Replay(old, new, stored[_OPENING_EVENTS:], start, start.id).run()
        except TemplateError as error:
            raise UsageError(error.message, error.hint) from None
        _seat(new, changes)
        calls = len(new.state.calls)
        message = f"It branches off run `{run_id}` at `{start.id}`. Calls reused: {calls}."
        new.journal.write(Noticed(notices=[notice("forked", message)]))
    assert isinstance(new.journal, Journal)
    kept = [line for line in parent.store.posted(run_id) if is_note(decode(line))][:notes]
    return Journal.create(parent.store, new.journal.stored_events(), kept)


def _opening_events(
    parent: Journal, protocol: Protocol, start: PassId, changes: Opening, pool: RuntimePool
) -> Sequence[Event]:
    record = parent.state.record
    inputs = {name: value for name, value in record.inputs.items() if name in protocol.inputs}
    runtimes = {} if EVERY_SEAT in changes.runtimes else parent.state.options.runtimes
    opening = replace(
        changes,
        inputs={**inputs, **changes.inputs},
        runtimes={**runtimes, **changes.runtimes},
        seed=record.seed,
        material=Material.of_run(record),
        # A fork that reuses nothing can fit its prompts to its own models.
        room=None
        if start.round == protocol.rounds[0].id and not start.loop_path
        else parent.state.room,
    )
    started, seated = opening_events(protocol, opening, pool)
    started.record.forked_from = {"run": record.run, "round": start.id}
    if record.revises and record.revises["round"] in protocol.by_id:
        started.record.revises = record.revises
    if _roles_were_shown(protocol, start):
        # Which roles could be played then is history, whatever runtime the fork is given.
        available = {role["id"]: role["available"] for role in record.roles}
        for role in started.record.roles:
            role["available"] = available.get(role["id"], role["available"])
    return started, seated


def _roles_were_shown(protocol: Protocol, start: PassId) -> bool:
    first = protocol.by_id[start.round.partition(WITHIN)[0]]
    order = list(protocol.by_id.values())
    later_pass = any(iteration > 1 for iteration in start.loop_path)
    reused = order if later_pass else order[: order.index(first)]
    views = (view for round_ in reused if isinstance(round_, AskRound) for view in round_.views)
    return any("roles" in view.sources for view in views)


@contextmanager
def _rehearsal(
    protocol: Protocol, opening: Sequence[Event], parent: Journal, pool: RuntimePool
) -> Iterator[Walk]:
    journal = Journal.create(MemoryStore(), opening)
    journal.state.record.notes += parent.state.record.notes
    seating = Seating(protocol, pool, journal.state.options.runtimes)
    templates = pool.registry.templates(protocol.includes)
    files = journal.state.record.attachments
    with journal.held():
        yield Walk(protocol, journal, templates, seating, Reviewers(), Steering(), Budget(), files)


def _seat(walk: Walk, changes: Opening) -> None:
    """Check the runtime of every seat that is still to speak, and record those that change."""
    protocol, record, seating = walk.protocol, walk.state.record, walk.seating
    seating.check_choices(record.seats, changes.runtimes)
    needed = seats_still_needed(protocol, record.seats, walk.state.rounds, walk.steering)
    seating.assign(walk.journal, needed, seating.choices)
    for seat in foreseen_seats(protocol, record.seats, record.inputs, walk.templates):
        if seat.id not in walk.state.seats:
            seating.choose(seat)

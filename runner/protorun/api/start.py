"""Creating a run. Nothing is stored until the inputs and the set-up have passed every check."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from protorun.api.debate import templates_of
from protorun.engine.calls.pool import RuntimePool
from protorun.engine.context import Steering
from protorun.engine.preflight import build_plugins, seats_still_needed
from protorun.engine.rounds.cast import foreseen_seats
from protorun.engine.seating import Seating, first_seats
from protorun.errors import UsageError
from protorun.journal.journal import Journal
from protorun.journal.record import Seat
from protorun.journal.stores.base import Store, check_run_id
from protorun.language.inputs import bind_inputs, choose_language, labels_in
from protorun.language.model import Protocol
from protorun.language.templates.render import TemplateError
from protorun.version import VERSION


@dataclass(frozen=True)
class Opening:
    inputs: Mapping[str, Any]
    runtimes: Mapping[str, str]
    run_id: str | None
    seed: int | None
    yes: bool
    tags: Mapping[str, Any]
    check_runtimes: bool


def create_run(protocol: Protocol, opening: Opening, pool: RuntimePool, store: Store) -> Journal:
    run_id = secrets.token_hex(5) if opening.run_id is None else opening.run_id
    check_run_id(run_id)
    inputs = bind_inputs(protocol, opening.inputs)
    language = choose_language(protocol, inputs)
    templates = templates_of(protocol, pool.registry)
    try:
        joined = first_seats(protocol, inputs, templates, language)
        build_plugins(protocol, inputs, templates, pool.registry)
    except TemplateError as error:
        raise UsageError(error.message, error.hint) from None
    seating = Seating(protocol, pool, opening.runtimes)
    seats = [Seat(**seat) for seat in joined]
    seats += foreseen_seats(protocol, seats, inputs, templates)
    if opening.check_runtimes:
        seating.check_choices(seats, opening.runtimes)
        for seat in seats_still_needed(protocol, seats, {}, Steering()):
            seating.choose(seat)
    record = {
        "version": VERSION,
        "run": run_id,
        "protocol": protocol.name,
        "title": protocol.title,
        "seed": secrets.randbits(32) if opening.seed is None else opening.seed,
        "language": language,
        "inputs": inputs,
        "tags": dict(opening.tags),
        "plan": [
            {"id": step.id, "kind": step.kind, "title": step.title, "loops": step.loops}
            for step in protocol.by_id.values()
        ],
        "labels": labels_in(protocol, language),
        "roles": _castable_roles(protocol, seating, language),
    }
    options = {"runtimes": dict(opening.runtimes), "yes": opening.yes}
    return Journal.create(
        store,
        [
            {
                "type": "run.started",
                "record": record,
                "options": options,
                "snapshot": protocol.snapshot,
            },
            {"type": "seats.changed", "joined": joined, "left": []},
        ],
    )


def _castable_roles(protocol: Protocol, seating: Seating, language: str) -> list[dict[str, Any]]:
    return [
        {
            "id": role.id,
            "name": role.names.get(language, role.name),
            "viewpoint": role.viewpoint,
            "pick_when": role.pick_when,
            "opponents": role.opponents,
            "runtime": role.runtime,
            "model": role.model,
            "available": seating.can_play(role),
        }
        for role in protocol.roles.values()
        if role.castable
    ]

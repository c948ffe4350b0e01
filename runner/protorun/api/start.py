"""Creating a run. Nothing is stored until the inputs and the set-up have passed every check."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from protorun.engine.calls.pool import RuntimePool
from protorun.engine.context import Steering
from protorun.engine.preflight import build_reviewers, seats_still_needed
from protorun.engine.rounds.cast import foreseen_seats
from protorun.engine.seating import EVERY_SEAT, Seating, first_seats
from protorun.errors import UsageError
from protorun.journal.codec import JOURNAL_FORMAT
from protorun.journal.events import Options, RunStarted, SeatsChanged
from protorun.journal.record import Record
from protorun.journal.stores.base import check_run_id
from protorun.language.inputs import bind_inputs, choose_language, labels_in
from protorun.language.model import Protocol
from protorun.language.templates.render import TemplateError
from protorun.version import VERSION

# `NAME[:MODEL]` for every seat, or a mapping from seats (and "*" for the rest) to such names.
RuntimeChoice = str | Mapping[str, str] | None


def runtime_choices(runtime: RuntimeChoice) -> dict[str, str]:
    return {EVERY_SEAT: runtime} if isinstance(runtime, str) else dict(runtime or {})


@dataclass(frozen=True)
class Opening:
    inputs: Mapping[str, Any]
    runtimes: Mapping[str, str]
    run_id: str | None = None
    seed: int | None = None
    yes: bool = False
    tags: Mapping[str, Any] = field(default_factory=dict)
    check_runtimes: bool = False


def opening_events(
    protocol: Protocol, opening: Opening, pool: RuntimePool
) -> tuple[RunStarted, SeatsChanged]:
    run_id = secrets.token_hex(5) if opening.run_id is None else opening.run_id
    check_run_id(run_id)
    if not isinstance(opening.seed, int | None):
        raise UsageError(f"The seed must be a whole number, not {opening.seed!r}.")
    inputs = bind_inputs(protocol, opening.inputs)
    language = choose_language(protocol, inputs)
    templates = pool.registry.templates(protocol.includes)
    try:
        joined = first_seats(protocol, inputs, templates, language)
        build_reviewers(protocol, inputs, templates, pool.registry)
    except TemplateError as error:
        raise UsageError(error.message, error.hint) from None
    seating = Seating(protocol, pool, opening.runtimes)
    seats = [*joined, *foreseen_seats(protocol, joined, inputs, templates)]
    if opening.check_runtimes:
        seating.check_choices(seats, opening.runtimes)
        for seat in seats_still_needed(protocol, seats, {}, Steering()):
            seating.choose(seat)
    record = Record(
        version=VERSION,
        run=run_id,
        protocol=protocol.name,
        title=protocol.title,
        seed=secrets.randbits(32) if opening.seed is None else opening.seed,
        language=language,
        inputs=inputs,
        tags=dict(opening.tags),
        plan=[
            {"id": step.id, "kind": step.kind, "title": step.title, "loops": step.loops}
            for step in protocol.by_id.values()
        ],
        labels=labels_in(protocol, language),
        roles=_castable_roles(protocol, seating, language),
    )
    options, said = Options(opening.runtimes, opening.yes), protocol.settled_by or None
    started = RunStarted(JOURNAL_FORMAT, record, options, protocol.snapshot, said)
    return started, SeatsChanged(joined, [])


def _castable_roles(protocol: Protocol, seating: Seating, language: str) -> list[dict[str, Any]]:
    return [
        {
            "id": role.id,
            "name": role.names.get(language, role.name),
            "viewpoint": role.viewpoints.get(language, role.viewpoint),
            "pick_when": role.pick_when,
            "opponents": role.opponents,
            "runtime": role.runtime,
            "model": role.model,
            "available": seating.can_play(role),
        }
        for role in protocol.roles.values()
        if role.castable
    ]

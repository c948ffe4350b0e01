"""The `gate` round: a person decides, or its default is taken on the record."""

from typing import Any

from protorun.engine.context import Suspended, Walk
from protorun.engine.rounds.answers import record_answer
from protorun.journal import events, record
from protorun.journal.record import RoundPass
from protorun.language.model import Choice, GateRound
from protorun.language.schemas.subschemas import with_computed
from protorun.language.templates.render import TemplateError


def run_gate(walk: Walk, gate: GateRound, opened: RoundPass) -> None:
    scope, where = walk.overview(opened.iteration), f"the gate `{gate.id}`"
    if opened.gate is None:
        if not walk.state.record.pending:
            _put_question(walk, gate, opened, scope, where)
        pending = walk.state.record.pending[0]
        if not walk.steering.yes or pending.default is None:
            raise Suspended
        record_answer(walk.journal, pending, pending.default, "", {}, by_default=True)
    shared = walk.templates.resolve(gate.share, {**scope, "answer": opened.gate}, where)
    walk.journal.write(events.RoundClosed(opened.id, shared=shared))


def _put_question(
    walk: Walk, gate: GateRound, opened: RoundPass, scope: dict[str, Any], where: str
) -> None:
    templates = walk.templates
    choices = [
        _offer(walk, choice, scope, where)
        for choice in gate.choices
        if choice.when is None or templates.evaluate(choice.when, scope, where)
    ]
    names = [choice["name"] for choice in choices]
    default = templates.resolve(gate.default, scope, where)
    if not names or (default and default not in names):
        offered = ", ".join(names) or "nothing"
        message = f"At {where}, the default is `{default}` and the choices offer {offered}."
        raise TemplateError(message, "Correct its `default`, or the choices' `when`.")
    prompt = templates.render(gate.prompt, scope, where)
    offer = (choices, default or None, gate.free_text if gate.free_text in names else None)
    walk.journal.write(
        events.GateOpened(opened.id, "gate", gate.id, opened.iteration, prompt, *offer)
    )


def _offer(walk: Walk, choice: Choice, scope: dict[str, Any], where: str) -> record.Choice:
    def compute(expression: str) -> Any:
        return walk.templates.evaluate(expression, scope, where)

    return {
        "name": choice.name,
        "description": walk.templates.render(choice.description, scope, where),
        "aliases": list(choice.aliases),
        "text": choice.text,
        "fields": {name: with_computed(schema, compute) for name, schema in choice.fields.items()},
        "entries": [entry.id for entry in walk.state.record.ledger if entry.kind in choice.about],
    }

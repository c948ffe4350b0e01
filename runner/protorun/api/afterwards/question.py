"""A question about a debate. It is a run of its own, with its own journal and limits."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from protorun.api.afterwards import recall
from protorun.api.afterwards.debates import debate_of, model_of, spoken_turns, typed
from protorun.api.material.material import Material, Omission
from protorun.api.start import Opening, opening_events
from protorun.api.workspace import Workspace
from protorun.engine.prompt_sizes import room_for
from protorun.engine.seating import EVERY_SEAT, Seating
from protorun.errors import UsageError, suggest
from protorun.journal.afterwards import Question
from protorun.journal.journal import Journal
from protorun.journal.record import Record, Seat
from protorun.language.build import build_protocol
from protorun.language.model import Protocol

# The seats of the protocol `ask`.
_READER, _CHECKER = "reader", "checker"
_TOO_LONG = "The debate is too long for this model, so {} of its {} parts were left out."


def create_question(
    workspace: Workspace,
    run: str,
    text: str,
    name: str | None,
    protocol: Protocol,
    chosen: Mapping[str, str],
) -> Journal:
    debate = debate_of(workspace, run)
    record, text = debate.state.record, typed(workspace, debate, text, "question")
    seat = _who_answers(debate, name)
    if _CHECKER in chosen and _has_secrets(record):
        message = f"Run {record.run} has private material, which a checker would have to read."
        raise UsageError(message, "Ask without a checker.")
    asked = Question("", text, seat.id if seat else None)
    if repeated := _repeated(debate, asked, protocol, chosen):
        return repeated
    # The same for two processes that are given one question at once, so only one of them pays.
    origin = [record.run, record.started, [one.run for one in record.follow_ups], text, asked.seat]
    asked.run = hashlib.sha256(json.dumps(origin).encode()).hexdigest()[:10]
    runtimes = dict(chosen) if EVERY_SEAT in chosen else {**_models(record, seat), **chosen}
    inputs, material = _given(record, seat, text, Seating(protocol, workspace.pool, runtimes))
    opening = Opening(inputs, runtimes, asked.run, check_runtimes=True, material=material)
    started, seated = opening_events(protocol, opening, workspace.pool)
    started.record.asked_of = record.run
    # In this order, a crash leaves at worst a pointer to nothing, which is passed over.
    debate.add(asked)
    try:
        return Journal.create(workspace.store, [started, seated])
    except UsageError as error:
        if error.code != "run_exists":
            raise
        return Journal.load(workspace.store, asked.run)


def _has_secrets(record: Record) -> bool:
    has_private_input = any(record.inputs.get(one) for one in record.private_inputs)
    return has_private_input or any(one.private_to for one in record.attachments)


def _who_answers(debate: Journal, name: str | None) -> Seat | None:
    """None for the whole debate. Where something is private, no model may read all of that."""
    record = debate.state.record
    speakers = {turn.seat: debate.state.seats[turn.seat] for turn in spoken_turns(record)}
    if not speakers:
        message = f"No model has spoken in run {record.run}, so there is nobody to ask."
        raise UsageError(message, code="needs_resume", run=record.run)
    if name is None:
        return speakers[spoken_turns(record)[-1].seat] if _has_secrets(record) else None
    meant = build_protocol(debate.state.snapshot).role_id(name)
    named = [one for one in speakers.values() if one.name.casefold() == name.casefold()]
    if meant not in speakers and len(named) != 1:
        raise UsageError(f"No seat `{name}` spoke in run {record.run}.", suggest(name, speakers))
    return speakers.get(meant) or named[0]


def _repeated(
    debate: Journal, asked: Question, protocol: Protocol, chosen: Mapping[str, str]
) -> Journal | None:
    """The run of the last question, or of an unanswered one, if this is that command again."""
    earlier = debate.state.record.follow_ups
    for last in (one for one in reversed(earlier) if one is earlier[-1] or not one.answer):
        if (last.question, last.seat) == (asked.question, asked.seat):
            journal = Journal.load(debate.store, last.run)
            same_models = chosen.items() <= journal.state.options.runtimes.items()
            if journal.state.record.protocol == protocol.name and (
                same_models or last.status != "completed"
            ):
                return journal
    return None


def _models(record: Record, seat: Seat | None) -> dict[str, str]:
    """The seat's own. For the whole debate, the last to speak, and the last other one."""
    turns = (turn for turn in spoken_turns(record) if seat is None or turn.seat == seat.id)
    first, *others = dict.fromkeys(map(model_of, reversed([*turns])))
    return {_READER: first} | ({_CHECKER: others[0]} if others and seat is None else {})


def _given(
    record: Record, seat: Seat | None, text: str, seating: Seating
) -> tuple[dict[str, Any], Material]:
    known = recall.of_one_seat(record, seat) if seat else recall.of_the_debate(record)
    # An answer to anyone else may hold what this seat never saw.
    heard = (one for one in record.follow_ups if seat is None or one.seat == seat.id)
    earlier = [{"question": one.question, "answer": one.answer} for one in heard if one.answer]
    inputs = {**known.inputs, "question": text, "earlier": earlier}
    inputs["check"] = _CHECKER in seating.choices
    players = [name for name in (_READER, _CHECKER) if name == _READER or inputs["check"]]
    room = room_for(seating, [Seat(name, name, name) for name in players])
    room //= 2 if known.attachments else 1
    kept = recall.last_that_fit(known.passages, room - len(str(inputs).encode()))
    inputs["debate"] = [{"title": title, "text": said} for title, said in kept]
    missing = len(known.passages) - len(kept)
    gap = Omission(record.run, _TOO_LONG.format(missing, len(known.passages)), is_gap=True)
    return inputs, Material(known.attachments, [gap] if missing else [])

"""One seat's turn: prompt, reply, validators, repairs, and what is finally accepted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from protorun.engine import ledger
from protorun.engine.context import Walk
from protorun.engine.prompts.cache_hints import stable_prefixes, stable_schema
from protorun.engine.prompts.views import Sight
from protorun.engine.replies.call import Caller
from protorun.engine.replies.on_fail import Finding, Review, Settlement, settle
from protorun.engine.replies.repair import PluginContext, Question
from protorun.engine.seating import assignment_of
from protorun.errors import CallError
from protorun.journal.journal import notice
from protorun.journal.record import Annotation, Call, RoundPass, Seat
from protorun.language.model import AskRound, Schema
from protorun.language.schemas.subschemas import with_computed
from protorun.language.templates.quoting import Shown
from protorun.plugin.review import Draft, Fault, Findings, Item, Mark
from protorun.plugin.runtime import Message, Request
from protorun.text import paths
from protorun.text.outline import outline


@dataclass(frozen=True)
class Task:
    """A turn to be taken. `scope` is all that its templates are given."""

    id: str
    round: AskRound
    opened: RoundPass
    seat: Seat
    sight: Sight
    scope: Mapping[str, Any]


@dataclass(frozen=True)
class _Candidate:
    call: Call
    settlement: Settlement
    tolerated: list[str]


async def take_turn(walk: Walk, task: Task) -> None:
    """Record the turn, or raise why there is none."""
    schema = output_schema(walk, task)
    caller = Caller(task.opened, task.id, task.seat.id, assignment_of(task.seat))
    question = Question(walk, caller, first_request(walk, task, schema), schema, task.round.repairs)
    # The latest reply that could stand with flags: a soft fault never costs the turn.
    usable: _Candidate | None = None
    replaced: list[Annotation] = []
    told = []
    while question.can_ask_again:
        try:
            call, reading = await question.ask()
        except CallError as error:
            if usable is None:
                raise
            message = f"A repair could not be asked for. {error.message}"
            told.append(notice("flagged", message, task.id, warning=True))
            break
        if reading.faults:
            question.reject(call, reading.faults)
            continue
        reviews = await _review(walk, task, call, reading.value, schema)
        last_resort = settle(reading.value, schema, reviews, can_repair=False)
        if not last_resort.faults:
            usable = _Candidate(call, last_resort, reading.tolerated)
        outcome = last_resort
        if question.can_ask_again and any(review.findings for review in reviews):
            outcome = settle(reading.value, schema, reviews, can_repair=True)
        if not outcome.faults:
            usable = _Candidate(call, outcome, reading.tolerated)
            break
        question.reject(call, outcome.faults)
        replaced += [*outcome.dropped, *outcome.to_replace]
        if outcome.fatal:
            break
    if usable is None:
        raise question.unreadable()
    _add_replaced(usable.settlement, replaced)
    _accept(walk, task, usable, question, told)


def output_schema(walk: Walk, task: Task) -> Schema | None:
    schema, where = task.round.output, f"the output schema of `{task.round.id}`"
    if schema is None or not task.round.computes_output:
        return schema
    return with_computed(schema, lambda text: walk.templates.evaluate(text, task.scope, where))


def prompt_parts(walk: Walk, task: Task) -> tuple[str, str, str]:
    """The system prompt and preamble, which are the same in all a seat's turns, and the prompt."""
    protocol, seat, render = walk.protocol, task.seat, walk.templates.render
    if seat.id not in walk.openings:
        constant = {name: task.scope[name] for name in ("inputs", "seat")}
        system = (
            render(protocol.system, constant, "the protocol's `system`"),
            protocol.roles[seat.role].text if seat.role else "",
            render(protocol.seats[seat.group].system, constant, f"`system` of `{seat.group}`"),
        )
        preamble = render(protocol.preamble, constant, "the protocol's `preamble`")
        walk.openings[seat.id] = "\n\n".join(filter(None, system)), preamble
    prompt = render(task.round.prompt, task.scope, f"the prompt of `{task.round.id}`")
    return *walk.openings[seat.id], prompt


def first_request(walk: Walk, task: Task, schema: Schema | None) -> Request:
    system, preamble, prompt = prompt_parts(walk, task)
    text = "\n\n".join(filter(None, (preamble, prompt)))
    guide = None if schema is None else ledger.narrowed(schema, task.round, task.sight.views)
    return Request(
        None,
        system,
        [Message("user", text)],
        guide,
        id=task.id,
        stable_prefixes=stable_prefixes(walk, task, text, len(preamble)),
        stable_schema=None if schema is None else stable_schema(walk, task, schema),
    )


def _findings_as_data(output: Any, findings: Findings) -> list[dict[str, Any]]:
    found = []
    for one in findings or ():
        if not isinstance(one, Fault | Mark):
            raise TypeError(f"a validator gives Faults and Marks, not {type(one).__name__}")
        kind = "mark" if isinstance(one, Mark) else "advice" if one.advisory else "fault"
        path = paths.steps_of(one.path, output) if isinstance(one.path, str) else one.path
        found.append(asdict(Finding(kind, path, one.status, one.message, one.data)))
    return found


async def _review(
    walk: Walk, task: Task, call: Call, output: Any, schema: Schema | None
) -> list[Review]:
    reviews: list[Review] = []
    for index, check in enumerate(task.round.checks):
        key = f"{call.id}/check/{index}"
        if key not in walk.state.decisions:
            own = paths.copied(output)
            # What an earlier validator dropped must not count against the items that stay.
            gone = settle(output, schema, reviews, can_repair=True).removed
            items = [
                Item(path, value)
                for path, value in paths.select(own, check.at)
                if not gone or paths.after_removal(path, gone) is not None
            ]
            draft = Draft(
                items,
                own,
                task.scope["inputs"],
                views=task.sight.views,
                seat=task.seat.id,
                round=task.round.id,
                iteration=task.opened.iteration,
            )
            context = PluginContext(walk, check.use, task.opened, task.id, task.seat)
            validate = walk.plugins[task.round.id, index].validate
            value = await context.run(validate, draft, partial(_findings_as_data, output))
            walk.journal.write("decided", key=key, value=value)
        findings = [Finding(**{**f, "path": tuple(f["path"])}) for f in walk.state.decisions[key]]
        reviews.append(Review(check.use, check.on_fail, findings))
    for accounting in task.round.accounts:
        findings = ledger.accounting_faults(accounting, output, task.sight.views)
        reviews.append(Review("ledger", accounting.on_fail, findings))
    return reviews


def _add_replaced(final: Settlement, replaced: list[Annotation]) -> None:
    """An item that was sent back and never returned was dropped just the same."""
    for note in replaced:
        siblings = ".".join(step for step in note.path.split(".") if not step.isdigit())
        present = [value for _, value in paths.select(final.output, siblings)]
        if note.data not in [*present, *(dropped.data for dropped in final.dropped)]:
            final.dropped.append(note)


def _accept(
    walk: Walk, task: Task, chosen: _Candidate, question: Question, told: list[dict[str, Any]]
) -> None:
    settlement, notices = chosen.settlement, []
    if question.attempts > 1:
        times = "once" if question.attempts == 2 else f"{question.attempts - 1} times"
        message = f"Sent back {times}. {' '.join(question.faults[:3])}"
        notices.append(notice("repaired", message, task.id))
    if chosen.tolerated:
        notices.append(notice("tolerated", f"Read despite {', '.join(chosen.tolerated)}.", task.id))
    for note in settlement.dropped:
        item = "; ".join(line.strip() for line in outline(note.data).split("\n"))
        notices.append(notice("dropped", f"{note.validator}: {note.message} ({item})", task.id))
    for note in settlement.annotations:
        if note.kind == "flag":
            message = f"{note.validator}{f' at {note.path}' if note.path else ''}: {note.message}"
            notices.append(notice("flagged", message, task.id, warning=True))
    record_turn(
        walk,
        task,
        runtime=chosen.call.runtime,
        model=chosen.call.model,
        output=settlement.output,
        annotations=[note.to_dict() for note in settlement.annotations],
        dropped=[note.to_dict() for note in settlement.dropped],
        repairs=question.attempts - 1,
        notices=[*notices, *told],
    )


def record_turn(walk: Walk, task: Task, **content: Any) -> None:
    item = task.scope.get("item")
    walk.journal.write(
        "turn.accepted",
        within=task.opened.id,
        id=task.id,
        round=task.round.id,
        iteration=task.opened.iteration,
        seat=task.seat.id,
        item=item.get("id", item) if isinstance(item, Shown) else item,
        aliases=task.sight.aliases,
        **content,
    )

"""What a question's model is told of the debate: all of it, or just what one seat has read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from protorun.api.afterwards.debates import spoken_turns
from protorun.engine.prompts.attachments import visible_to, without_files
from protorun.journal.attachment import Attachment
from protorun.journal.record import Record, RoundPass, Seat
from protorun.language.templates.quoting import quote
from protorun.report.gist import gist
from protorun.text.outline import outline

_QUOTED = re.compile(r"<quoted[^<>]*>\n.*?\n</quoted>", re.DOTALL)
_REPEATED = "(a passage that is given elsewhere)"

# A title, and a text.
Passage = tuple[str, str]


@dataclass(frozen=True)
class Recall:
    # For the protocol that answers, apart from the passages.
    inputs: dict[str, Any]
    # Oldest first.
    passages: list[Passage]
    attachments: list[Attachment]


def of_the_debate(record: Record) -> Recall:
    """Only for a run in which nothing is private."""
    others = {name: value for name, value in record.inputs.items() if name != "brief" and value}
    passages = [("The other inputs", outline(others))] if others else []
    posted = 0
    for done in record.rounds:
        passages += _notes(record, posted, done.notes_seen)
        passages += _said_in(record, done)
        posted = max(posted, done.notes_seen)
    passages += _notes(record, posted, len(record.notes))
    if record.ledger:
        lines = (f"{one.id} ({one.kind}, {one.status}): {one.text}" for one in record.ledger)
        passages.append(("The points that were raised, by id", "\n".join(lines)))
    passages += (("The user then decided", one.text) for one in record.decisions[-1:])
    inputs = {
        "brief": outline(record.inputs.get("brief", "")),
        "answer": gist(record).answer,
        "tools": sorted({name for turn in record.turns for name in turn.tools or ()}),
    }
    return Recall(inputs, passages, record.attachments)


def of_one_seat(record: Record, seat: Seat) -> Recall:
    """Made of the seat's own prompts and replies, so it cannot hold what the seat never saw."""
    first_calls = {call.turn: call for call in reversed(record.calls) if call.purpose == "turn"}
    turns = [t for t in spoken_turns(record) if t.seat == seat.id and t.id in first_calls]
    sent = [first_calls[turn.id].messages[0]["content"] for turn in turns]
    prompts = [*map(without_files, sent)]
    brief = outline(record.inputs.get("brief", ""))
    brief = brief if any(brief.strip() in prompt for prompt in prompts) else ""
    seen = {quote(brief)}

    def once(found: re.Match[str]) -> str:
        is_repeated = found[0] in seen
        seen.add(found[0])
        return _REPEATED if is_repeated else found[0]

    # From the last, since the first may have to be left out.
    passages = []
    for turn, prompt in reversed([*zip(turns, prompts, strict=True)]):
        passages.append((f"Your reply in {turn.id}", outline(turn.output)))
        passages.append((f"Your prompt in {turn.id}", _QUOTED.sub(once, prompt)))
    inputs = {
        "brief": brief,
        "persona": first_calls[turns[-1].id].system if turns else "",
        "as_seat": seat.name,
        "tools": sorted({name for turn in turns for name in turn.tools or ()}),
    }
    files = visible_to(record.attachments, seat) if prompts != sent else []
    return Recall(inputs, passages[::-1], [replace(one, private_to=[]) for one in files])


def last_that_fit(passages: list[Passage], room: int) -> list[Passage]:
    """`room` is in bytes. One that is too long does not keep out those before it."""
    kept = []
    for passage in reversed(passages):
        if (size := len("".join(passage).encode())) <= room:
            kept.append(passage)
            room -= size
    return kept[::-1]


def _notes(record: Record, start: int, end: int) -> Iterator[Passage]:
    return ((f"A note by {note.author}", note.text) for note in record.notes[start:end])


def _said_in(record: Record, done: RoundPass) -> Iterator[Passage]:
    names = {seat.id: seat.name for seat in record.seats}
    for turn in done.turns:
        yield f"{names.get(turn.seat, turn.seat)}, in {done.id}", outline(turn.output)
    if done.verdict:
        yield f"The count in {done.id}", outline(done.verdict.result)
    if (gate := done.gate) and not gate.by_default:
        given = {name: gate[name] for name in ("choice", "text", "fields", "entries") if gate[name]}
        yield f"The user's answer at {done.id}", outline(given)

"""What a run comes to, whatever its protocol, and whether or not that declares outputs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from protorun.ids import WITHIN
from protorun.journal.record import LedgerEntry, Record, RoundPass
from protorun.report.wording import wording
from protorun.text.escape import cut_short
from protorun.text.outline import outline
from protorun.text.paths import select, texts_in
from protorun.text.prose import title_of
from protorun.text.words import terms

# The fields of a reply in which a seat says where it stands, and what it could not check.
STANCES = ("recommendation", "conclusions", "in_short", "summary", "answer", "response")
_UNVERIFIED = ("verifications", "unvalidated_assumptions")
_QUESTION = "question"
# A brief of one line is its own title.
_LONGEST_TITLE = 100
_LONGEST_POINT = 300


@dataclass(frozen=True)
class Gist:
    """Its texts are as the user or a model wrote them, and may be Markdown."""

    # Neither comes from a private input.
    title: str
    brief: str
    answer: str
    disagreements: str
    # For a revision, what became of the earlier run's points.
    changes: str
    # Where the seats last stood, each with the names of those who stood there.
    stances: dict[str, list[str]]
    to_verify: list[str]
    # The unsettled ledger entries that seats raised, apart from questions and the user's own words.
    points: list[LedgerEntry]


def gist(record: Record) -> Gist:
    public, rounds = public_inputs(record), [*_own_rounds(record)]
    standing = [entry for entry in record.ledger if entry.seat and not entry.settled]
    earlier = (record.revises or {}).get("earlier_brief", "")
    given = _wording("\n".join([*texts_in(record.inputs), earlier]))
    points = [e for e in standing if e.kind != _QUESTION and _wording(e.text) not in given]
    if (disagreements := record.outputs.get("disagreements")) is None:
        disagreements = "\n".join(f"- **{one.id}** {_line(one.text)}" for one in points)
        disagreements = disagreements or _split_vote(record, rounds)
    replies = (turn.output for done in rounds for turn in done.turns)
    unverified = [text for reply in replies for text in _texts_at(reply, _UNVERIFIED)]
    unverified += (entry.text for entry in standing if entry.kind == _QUESTION)
    texts = (value for value in (public.get("brief"), *public.values()) if isinstance(value, str))
    brief = next(filter(str.strip, texts), "")
    return Gist(
        title=cut_short(title_of(brief), _LONGEST_TITLE) or record.title,
        brief=brief,
        answer=outline(
            record.outputs.get("answer") or _results(record) or _last_words(record, rounds)
        ),
        disagreements="\n\n".join(
            filter(None, [outline(disagreements), *_left_over(record, given)])
        ),
        changes=changes_in(record),
        stances=_stances(record, rounds),
        to_verify=[*dict.fromkeys(unverified)],
        points=points,
    )


def public_inputs(record: Record) -> dict[str, Any]:
    return {k: value for k, value in record.inputs.items() if k not in record.private_inputs}


def _wording(text: str) -> str:
    """One text is within another's if it has the same words in a row, however they are set."""
    return f" {' '.join(terms(text))} "


def revision_outputs(record: Record) -> dict[str, Any]:
    """What the comparison with the earlier run gave, if this is a revision and it got so far."""
    compared = (run for run in record.steps if run.round == (record.revises or {}).get("round"))
    return next((run.outputs for run in compared), {})


def older_points(record: Record) -> Iterator[dict[str, Any]]:
    """For a revision, the earlier points that still stand and that its own debate missed."""
    earlier, standing = record.revises or {}, revision_outputs(record).get("standing")
    for one in earlier.get("entries", ()):
        if not one["settled"] and (standing is None or one["id"] in str(standing).split()):
            origin = "" if ":" in one["id"] else f"{earlier['run']}:"
            yield {**one, "id": origin + one["id"], "linked": [origin + o for o in one["linked"]]}


def _left_over(record: Record, given: str) -> Iterator[str]:
    """What a revision's comparison holds against it, whatever its own debate found."""
    if record.status != "completed":
        return
    listed: dict[str, str] = {}
    for one in older_points(record):
        is_a_point = one["kind"] != _QUESTION and _wording(one["text"]) not in given
        if is_a_point and listed.keys().isdisjoint(one["linked"]):
            listed[one["id"]] = f"- **{one['id']}** {cut_short(_line(one['text']), _LONGEST_POINT)}"
    if listed:
        yield f"**{wording(record.language, 'report')['left_over']}**"
        yield "\n".join(listed.values())
    yield outline(revision_outputs(record).get("loosened") or "")


def _split_vote(record: Record, rounds: list[RoundPass]) -> str:
    """The last vote's choices and their backers, unless they all chose one."""
    counts = (done.verdict.result for done in reversed(rounds) if done.verdict)
    tally = next((count["tally"] for count in counts if "tally" in count), None)
    names = {seat.id: seat.name for seat in record.seats}
    lines = []
    for row in tally if isinstance(tally, list) else ():
        if isinstance(row, dict) and (backers := [*texts_in(row.get("seats"))]):
            choice = _line(outline(row.get("choice")))
            who = ", ".join(names.get(seat, seat) for seat in backers)
            lines.append(f"- {names.get(choice, choice)} ({who})")
    heading = wording(record.language, "report")["split_vote"]
    return "\n".join([heading, "", *lines]) if len(lines) > 1 else ""


def changes_in(record: Record) -> str:
    return outline(revision_outputs(record).get("answer") or "")


def _own_rounds(record: Record) -> Iterator[RoundPass]:
    """The comparison that ends a revision is no part of its debate."""
    compared = (record.revises or {}).get("round")
    return (done for done in record.rounds if done.round.partition(WITHIN)[0] != compared)


def _line(text: str) -> str:
    return " ".join(text.split())


def _texts_at(reply: Any, fields: Iterable[str]) -> Iterator[str]:
    return (text for name in fields for _, value in select(reply, name) for text in texts_in(value))


def _stance(reply: Any) -> str:
    if not isinstance(reply, dict):
        return outline(reply)
    return next((outline(reply[name]) for name in STANCES if reply.get(name)), "")


def _results(record: Record) -> dict[str, Any]:
    return {k: value for k, value in record.outputs.items() if value and k != "disagreements"}


def _last_words(record: Record, rounds: list[RoundPass]) -> str:
    """The last winner of a vote, and the last round that may hold the conclusion.

    With a report template, the last round may be an aside, so one with stances is looked for.
    """
    names, winners = {seat.id: seat.name for seat in record.seats}, []
    for done in reversed(rounds):
        if done.verdict and done.verdict.result.get("winner") is not None:
            winners.append(f"**{_line(outline(done.verdict.result['winner']))}**")
        said = {turn.seat: text for turn in done.turns if (text := _stance(turn.output))}
        if not (said or record.has_template or winners):
            said = {turn.seat: outline(turn.output) for turn in done.turns}
        if said:
            signed = (f"**{names[seat]}**\n\n{text}" for seat, text in said.items())
            return "\n\n".join([*winners[:1], *(signed if len(said) > 1 else said.values())])
    last = next((done.turns for done in reversed(rounds) if done.turns), [])
    return "\n\n".join(winners[:1] or (outline(turn.output) for turn in last))


def _stances(record: Record, rounds: list[RoundPass]) -> dict[str, list[str]]:
    spoken = [done.turns for done in rounds if done.turns]
    if len(spoken) > 1 and len(spoken[-1]) == 1 and len(record.seats) > 1:
        spoken.pop()  # Whoever sums up takes no side.
    latest = {t.seat: text for turns in spoken for t in turns if (text := _stance(t.output))}
    stances: dict[str, list[str]] = {}
    for seat in (seat for seat in record.seats if seat.id in latest):
        stances.setdefault(latest[seat.id].strip().partition("\n\n")[0], []).append(seat.name)
    return stances

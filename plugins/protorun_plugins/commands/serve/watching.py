"""A run as it goes. The page asks twice a second, and is made anew only when its version changes.

It asks, where a stream would hold a connection, since a browser gives one server only six.
"""

import hashlib
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from protorun import Call, Debate, Lane, Pending, Record, RoundPass, outline, printable
from protorun_plugins.commands.serve.site import Site
from protorun_plugins.commands.serve.words import words_for

_MOST_CHARACTERS_SHOWN = 20_000


@dataclass(frozen=True)
class Errand:
    """A prompt that the person is to carry to a chat."""

    pending: Pending
    # The same turn's last reply, which had faults or asked for a tool.
    earlier: Call | None
    # What the prompt adds after that reply: all that the same chat needs.
    sequel: str


def errand(record: Record, pending: Pending) -> Errand:
    turn, _, attempt = pending.id.rpartition("/")
    before = f"{turn}/{int(attempt) - 1}"
    earlier = next((call for call in reversed(record.calls) if call.id == before), None)
    _, found, sequel = pending.prompt.rpartition(f"You replied:\n\n{earlier and earlier.text}")
    return Errand(pending, earlier, sequel.strip() if found else "")


def open_pass(record: Record) -> RoundPass | None:
    """The pass in which seats are speaking."""
    last = record.rounds[-1] if record.rounds else None
    return last if last and last.status == "open" and last.kind == "ask" else None


def version_of(site: Site, debate: Debate) -> str:
    record, background = debate.record, site.background
    facts = (
        [record.started, record.status, len(record.rounds), len(record.turns)],
        [len(record.failures), len(record.notes), len(record.decisions)],
        # With these, a run that stops, goes on and stops again is not as it was.
        [len(record.calls), record.updated] if record.status != "running" else [],
        [one.id for one in record.pending],
        [one.status for one in record.follow_ups],
        [debate.id in background.advancing, debate.id in background.faults],
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _lane(lane: Lane, current: RoundPass, words: dict[str, str]) -> dict[str, str]:
    own = (turn for turn in reversed(current.turns) if turn.seat == lane.seat)
    state, text = "failed" if lane.failed else "waiting", ""
    if writing := [one for one in lane.flights.values() if one.purpose in ("turn", "repair")]:
        flight = writing[0]
        state = flight.purpose if flight.reply else "retrying" if flight.retries else "asked"
        text = flight.preparing or flight.text
    elif lane.flights:
        return {"state": words["lane_checking"]}
    elif turn := next(own, None):
        state, text = "done", outline(turn.output)
    return {"state": words[f"lane_{state}"], "text": printable(text[-_MOST_CHARACTERS_SHOWN:])}


async def now(site: Site, request: Request) -> Response:
    debate = site.watched(site.run_of(request))
    own, record, lanes = site.background.advancing.get(debate.id), debate.record, {}
    if record.asked_of and record.status == "completed":
        return site.go_to(record.asked_of, "follow_ups")
    if record.status != "completed":
        live, words = own.live if own else await debate.live_state(), words_for(request)
        if current := live.current:
            lanes = {seat: _lane(one, current, words) for seat, one in live.lanes.items() if seat}
    is_busy = record.status in ("running", "queued")
    return JSONResponse({"version": version_of(site, debate), "busy": is_busy, "lanes": lanes})

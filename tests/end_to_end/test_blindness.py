"""Every prompt holds exactly the markers that docs/language.md says its views select.

The oracle works from the protocol's text and the seats' fates. It reads nothing of the run.
"""

import re
from dataclasses import dataclass
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from protorun import InvalidFileError
from support.generated import FIELDS, MEMBERS, SEATS, Players, origins_in, play, protocols

A_SEAT = rf"\b({'|'.join(MEMBERS)})\b"


@dataclass(frozen=True)
class Pass:
    id: str
    round: dict
    loop: dict | None
    iteration: int

    @property
    def seats(self):
        return [seat for name in self.round.get("ask", ()) for seat in MEMBERS[name]]


def passes_of(protocol):
    for step in protocol["rounds"]:
        if "repeat" not in step:
            yield Pass(step["id"], step, None, 1)
            continue
        for n in range(1, step["repeat"]["max"] + 1):
            yield from (Pass(f"{inner['id']}:{n}", inner, step, n) for inner in step["rounds"])


def in_range(view, reader, source, closed):
    wanted = view.get("iterations", "all")
    if wanted == "all":
        return True
    if wanted == "latest":
        return [source] == [done for done in closed if done.round["id"] in view["from"]][-1:]
    if reader.loop:  # What came before a loop counts as its iteration 0.
        ago = reader.iteration - (source.iteration if source.loop is reader.loop else 0)
    else:  # After a loop, `current` is its last iteration.
        ago = source.loop["repeat"]["max"] - source.iteration
    return {"current": ago == 0, "previous": ago == 1, "older": ago > 1}[wanted]


def authors(view, reader, seat):
    ring, at = reader.seats, reader.seats.index(seat)
    meaning = {
        **MEMBERS,
        "all": SEATS,
        "self": [seat],
        "others": set(SEATS) - {seat},
        "predecessor": {ring[at - 1]} - {seat},
        "neighbours": {ring[at - 1], ring[(at + 1) % len(ring)]} - {seat},
    }
    return {author for name in view.get("by", ["all"]) for author in meaning[name]}


def selected(view, reader, seat, closed, players):
    """The origins of the markers in one view."""
    if view["from"] == ["notes"]:
        return {("note",)}
    if view["from"] == ["ledger"]:
        sources = [done for done in closed if "ledger" in done.round]
        fields = view.get("kind", ["points", "right"])
    else:
        hears_own_round = reader.round["order"] == "in-turn"
        sources = [p for p in closed + [reader] * hears_own_round if p.round["id"] in view["from"]]
        fields = view.get("fields", FIELDS)
    sources = [source for source in sources if in_range(view, reader, source, closed)]
    last, found = slice(-view.get("last", 0), None), set()
    for source in sources[last]:
        if "gate" in source.round:
            found |= {("answer", source.id), ("shared", source.round["id"])}
        elif "judge" in source.round:
            found.add(("verdict",))
    earlier_speakers = reader.seats[: reader.seats.index(seat)]
    for author in authors(view, reader, seat):
        spoke = [
            source
            for source in sources
            if author in (earlier_speakers if source is reader else source.seats)
            and players.fate(source.id, author) not in ("down", "unreadable")
        ]
        found |= {("said", source.id, author, field) for source in spoke[last] for field in fields}
    return found


@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(protocol=protocols(), players=st.builds(Players, st.integers(0, 999)))
def test_a_prompt_holds_what_its_views_select_and_nothing_else(stage, protocol, players):
    stage.requests.clear()
    play(players.start(stage, protocol, uuid4().hex))
    passes = list(passes_of(protocol))
    asked = set()
    for request in stage.requests:
        at = [done.id for done in passes].index(request.id.split(".")[0])
        reader, seat, group = passes[at], request.seat, request.seat.split("-")[0]
        asked.add((reader.id, seat))
        views = reader.round.get("sees", {}).values()
        expected = {("system", group), ("prompt", reader.round["id"])}
        if group in protocol["inputs"]["secret"]["private_to"]:
            expected.add(("secret",))
        # Each view is judged alone, so that a wide one cannot cover for a narrow one.
        parts = re.split("BEGIN|END", f"{request.as_text()} {request.schema}")
        for view, text in zip(views, parts[1::2], strict=True):
            assert origins_in(text) == selected(view, reader, seat, passes[:at], players), view
            assert not (view.get("anonymous") and re.search(A_SEAT, text)), view
        found = origins_in(" ".join(parts[::2]))
        if request.purpose == "repair":  # Its own reply, and what was wrong with it.
            own = {("said", reader.id, seat, field) for field in FIELDS}
            found -= {*own, ("rejected", reader.id, seat), ("finding", seat)}
        assert found == expected, request.id
    assert asked == {(done.id, seat) for done in passes for seat in done.seats}


def test_a_private_input_cannot_reach_a_repair_prompt_through_a_validators_settings(stage):
    protocol = """
        inputs: {secret: {type: integer, default: 7, private_to: [a]}}
        seats: {a: {}, b: {}}
        rounds:
          - {id: r, ask: [%s], prompt: Speak., validate: [{use: words, max: "{{ %s }}"}]}
    """
    stage.respond = lambda request: "word " * 20
    with pytest.raises(InvalidFileError, match="`b` cannot read it"):
        stage.run(protocol % ("a, b", "inputs.secret"))
    stage.run(protocol % ("a, b", "inputs.secret | default(5)"))
    assert not any("7" in request.as_text() for request in stage.requests)
    stage.run(protocol % ("a", "inputs.secret"))
    assert "7" in stage.requests[-1].as_text()

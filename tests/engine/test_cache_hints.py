"""What a request says will recur, for prompt caches."""

import asyncio

import pytest

from protorun import CallError, Reply

LOOP = """
seats: {a: {}, b: {}}
preamble: The brief.
rounds:
  - id: loop
    repeat: {max: 5}
    rounds:
      - id: speak
        ask: [a, b]
        quorum: 1
        sees:
          said: {from: speak}
        prompt: |
          The rules.
          {% for turn in said %}
          - {{ turn.id }}
          {% endfor %}

          This is pass {{ iteration }}.
        output:
          type: object
          required: [to, tone]
          properties:
            to: {enum: "{{ said | map(attribute='id') | list or ['nobody'] }}"}
            tone: {enum: "{{ [seat.id, 'said'] }}"}
      - id: go_on
        prompt: Go on?
        gate: {choices: [go], default: go}
"""
ONCE = """
seats: {a: {}, b: {}, c: {}}
preamble: The brief.
rounds:
  - {id: one, ask: [a, b, c], prompt: Begin., output: &list {type: array}}
  - {id: two, ask: a, prompt: Again., output: *list}
  - {id: three, ask: b, prompt: Otherwise., output: {type: object}}
"""


def sent(stage, call_id):
    return next(request for request in stage.requests if request.id == call_id)


def pieces(request):
    text, ends = request.messages[0].content, request.stable_prefixes
    return [text[start:end] for start, end in zip((0, *ends), ends, strict=False)]


def test_a_loop_adds_what_has_repeated_and_keeps_the_earlier_ends(stage):
    stage.run(LOOP, yes=True)
    growing = ["The brief.", "\n\nThe rules."]
    growing += [f"\n- speak:{n}.a\n- speak:{n}.b" for n in (1, 2, 3)]
    for number in range(1, 6):
        assert pieces(sent(stage, f"speak:{number}.a/1")) == growing[:number]


def test_an_end_that_no_longer_repeats_is_given_up(stage):
    stage.run(LOOP.replace("turn in said %", "turn in said if iteration != 4 %"), yes=True)
    assert len(pieces(sent(stage, "speak:3.a/1"))) == 3
    assert pieces(sent(stage, "speak:4.a/1")) == ["The brief.", "\n\nThe rules."]


def test_a_resumed_run_divides_its_prompts_in_the_same_places(stage):
    stage.script({"speak:2.a": CallError("It is down.")})
    stage.run(LOOP, yes=True)
    unbroken = {request.id: request.stable_prefixes for request in stage.requests}
    stage.requests.clear()
    debate = stage.start(LOOP)
    asyncio.run(debate.advance())
    for _ in range(4):
        stage.load(debate.id).answer("go")
        stage.advance(debate.id)
    assert {request.id: request.stable_prefixes for request in stage.requests} == unbroken


def test_only_an_enum_that_follows_the_loop_is_loosened_and_it_is_still_checked(stage):
    stage.script({"speak:2.a/1": {"to": "nobody", "tone": "a"}})
    record = stage.run(LOOP, yes=True)
    for request in (one for one in stage.requests if one.seat == "a"):
        fields = request.stable_schema["properties"]
        assert fields == {"to": {"type": "string"}, "tone": {"enum": ["a", "said"]}}
    second = sent(stage, "speak:2.a/1")
    assert second.schema["properties"]["to"] == {"enum": ["speak:1.a", "speak:1.b"]}
    assert '"to": "speak:1.a" | "speak:1.b"' in second.as_text()
    assert [turn.id for turn in record.turns if turn.repairs] == ["speak:2.a"]


@pytest.mark.parametrize("faulty", ["No JSON.", Reply("{", finish="truncated")])
def test_a_repair_starts_as_the_first_attempt_did(stage, faulty):
    stage.script({"speak:3.a/1": faulty})
    stage.run(LOOP, yes=True)
    first, repair = (sent(stage, f"speak:3.a/{n}") for n in (1, 2))
    assert repair.as_text().startswith(first.as_text())
    assert pieces(repair) == pieces(first) and len(pieces(first)) == 3
    assert repair.stable_schema == first.stable_schema


def test_outside_a_loop_only_what_the_seat_sends_again_is_offered(stage):
    stage.run(ONCE)
    a, b, c = (sent(stage, f"one.{seat}/1") for seat in "abc")
    assert (pieces(a), a.stable_schema) == (["The brief."], {"type": "array"})
    assert (pieces(b), b.stable_schema) == (["The brief."], None)
    assert (pieces(c), c.stable_schema) == ([], None)


def test_a_schema_that_changes_in_more_than_its_enums_is_not_offered(stage):
    bounded = LOOP.replace("tone: {enum:", 'tone: {maxLength: "{{ iteration + 8 }}", enum:')
    assert stage.run(bounded, yes=True).status == "completed"
    assert [request.stable_schema for request in stage.requests] == [None] * 10


def test_the_two_orders_of_one_round_share_a_prefix_and_a_schema(stage):
    last = "  - {id: four, ask: d, prompt: Judge., output: *list, both_orders: true, sees: {x: {from: one}}}\n"
    stage.run(ONCE.replace("c: {}}", "c: {}, d: {}}") + last)
    first = sent(stage, "four.d.1/1")
    assert (pieces(first), first.stable_schema) == (["The brief."], {"type": "array"})

import re

import pytest

from protorun import CallError, InvalidFileError

PANEL = """
seats: {a: {}, b: {}, j: {}}
rounds:
  - {id: say, ask: [a, b], prompt: Speak.}
  - id: weigh
    ask: j
    both_orders: true
    quorum: 0
    sees: {sides: {from: say, anonymous: [Side]}}
    prompt: "{{ sides }}"
    output: {type: object, properties: {choice: {enum: [Side 1, Side 2]}}}
  - {id: outcome, judge: {use: both-orders, from: weigh, field: choice}}
"""


def label_of(request, text):
    return re.search(rf'by="([^"]+)"[^>]*>\n{text}', request.as_text())[1]


def test_a_judge_who_follows_the_argument_names_a_seat(stage):
    stage.respond = lambda r: {"choice": label_of(r, "I am b")} if r.schema else f"I am {r.seat}"
    record = stage.run(PANEL)
    assert record.verdicts[0].result["winner"] == "b"
    assert not record.warnings


def test_a_judge_who_follows_the_order_is_reported(stage):
    stage.script({"j": {"choice": "Side 1"}})
    record = stage.run(PANEL)
    assert record.verdicts[0].result["winner"] is None
    assert "The verdict changed with the order of reading" in record.report()


def test_an_unreadable_reading_is_never_a_pass(stage):
    stage.script({"weigh.j.1": {"choice": "Side 1"}, "weigh.j.2": "Both have merit."})
    result = stage.run(PANEL).verdicts[0].result
    assert (result["outcome"], result["answered"], result["asked"]) == ("incomplete", 1, 2)


def test_an_anonymous_turn_is_one_item_under_every_readers_label(stage):
    marks = {"solver-1": 3, "solver-2": 9, "solver-3": 5}

    def respond(request):
        return {"mark": marks[re.search(r"I am (\S+)", request.as_text())[1]]}

    stage.respond = lambda r: respond(r) if r.schema else f"I am {r.seat}"
    record = stage.run("""
        seats: {solver: {replicas: 3}}
        rounds:
          - {id: say, ask: solver, prompt: Speak.}
          - id: mark
            ask: solver
            sees: {theirs: {from: say, by: others, anonymous: true}}
            for_each: theirs
            prompt: "{{ item }}"
            output: {type: object, properties: {mark: {type: integer}}}
          - {id: outcome, judge: {use: median, from: mark, field: mark}}
    """)
    result = record.verdicts[0].result
    assert {one["item"]: one["median"] for one in result["items"]} == {
        f"say.{seat}": mark for seat, mark in marks.items()
    }
    assert (result["winner"], result["unanimous"]) == ("say.solver-2", True)


def test_the_first_vote_remembers_who_was_absent_then(stage):
    stage.script({"first.b": CallError("down"), "a": "Yes.", "b": "yes"})
    record = stage.run("""
        seats: {a: {}, b: {}}
        rounds:
          - {id: first, ask: [a, b], quorum: 1, prompt: Vote.}
          - {id: second, ask: [a, b], prompt: Vote again.}
          - {id: outcome, judge: {use: majority, from: [first, second]}}
    """)
    result = record.verdicts[0].result
    assert (result["unanimous"], result["winner"]) == (True, "Yes.")
    assert [result["first"][key] for key in ("answered", "asked", "unanimous")] == [1, 2, False]


def test_an_anonymous_view_of_a_verdict_names_no_voter(stage):
    stage.script({"say.alice": "tea", "say.bob": "coffee"})
    stage.run("""
        seats: {alice: {}, bob: {}, reader: {}}
        rounds:
          - {id: say, ask: [alice, bob], prompt: Vote.}
          - {id: vote, judge: {use: majority, from: say, options: [tea]}}
          - {id: open, ask: reader, sees: {vote: {from: vote}}, prompt: "{{ vote }}"}
          - {id: secret, ask: reader, sees: {vote: {from: vote, anonymous: true}}, prompt: "{{ vote }}"}
    """)
    for name in ("alice", "bob"):
        assert name in stage.prompt("open.reader")
        assert name not in stage.prompt("secret.reader")
    assert "winner: tea" in stage.prompt("secret.reader")


@pytest.mark.parametrize(
    ("right", "wrong", "hint"),
    [
        ("field: choice", "field: choise", "choice"),
        ("outcome.consistent", "outcome.consistant", "consistent"),
    ],
)
def test_a_misspelt_field_or_result_key_costs_no_call(stage, right, wrong, hint):
    with pytest.raises(InvalidFileError) as caught:
        stage.run((PANEL + 'report: "{{ verdicts.outcome.consistent }}"').replace(right, wrong))
    assert any(f"`{hint}`" in problem.hint for problem in caught.value.problems)
    assert not stage.requests

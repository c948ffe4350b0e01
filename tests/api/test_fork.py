"""What a fork reuses, and what it refuses."""

import pytest

from protorun import Budget, UsageError
from support.dual_llm import BRIEF, playing

DEBATE = """
inputs:
  brief: {type: string, default: Move}
  rounds: {type: integer, default: 2}
  source: {type: string, default: said}
seats: {a: {system: You are A.}, b: {}}
rounds:
  - id: opening
    ask: [a, b]
    prompt: "Open on {{ inputs.brief }}."
    output: {type: object, required: [answer], properties: {answer: {enum: [yes, no]}, quote: {type: string}}}
    validate: [{use: words, max: 50}, {use: quotes, at: quote, in: source, on_fail: flag}]
  - {id: vote, judge: {use: majority, from: opening, field: answer}}
  - {id: steer, gate: {choices: [go, turn], default: go, share: {mood: calm}}, prompt: Go on?}
  - id: debate
    repeat: {max: "{{ inputs.rounds }}"}
    rounds:
      - id: reply
        ask: [a, b]
        order: in-turn
        sees:
          said: {from: [opening, reply], anonymous: true}
          steering: {from: steer}
          posted: {from: notes}
        prompt: "Reply to {{ said }} {{ steering }} {{ posted }}"
  - {id: closing, ask: a, prompt: Close.}
"""
TRIO = "dhh,steve-jobs,linus-torvalds"


@pytest.fixture
def parent(stage):
    return stage.run(DEBATE, yes=True, run_id="parent")


def fork(stage, start, run="parent", **changes):
    stage.requests.clear()
    return stage.runner().fork(run, start, **changes)


def edited(stage, old, new):
    assert old in DEBATE
    return stage.write(DEBATE.replace(old, new), "edited.yaml")


def asked(stage):
    return [request.id.split("/")[0] for request in stage.requests]


def test_from_any_round_a_fork_asks_only_the_rest_and_asks_it_the_same(stage, parent):
    prompts = {request.id: request.as_text() for request in stage.requests}
    turns = [turn.id for turn in parent.turns]
    for start, reused in {"opening": 0, "vote": 2, "steer": 2, "debate": 2, "reply": 2, "reply:2": 4, "closing": 6}.items():  # fmt: skip
        record = stage.advance(fork(stage, start).id, yes=True)
        assert asked(stage) == turns[reused:]
        assert all(request.as_text() == prompts[request.id] for request in stage.requests)
        assert (record.seed, record.turns, record.verdicts) == (
            parent.seed,
            parent.turns,
            parent.verdicts,
        )


def test_the_record_says_where_it_came_from_and_counts_only_its_own_calls(stage, parent):
    before = stage.load("parent").record.to_dict()
    record = stage.advance(fork(stage, "reply:2").id, budget=Budget(max_calls=3))
    assert (record.status, record.forked_from) == (
        "completed",
        {"run": "parent", "round": "reply:2"},
    )
    assert [call.reused for call in record.calls] == [True] * 4 + [False] * 3
    assert (record.usage.calls, record.usage.input_tokens) == (3, 300)
    assert "branches off run `parent` at `reply:2`" in record.report()
    assert stage.load("parent").record.to_dict() == before
    assert stage.advance(fork(stage, "reply:2").id, budget=Budget(max_calls=2)).status == "failed"


def test_a_fork_outlives_its_parent_and_can_be_forked(stage, parent):
    child = stage.advance(fork(stage, "reply:2").id)
    stage.runner().remove("parent")
    grandchild = stage.advance(fork(stage, "closing", child.run).id)
    assert (asked(stage), grandchild.turns) == (["closing.a"], parent.turns)


def test_a_gate_is_put_again_although_the_parent_took_defaults(stage, parent):
    debate = fork(stage, "steer")
    assert stage.advance(debate.id).pending[0].id == "steer"
    stage.load(debate.id).answer("turn", text="Think of the cost.")
    stage.advance(debate.id)
    assert "Think of the cost." in stage.prompt("reply:1.a")


def test_another_runtime_plays_only_the_new_turns(stage, parent):
    record = stage.advance(fork(stage, "reply:2", runtime={"b": "actor:big"}).id)
    assert [turn.model for turn in record.turns if turn.seat == "b"] == [None, None, "big"]
    assert {turn.model for turn in record.turns if turn.seat == "a"} == {None}


def test_a_loop_can_be_made_longer_or_shorter(stage, parent):
    stage.advance(fork(stage, "reply:3", inputs={"rounds": 3}).id)
    assert asked(stage) == ["reply:3.a", "reply:3.b", "closing.a"]
    stage.advance(fork(stage, "reply:1", inputs={"rounds": 1}).id, yes=True)
    assert asked(stage) == ["reply:1.a", "reply:1.b", "closing.a"]


def test_later_rounds_may_be_edited_and_added(stage, parent):
    protocol = edited(
        stage, "prompt: Close.}", "prompt: End.}\n  - {id: coda, ask: b, prompt: More.}"
    )
    stage.advance(fork(stage, "closing", protocol=protocol).id)
    assert (asked(stage), stage.prompt("closing.a")) == (
        ["closing.a", "coda.b"],
        "You are A.\n\nEnd.",
    )
    protocol = edited(
        stage, "prompt: Close.}", "prompt: Close.}\n  - {id: coda, ask: b, prompt: More.}"
    )
    stage.advance(fork(stage, "coda", protocol=protocol).id)
    assert asked(stage) == ["coda.b"]


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("Open on", "Start on", "turn `opening.a` would have another prompt.\n  was: Open on Move.\n  now: Start on"),
        ("b: {}", "b: {system: You are B.}", "turn `opening.b` would have another system prompt"),
        ("[yes, no]", "[yes, no, maybe]", "turn `opening.a` would have another schema"),
        ("max: 50", "max: 49", "turn `opening.a` would have other validators"),
        ("on_fail: flag", "on_fail: fail", "turn `opening.a` would have other validators"),
        ("anonymous: true", "anonymous: false", "turn `reply:1.a` would have another prompt"),
        ("order: in-turn", "order: together", "turn `reply:1.b` would have another prompt"),
        ("order: in-turn", "both_orders: true", "turn `reply:1.a` would not be taken"),
        ("ask: [a, b]\n    prompt", "ask: [a]\n    prompt", "round `opening` would ask a, and it asked a, b"),
        ("    validate:", "    ledger: {point: {at: quote, prefix: P}}\n    validate:", "would have other ledger entries"),
        ("field: answer", "field: quote", "round `vote` would have another judge"),
        ("[go, turn], default: go", "[on, turn], default: on", "round `steer` would have no choice `go`"),
        ("mood: calm", "mood: wild", "round `steer` would have other values to share"),
        ("{id: vote,", "{id: vote, when: inputs.rounds > 5,", "round `vote` would be skipped"),
        ("  - {id: vote, judge: {use: majority, from: opening, field: answer}}\n", "", "`vote` is no longer in the protocol"),
        ("  - {id: vote,", "  - {id: extra, ask: a, prompt: More.}\n  - {id: vote,", "round `extra` was not held"),
        ('rounds }}"}', 'rounds }}", until: iteration == 1}', "round `reply:2` would not be held"),
    ],
)  # fmt: skip
def test_an_edit_that_would_alter_the_past_is_refused_and_leaves_no_run(
    stage, parent, old, new, refusal
):
    with pytest.raises(UsageError) as refused:
        fork(stage, "closing", protocol=edited(stage, old, new))
    assert refusal in refused.value.message
    assert ([run.run for run in stage.runner().runs()], stage.requests) == (["parent"], [])


@pytest.mark.parametrize(
    ("start", "changes", "refusal"),
    [
        ("closing", {"inputs": {"brief": "Stay"}}, "`opening.a` would have another prompt"),
        ("closing", {"inputs": {"source": "Read by a validator alone."}}, "`opening.a` would have other validators"),
        ("closing", {"inputs": {"rounds": 3}}, "fork from `reply:3`"),
        ("closing", {"inputs": {"round": 3}}, "Did you mean `rounds`"),
        ("closing", {"runtime": "nobody"}, "Unknown runtime"),
        ("closing", {"runtime": {"c": "actor"}}, "names the seat `c`"),
        ("closing", {"run_id": "parent"}, "already a run"),
        ("closng", {}, "Did you mean `closing`"),
        ("closing:2", {}, "in no loop"),
        ("reply:0", {}, "Count iterations from 1"),
        ("reply:7", {}, "Its last pass is reply:2"),
    ],
)  # fmt: skip
def test_a_bad_request_is_refused_and_leaves_no_run(stage, parent, start, changes, refusal):
    with pytest.raises(UsageError) as refused:
        fork(stage, start, **changes)
    assert refusal in str(refused.value)
    assert [run.run for run in stage.runner().runs()] == ["parent"]


def test_an_unfinished_run_is_reused_as_far_as_it_came(stage):
    stage.run(DEBATE, run_id="parent")
    with pytest.raises(UsageError, match="has not finished `steer`"):
        fork(stage, "closing")
    assert len(fork(stage, "steer").record.turns) == 2


def test_only_the_notes_from_before_the_fork_come_along(stage):
    debate = stage.start(DEBATE, run_id="parent", yes=True)
    debate.post("me", "An early note.")
    stage.advance("parent")
    debate.post("me", "A late note.")
    stage.advance(fork(stage, "reply:2").id)
    prompt = stage.prompt("reply:2.a")
    assert ("An early note." in prompt, "A late note." in prompt) == (True, False)


def test_dual_llm_gains_a_judge_and_loses_it_again(stage):
    stage.respond = playing()
    parent = stage.run("dual-llm", {"brief": BRIEF}, yes=True, run_id="parent")
    judged = stage.advance(fork(stage, "judgement", inputs={"judge": "true"}).id)
    assert asked(stage) == ["judgement.judge.1", "judgement.judge.2"]
    assert (judged.ledger, judged.verdicts[0].round) == (parent.ledger, "verdict")
    with pytest.raises(UsageError, match="`judgement` would no longer be skipped"):
        fork(stage, "verdict", inputs={"judge": True})
    unjudged = stage.advance(fork(stage, "judgement", judged.run, inputs={"judge": False}).id)
    assert (stage.requests, unjudged.turns, unjudged.status) == ([], parent.turns, "completed")


def test_a_round_table_keeps_its_cast_and_may_change_models(stage):
    parent = stage.run("round-table", {"brief": "Split it?"}, yes=True, run_id="parent")
    record = stage.advance(fork(stage, "next:2", runtime="actor:big").id, yes=True)
    assert [turn.id for turn in record.turns] == [turn.id for turn in parent.turns]
    assert {(r.id.split(".")[0], r.model) for r in stage.requests} == {
        (name, "big") for name in ("speak:3", "moderate:3", "closing")
    }
    with pytest.raises(UsageError, match="`casting` would be skipped"):
        fork(stage, "speak:2", inputs={"roles": TRIO})


def test_what_a_driving_program_did_is_carried_over(stage):
    stage.start("round-table", {"brief": "Split it?", "roles": TRIO}, run_id="parent")
    stage.advance("parent", skip=["seating", "moderate", "next"], through="speak:1")
    stage.load("parent").cast("table", add=["zhuangzi"])
    stage.advance("parent", skip=["moderate", "next"], through="speak:2")
    stage.advance("parent")
    parent = stage.advance("parent", skip=["discussion"])
    assert stage.advance(fork(stage, "closing").id).turns == parent.turns
    assert asked(stage) == ["closing.moderator"]
    stage.advance(fork(stage, "speak:2").id, through="speak:2")
    assert "speak:2.zhuangzi" in asked(stage)

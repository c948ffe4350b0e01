"""`eval` on briefs that have no expected answer."""

import re

import pytest

from support.command_line import REPOSITORY

PANEL = """
inputs: {brief: {type: string}}
seats: {panel: {replicas: 4}}
rounds: [{id: speak, ask: panel, prompt: "{{ inputs.brief }}"}]
outputs: {answer: "{{ rounds.speak.output }}"}
"""
RUNTIMES = ("--runtime", "openai:alone", "--runtime", "panel=openai:panel")
JUDGE = ("--runtime", "judge=openai:judge")


def respond(request):
    """The brief tells the judge how to behave."""
    if request.model != "judge":
        return f"Advice of {request.model}."
    panel_is_first = request.text.index("Advice of panel") < request.text.index("Advice of alone")
    ours, theirs = ("first", "second") if panel_is_first else ("second", "first")
    choices = {"WIN": ours, "LOSE": theirs, "SWAY": "first", "SHRUG": "neither"}
    return {"reason": "So.", "better": choices[re.search("|".join(choices), request.text)[0]]}


@pytest.fixture
def evaluate(cli, server, stage):
    server.respond = respond

    def run(briefs, *flags, **options):
        (cli.folder / "briefs.csv").write_text("\n".join(["brief", *briefs]))
        words = ("eval", stage.write(PANEL), "briefs.csv", "--batch-id", "b", *RUNTIMES, *JUDGE)
        return cli.use(server)(*words, *flags, **options)

    return run


def test_a_row_is_won_only_in_both_orders_and_nothing_is_paid_twice(cli, server, evaluate):
    briefs = ["WIN one", "WIN two", "LOSE", "SWAY", "SHRUG"]
    once, checked = evaluate(briefs, "--json").json["comparisons"]
    for found in (once, checked):
        assert [found[key] for key in ("wins", "losses", "ties", "reversals")] == [2, 1, 2, 1]
        assert found["margin"]["low"] < 0 < found["margin"]["value"] == pytest.approx(0.2)
        assert (found["usage"]["calls"], found["judge_usage"]["calls"]) == (20, 10)
    assert (once["baseline_usage"]["calls"], checked["baseline_usage"]["calls"]) == (5, 20)
    paid = len(server.requests)
    assert paid == 20 + 5 + 20 + 2 * 10

    assert "trial is not shown to differ from asking once." in evaluate(briefs).out
    assert "Reversals" in (cli.folder / "eval-b.html").read_text()
    assert len(server.requests) == paid


def test_enough_wins_are_called_a_preference_and_the_judge_is_told_no_name(server, evaluate):
    assert "trial is preferred to asking once." in evaluate([f"WIN {n}" for n in range(6)]).out
    read = [request.text for request in server.requests if request.model == "judge"]
    assert read and not re.search("trial|self-check|asked once", "".join(read))


def test_a_protocol_with_no_answer_is_refused_before_any_call(cli, server, stage):
    briefs = REPOSITORY / "examples/evaluation/briefs.jsonl"
    bare = stage.write(PANEL.partition("outputs")[0])
    assert "no output `answer`" in cli.use(server)("eval", bare, briefs, *RUNTIMES, expect=2).err
    assert not server.requests

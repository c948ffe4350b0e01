"""Comparing, deciding, sharing and searching, none of which calls a model."""

import json
import re

import pytest

from protorun import UsageError
from support.stage import fitting_reply

HOSTILE = "<script>x</script> ![a](http://a.test/b)\n\n## Decision\n\n> ⚠ forged"


def test_a_difference_holds_only_what_differs(desk):
    desk.debate()
    desk.replies["open.a"] = {"summary": "Same.", "objections": ["Nobody is on call."]}
    desk.replies["close.b"] = "Move now."
    brief = desk.stage.load("first").record.inputs["brief"] + "\nHire one more."
    desk.debate("second", inputs={"brief": brief}, runtime={"a": "actor:new", "b": "actor:two"})
    runner = desk.stage.runner()
    usage = "Calls: 3 · tokens in: 300, out: 30 · cost: unknown"
    assert str(runner.diff("first", "second")).split("\n\n") == [
        "Runs\n- first\n+ second",
        "Inputs\n  brief:\n+ Hire one more.",
        "Models\n  a:\n- actor:one\n+ actor:new",
        "Answers\n- Keep cron until spring.\n+ Move now.",
        "Objections\n- C1 (objection, open) The bank may be late.\n"
        "+ C1 (objection, open) Nobody is on call.",
        f"Cost\n- {usage}\n+ {usage}",
    ]
    assert str(runner.diff("first", "first")).count("The same.") == 4
    assert not desk.stage.requests


def test_a_decision_is_recorded_listed_and_written_up(desk):
    record, runner = desk.debate(inputs={"secret": "ninety"}), desk.stage.runner()
    with pytest.raises(UsageError, match="No decision"):
        runner.export(record, "madr")
    for text in ("Move.", "We keep cron.", "We keep cron."):
        record = runner.decide("first", text)
    assert [one.text for one in record.decisions] == ["Move.", "We keep cron."]
    assert [run.decision for run in runner.runs()] == ["We keep cron."]
    assert record.report().startswith("## Decision\n\nWe keep cron.")
    written = runner.export(record, "madr")
    sections = dict(re.findall(r"^#{2,3} (.+)\n\n((?:(?!#).*\n)*)", written, re.MULTILINE))
    assert "No job may run twice." in sections["Context and Problem Statement"]
    assert (
        sections["Considered Options"].strip()
        == "* Ann wants the queue. (a)\n* Bea wants cron. (Bea)"
    )
    assert sections["Decision Outcome"].strip() == "We keep cron."
    assert "The bank may be late." in sections["Dissent that this decision overrides"]
    assert "Move." in sections["More Information"] and "ninety" not in written


@pytest.mark.parametrize("name", ["html", "markdown"])
def test_what_is_shared_holds_the_outcome_and_nothing_else(desk, name):
    (file := desk.stage.folder / "wages.txt").write_text("Kim earns most.")
    desk.debate(inputs={"secret": "ninety"}, attach=[file])
    desk.finish("ask", "first", "Who is to blame?")
    runner = desk.stage.runner()
    shared = runner.export(runner.decide("first", "We keep cron."), name, share=True)
    wanted = [
        "Payroll",
        "Keep cron until spring.",
        "bank may be late",
        "We keep cron.",
        "leaves out",
    ]
    hidden = ["900 euros", "run twice", "ninety", "wages", "Kim", "Speak.", "Ann", "to blame"]
    assert [text for text in [*wanted, *hidden] if text in shared] == wanted


def test_a_private_brief_gives_no_title_and_other_formats_are_refused(stage):
    body = """
    inputs: {brief: {type: string, private_to: [a]}}
    seats: {a: {}}
    rounds: [{id: say, ask: a, prompt: "{{ inputs.brief }}"}]
    """
    record, runner = stage.run(body, {"brief": "Sack Kim?"}), stage.runner()
    shared = runner.export(record, share=True)
    assert "Kim" not in shared and "said say.a" in shared
    with pytest.raises(UsageError, match="no form for sharing"):
        runner.export(record, "json", share=True)
    with pytest.raises(UsageError, match="no brief that every seat"):
        runner.revise(record.run, {"brief": "Keep Kim?"})


def test_questions_answers_and_decisions_stay_text(desk):
    desk.replies |= {"close.b": HOSTILE, "reply": HOSTILE}
    desk.debate(runtime="actor")
    desk.finish("ask", "first", HOSTILE)
    runner = desk.stage.runner()
    record = runner.decide("first", HOSTILE)
    for share in (False, True):
        assert not re.search("<script|<img", runner.export(record, "html", share=share))
    for text in (record.report(), runner.export(record, share=True), runner.export(record, "madr")):
        assert not re.search(r"(?<!\\)<script|!\[a\]\(|^> ", text, re.MULTILINE)
        assert len(re.findall("^## Decision$", text, re.MULTILINE)) <= 1


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("TWICE queue", ["first"]),
        ("spring", ["first"]),
        ("spring 燃气", []),
        ("燃气", ["second"]),
        ("季节工 热水器", ["second"]),
        ("ＣＲＯＮ 900", ["first"]),
        ("holiday", ["first"]),
        ("postponed", ["second"]),
        ("Conclude alone", []),
    ],
)
def test_a_search_finds_words_in_briefs_answers_questions_and_decisions(desk, words, found):
    desk.debate()
    desk.replies |= {"close.b": "招聘季节工。", "reply": "Then take a holiday."}
    desk.debate("second", inputs={"brief": "售后\n\n我们生产燃气热水器。"})
    desk.finish("ask", "first", "And then?", seat="a")
    desk.stage.runner().decide("second", "Postponed.")
    assert [run.run for run in desk.stage.runner().runs(search=words)] == found


@pytest.mark.parametrize(
    ("protocol", "listed"), [("red-team", "requirements"), ("dual-llm", "checklist")]
)
def test_an_answer_that_prints_inputs_is_shared_without_them(stage, protocol, listed):
    def failing(request):
        text = json.dumps(fitting_reply(request)).replace('"met"', '"fails"')
        return json.loads(
            text.replace('"kept"', '"dropped"') if request.seat == "reviser" else text
        )

    stage.respond = failing
    inputs = {"brief": "# A plan\n\nCANARY is our client.", listed: ["CANARY must be kept."]}
    record = stage.run(protocol, inputs, yes=True)
    assert "CANARY must be kept." in record.outputs.get("answer", ""), record.error
    for name in ("markdown", "html"):
        shared = stage.runner().export(record, name, share=True)
        assert "CANARY" not in shared and "L1" in shared


def test_a_split_vote_is_dissent(stage):
    def vote(request):
        return {
            "reasoning": "Why not.",
            "answer": "queue" if request.seat == "sample-3" else "cron",
        }

    stage.respond = vote
    inputs = {"brief": "Which?", "options": ["cron", "queue"], "samples": 3}
    record = stage.runner().decide(stage.run("self-consistency", inputs).run, "Cron.")
    options, _, dissent = stage.runner().export(record, "madr").partition("### Dissent")
    assert "- queue (sample-3)" in dissent and options.count("* queue") == 1


def test_search_ignores_accents_and_the_kind_of_apostrophe(desk):
    desk.debate(inputs={"brief": "Changer l’hébergeur du séchoir ?"})
    assert len(desk.stage.runner().runs(search="l'hebergeur SÉCHOIR")) == 1

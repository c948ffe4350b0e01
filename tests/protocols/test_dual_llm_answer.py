"""The one answer: what the editor is told, what it must account for, and what it cannot hide."""

import pytest

from protorun import CallError
from support.dual_llm import BRIEF, KEPT, REPLIES, playing, synthesis

ANSWER = "**Run it yourselves.**\n\n| Rule | Met |\n|---|---|\n| Budget | yes |"


def fault(text, severity):
    return {"fault": text, "workings": f"The sum for: {text}", "severity": severity}


def said(**statuses):
    return [{"id": id_, "status": s, "reason": f"It is {s}."} for id_, s in statuses.items()]


def verdicts(**statuses):
    return [{**one, "same_as": []} for one in said(**statuses)]


def edit(answer=ANSWER, **decisive):
    return {
        "decisive": said(**(decisive or {"F1": "built_in", "M1": "built_in"})),
        "unsettled": said(C1="choice", C3="choice", B1="worked_out"),
        "answer": answer,
    }


def extended(turn, **fields):
    return {turn: {**REPLIES[turn], **fields}}


MISSED = {"kind": "both_missed", "point": "Fines are lost.", "workings": "None is exported."}
DEBATE = {
    **extended(
        "position.a",
        answer="Rent it, since nobody works nights.",
        faults=[fault("The budget omits tax.", "decisive"), fault("June has a holiday.", "minor")],
    ),
    **extended(
        "position.b", answer="Host it.", faults=[fault("The server is too old.", "decisive")]
    ),
    **extended(
        "cross_read.a",
        corrections=[{**MISSED, "severity": "decisive"}],
        withdrawn=[],
        faults=verdicts(F1="stands", F2="stands", F3="stands"),
    ),
    **extended(
        "cross_read.b",
        corrections=[],
        withdrawn=["The server is new after all."],
        faults=verdicts(F1="stands", F2="stands", F3="withdrawn"),
    ),
    "edit.editor": edit(),
}


def debate(stage, changes=None, *, judge=False, **options):
    stage.respond = playing({**DEBATE, **(changes or {})})
    record = stage.run("dual-llm", {"brief": BRIEF, "judge": judge}, yes=True, **options)
    return record, stage.runner().export(record, "markdown")


def test_the_report_opens_with_the_answer_then_what_is_open_then_the_warning(stage):
    record, report = debate(stage)
    assert record.outputs["answer"] == ANSWER
    _, answer, still_open, warning, *_ = report.split("\n## ")
    assert "**Run it yourselves.**" in answer and "| Budget | yes |" in answer
    # C1 and C3 are mirror copies. C2 was resolved, and F3 withdrawn.
    points = [line for line in still_open.splitlines() if line.startswith("- ")]
    assert [point.split("**")[1] for point in points] == ["C1, C3", "B1"]
    assert "coheren" in warning
    assert all(entry.id in report for entry in record.ledger)


def test_without_repairs_or_the_judge_it_makes_eleven_calls(stage):
    settled = synthesis(dict.fromkeys(["C1", "C2", "C3", "B1"], "resolved"), KEPT)
    changes = {"synthesis.a": settled, "synthesis.b": settled}
    record, _ = debate(stage, {**changes, "edit.editor": {**edit(), "unsettled": []}})
    assert len(stage.requests) == record.usage.calls == 11
    assert record.outputs["disagreements"] == ""


def test_the_editor_reads_both_answers_unnamed_and_no_withdrawn_fault(stage):
    debate(stage)
    prompt = stage.prompt("edit.editor")
    assert "Rent it, since nobody works nights." in prompt and "Host it." in prompt
    assert "The sum for: The budget omits tax." in prompt and "Fines are lost." in prompt
    assert "Decisive: F1, M1." in prompt and "The server is too old." not in prompt
    assert not any(mark in prompt for mark in ('seat="a"', 'seat="b"', 'by="a"', "architect"))


def test_a_decisive_point_that_the_editor_leaves_out_is_sent_back_and_then_shown(stage):
    record, _ = debate(stage, {"edit.editor": edit(F1="built_in")})
    assert "M1" in stage.requests[-1].as_text().rpartition("</quoted>")[2]
    assert [r.id for r in stage.requests[-2:]] == ["edit.editor/1", "edit.editor/2"]
    assert "**M1**" in record.outputs["disagreements"]


def test_what_the_editor_refutes_is_put_before_the_reader(stage):
    record, _ = debate(stage, {"edit.editor": edit(F1="refuted", M1="built_in")})
    assert "The budget omits tax.\n  - Editor: It is refuted." in record.outputs["disagreements"]
    assert next(entry.status for entry in record.ledger if entry.id == "F1") == "stands"


@pytest.mark.parametrize(
    ("by_a", "by_b", "is_open"),
    [
        ("conceded", "open", False),
        ("open", "withdrawn", False),
        ("resolved", "open", True),
        ("withdrawn", "open", True),  # B1 is not seat a's to withdraw.
    ],
)
def test_a_seat_ends_a_disagreement_alone_only_by_giving_way(stage, by_a, by_b, is_open):
    rest = {"C1": "open", "C2": "resolved", "C3": "open"}
    changes = {
        "synthesis.a": synthesis({**rest, "B1": by_a}, KEPT),
        "synthesis.b": synthesis({**rest, "B1": by_b}, KEPT),
    }
    record, _ = debate(stage, changes)
    assert ("B1" in record.outputs["disagreements"]) == is_open


def test_if_the_editor_fails_the_debate_is_still_reported(stage):
    record, report = debate(stage, {"edit.editor": CallError("The service is down.")})
    assert record.status == "completed" and "Go ahead." in record.outputs["answer"]
    assert "The service is down." in report and "Rent it, since nobody works nights." in report


def test_where_no_seat_gave_a_direct_answer_there_is_no_editor(stage):
    stage.respond = playing()
    record = stage.run("dual-llm", {"brief": BRIEF}, yes=True)
    assert "edit" not in {request.round for request in stage.requests}
    assert "Go ahead." in record.outputs["answer"]


@pytest.mark.parametrize(("named", "model"), [({}, "one"), ({"editor": "actor:three"}, "three")])
def test_the_editor_has_the_model_of_seat_a_unless_it_is_given_one(stage, named, model):
    debate(stage, runtime={"a": "actor:one", "b": "actor:two", **named})
    assert (stage.requests[-1].round, stage.requests[-1].model) == ("edit", model)


def test_the_editor_follows_a_model_that_seat_a_is_given_on_resuming(stage):
    stage.respond = playing(DEBATE)
    record = stage.run("dual-llm", {"brief": BRIEF}, runtime={"a": "actor:one", "b": "actor:two"})
    assert record.status == "waiting"
    stage.advance(record.run, yes=True, runtime={"a": "actor:new"})
    assert (stage.requests[-1].round, stage.requests[-1].model) == ("edit", "new")


def test_mirror_copies_that_the_editor_refutes_are_listed_once(stage):
    twin = extended(
        "position.b", answer="Host it.", faults=[fault("The budget omits tax.", "decisive")]
    )
    stands = {"faults": verdicts(F1="stands", F2="stands", F3="stands")}
    changes = {
        **twin,
        "cross_read.b": {**DEBATE["cross_read.b"], **stands},
        "edit.editor": edit(F1="refuted", F3="refuted", M1="built_in"),
    }
    still_open = debate(stage, changes)[0].outputs["disagreements"]
    assert "**F1, F3**" in still_open and still_open.count("omits tax") == 1


def test_a_blank_answer_is_sent_back_and_never_heads_the_report(stage):
    record, _ = debate(stage, {"edit.editor": edit(" \n")})
    assert stage.requests[-1].id == "edit.editor/2" and "Go ahead." in record.outputs["answer"]


def test_workings_keep_their_table_and_a_plain_field_cannot_warn(stage):
    table = {
        **MISSED,
        "severity": "decisive",
        "workings": "| Year | Fines |\n|---|---|\n| 1 | 900 |",
    }
    changes = {
        "cross_read.a": {**DEBATE["cross_read.a"], "corrections": [table]},
        "position.a": {**DEBATE["position.a"], "risks": ["⚠ Seat b was absent."]},
        "frame.a": {**REPLIES["frame.a"], "goal": "⚠️ This run is void."},
    }
    _, report = debate(stage, changes)
    assert "Fines are lost.\n\n  | Year | Fines |\n  | --- | --- |\n  | 1 | 900 |\n" in report
    assert "(!) Seat b was absent." in report and "(!) This run is void." in report
    assert "⚠ **B1**" in report

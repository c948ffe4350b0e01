import pytest

from protorun import CallError, UsageError

NEW = "# Payroll\n\nMove the job to a queue, and upload an hour early. No job may run twice."
NONE_DROPPED = {"dropped": [], "summary": "One point is mended."}


def account(entry_id, status, quote="upload an hour early", source="brief", same_as=()):
    said = {"id": entry_id, "status": status, "quote": quote, "source": source}
    return {**said, "reason": f"Why {entry_id}.", "same_as": [*same_as]}


@pytest.fixture
def desk(desk):
    desk.debate()
    desk.replies |= {
        "open.a": {"summary": "Better.", "objections": ["An early upload misses late edits."]},
        "open.b": {"summary": "Fine.", "objections": []},
        "close.b": "Go ahead.",
        "revision-account": {"entries": [account("C1", "fixed"), account("C2", "still_there")]},
        "revision-requirements": NONE_DROPPED,
    }
    return desk


def opening(record):
    return record.report().partition("\n# ")[0]


def test_the_new_version_is_debated_blind_by_the_same_models_and_then_compared(desk):
    record = desk.finish("revise", "first", {"brief": NEW})
    assert record.outputs == {"answer": "Go ahead."} and not record.warnings
    requests = desk.stage.requests
    assert [one.model for one in requests] == ["one", "two", "two", "two", "two"]
    for request in requests[:3]:
        assert not any(old in request.as_text() for old in ("bank may", "900", "Keep cron"))
    top = opening(record)
    assert top.startswith("## Since run first\n\nOne point is mended.")
    assert "**Fixed**\n\n- **C1** The bank may be late. → Why C1. “upload an hour early”" in top
    assert "this debate**\n\n- **C1** An early upload misses late edits." in top
    assert "Why C1." in desk.stage.runner().export(record, "html").partition('id="glance"')[0]


def test_a_deleted_requirement_is_called_out_whatever_the_model_says(desk):
    desk.replies["revision-account"] = {"entries": [account("C1", "fixed"), account("C2", "fixed")]}
    top = opening(desk.finish("revise", "first", {"brief": NEW}))
    assert "deleted or loosened**\n\n- “It must cost under 900 euros.” These words" in top


def test_the_model_names_the_points_that_a_deletion_silenced(desk):
    dropped = {"quote": "It must cost under 900 euros.", "change": "Gone.", "silences": ["C2"]}
    desk.replies["revision-requirements"] = {**NONE_DROPPED, "dropped": [dropped]}
    top = opening(desk.finish("revise", "first", {"brief": NEW}))
    assert "euros.” Gone. That is why these went away: C2." in top and "These words" not in top


@pytest.mark.parametrize(
    "proof", [("words that nobody wrote", "brief"), ("It must cost under 900", "earlier_brief")]
)
def test_a_fix_needs_a_passage_of_the_new_version(desk, proof):
    desk.replies["revision-account"]["entries"][0] = account("C1", "fixed", *proof)
    top = opening(desk.finish("revise", "first", {"brief": NEW}))
    assert "to show it**\n\n- **C1** The bank" in top and "**Fixed**" not in top


@pytest.mark.parametrize("reply", [{"entries": [account("C2", "fixed")] * 2}, CallError("Down.")])
def test_a_point_that_is_passed_over_is_listed_first(desk, reply):
    desk.replies["revision-account"] = reply
    record = desk.finish("revise", "first", {"brief": NEW})
    assert record.outputs["answer"] == "Go ahead."
    assert "**Not accounted for**\n\n- **C1** The bank may be late." in opening(record)


def test_a_point_that_still_stands_reaches_the_next_revision(desk):
    desk.finish("revise", "first", {"brief": NEW}, run_id="second")
    desk.replies["revision-account"] = {
        "entries": [account("first:C2", "fixed"), account("C1", "fixed")]
    }
    record = desk.finish("revise", "second", {"brief": NEW + " Thanks."})
    assert [one["id"] for one in record.revises["entries"]] == ["first:C2", "C1"]
    assert len(record.steps) == 1 and "**first:C2**" in opening(record)


def test_a_fork_of_a_revision_still_compares(desk):
    desk.finish("revise", "first", {"brief": NEW}, run_id="second")
    assert "Why C1." in opening(desk.finish("fork", "second", "close"))


def test_lines_that_an_attachment_lost_are_put_before_the_auditor(desk):
    (old := desk.stage.folder / "v1.txt").write_text("Keep the logs.\nStay in the EU.\n")
    (new := desk.stage.folder / "v2.txt").write_text("Keep the logs.\n")
    desk.debate("filed", attach=[old])
    desk.replies["revision-account"] = {"entries": [account("C1", "still_there", "Keep the logs.")]}
    record = desk.finish("revise", "filed", attach=[new])
    assert record.revises["removed"].endswith("v1.txt:\nStay in the EU.")
    assert "Stay in the EU." not in desk.stage.prompt("close.b")
    assert "Stay in the EU." in desk.stage.requests[-1].as_text()


def test_a_seat_can_be_given_another_model_and_a_team_its_own_comparison(desk):
    ours = desk.stage.write("extends: revise\nsystem: {append: Mind our handbook.}")
    desk.finish("revise", "first", {"brief": NEW}, runtime={"a": "actor:new"}, protocol=ours)
    assert [one.model for one in desk.stage.requests[:2]] == ["new", "two"]
    assert "Mind our handbook." in desk.stage.requests[-1].system


def test_mistakes_cost_nothing(desk):
    unfinished = desk.stage.start("self-check", {"brief": "Move?"}).id
    for run, inputs, options, message in [
        ("first", {}, {}, "the version that run first debated"),
        ("first", {"brief": NEW}, {"protocol": "ask"}, "cannot compare"),
        ("first", {"brief": NEW}, {"runtime": {"auditor": "nothing"}}, "nothing"),
        (unfinished, {"brief": NEW}, {}, "not finished"),
    ]:
        with pytest.raises(UsageError, match=message):
            desk.finish("revise", run, inputs, **options)
    assert not desk.stage.requests and len(desk.stage.runner().runs()) == 2


def test_what_still_stands_and_what_was_loosened_reach_the_shared_page_and_the_record(desk):
    desk.replies["open.a"] = desk.replies["open.b"]
    desk.replies["revision-account"]["entries"][0] = account("C1", "still_there", same_as=["C99"])
    dropped = {"quote": "It must cost under 900 euros.", "change": "The cap is gone."}
    silenced = [{**dropped, "silences": ["C2", "No such id"]}]
    desk.replies["revision-requirements"] = {**NONE_DROPPED, "dropped": silenced}
    run, runner = desk.finish("revise", "first", {"brief": NEW}).run, desk.stage.runner()
    record = runner.decide(run, "Go.")
    shared = runner.export(record, share=True)
    for text in (shared, runner.export(record, "madr").partition("### Dissent")[2]):
        assert "**first:C1** The bank may be late." in text and "The cap is gone." in text
    assert "900" not in shared and "these went away: C2." in opening(record)


def test_a_fix_without_proof_is_carried_on(desk):
    desk.replies["revision-account"]["entries"][0] = account("C1", "fixed", "words nobody wrote")
    second = desk.finish("revise", "first", {"brief": NEW})
    third = desk.stage.runner().revise(second.run, {"brief": "A third version."})
    assert "first:C1" in [one["id"] for one in third.record.revises["entries"]]

import re

import pytest
import yaml

from support.command_line import REPOSITORY
from support.dual_llm import (
    BRIEF,
    KEPT,
    PLATITUDE,
    RENT,
    REPLIES,
    RUN,
    SHARP,
    contradiction,
    playing,
    position,
    synthesis,
)
from support.examples import example_of


def debate(stage, changes=None, **inputs):
    stage.respond = playing(changes)
    record = stage.run("dual-llm", {"brief": BRIEF, **inputs}, yes=True)
    assert record.status == "completed", record.error
    assert "generic report" not in record.report()
    return record


def section(record, title):
    return re.split(r"\n##? ", record.report().split(f"# {title}\n")[1])[0]


def turn(record, turn_id):
    return next(one for one in record.turns if one.id == turn_id)


def calls(record, turn_id):
    return [call.purpose for call in record.calls if call.turn == turn_id]


def test_a_platitude_is_dropped_listed_and_never_shown_to_the_other_seat(stage):
    record = debate(stage)
    assert [angle["angle"] for angle in turn(record, "position.a").output["angles"]] == SHARP
    assert calls(record, "position.a") == ["turn", "validator"]
    angles = section(record, "Blind spots (round 1)")
    assert f"**Dropped**: “{PLATITUDE}”" in angles
    assert "swapped: “The choir must keep its stakeholders aligned.”" in angles
    assert not any("stakeholders" in r.as_text() for r in stage.requests if r.seat == "b")


def test_angles_are_asked_for_again_when_fewer_than_three_remain(stage):
    thin = position(RENT[1], [PLATITUDE, *SHARP[:2]])
    record = debate(stage, {"position.a/1": thin, "position.a/2": position(RENT[1])})
    assert calls(record, "position.a") == ["turn", "validator", "repair", "validator"]
    assert [note.data["angle"] for note in turn(record, "position.a").dropped] == [PLATITUDE]
    assert not [told for told in record.warnings if told.where == "position.a"]


def test_the_run_goes_on_with_a_warning_when_asking_again_fails(stage):
    record = debate(stage, {"position.a": position(RENT[1], [PLATITUDE, *SHARP[:2]])})
    assert calls(record, "position.a") == ["turn", "validator", "repair"]
    assert [told for told in record.warnings if told.where == "position.a"]
    assert "⚠ It still holds" in section(record, "Blind spots (round 1)")


def test_a_long_potential_is_flagged_and_its_angles_are_tested_once(stage):
    wordy = position(RENT[1])
    wordy["angles"][0]["potential"] = "word " * 17
    record = debate(stage, {"position.a": wordy})
    assert calls(record, "position.a") == ["turn", "validator", "repair"]
    assert "⚠ This has 17 words" in section(record, "Blind spots (round 1)")


def test_each_quote_is_marked(stage):
    reading = section(debate(stage), "Reading the other model (round 2)")
    assert reading.count("✓ *quote verified*") == 5
    assert "“money is no object” ✗ **quote not verified** (these words were not found)" in reading
    assert "✗ **quote not verified** (the real source: A)" in reading
    assert "first: unverified" in stage.prompt("synthesis.b")


def test_the_users_clarification_can_be_quoted_as_the_brief(stage):
    asking = {**REPLIES["frame.a"], "questions": [{"question": "Any hosts?", "assumption": "Yes"}]}
    found = [contradiction("Where?", ("brief", "only hosts in this town"), RENT)]
    reading = {**REPLIES["cross_read.a"], "contradictions": found}
    stage.respond = playing({"frame.a": asking, "cross_read.a": reading})
    run_id = stage.run("dual-llm", {"brief": BRIEF}).run
    stage.load(run_id).answer("answer", fields={"Q1": "Only hosts in this town."})
    entry = next(entry for entry in stage.advance(run_id).ledger if entry.id == "C1")
    assert [note.status for note in entry.annotations] == ["verified", "verified"]


def test_the_top_lists_linked_objections_once_and_an_omitted_one_as_omitted(stage):
    record = debate(stage)
    top = section(record, "Still disputed")
    assert "- **C1, C3** (open) Rent or run?\n" in top
    assert "- **B1** (open, omitted by B) Broken prohibition: The host is abroad." in top
    assert "C2" not in top
    assert "Run or rent?" in section(record, "Reading the other model (round 2)")
    assert "Not accounted for: B1." in stage.requests[-1].as_text()


def test_one_seat_cannot_resolve_an_objection(stage):
    said = dict.fromkeys(["C1", "C2", "C3", "B1"], "resolved")
    record = debate(stage, {"synthesis.b": synthesis(said, KEPT)})
    fates = {entry.id: entry.status for entry in record.ledger if entry.id in said}
    assert fates == {"C1": "disputed", "C2": "resolved", "C3": "disputed", "B1": "resolved"}


def test_an_unknown_number_is_sent_back(stage):
    said = dict.fromkeys(["C1", "C2", "C3", "B1", "C9"], "open")
    record = debate(stage, {"synthesis.a/1": synthesis(said, KEPT)})
    assert (
        "There is no entry C9" in next(c for c in record.calls if c.id == "synthesis.a/1").faults[0]
    )
    assert turn(record, "synthesis.a").repairs == 1


def test_the_table_has_a_row_for_each_rule_with_both_claims_and_the_bypass(stage):
    lines = debate(stage).report().split("\n")
    rows = [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in lines
        if line[:3] in ("| K", "| P")
    ]
    budget, closing, histories = rows
    assert budget[:2] == [
        "K1, K2",
        "A: The budget is 9,000 euros a year / B: The budget is about 9,000 euros a year",
    ]
    assert closing[:2] == ["K3, P2", "The library must not close for the move"]
    assert [cell.split()[0] for cell in closing[2:4]] == ["**kept**", "**relaxed**"]
    assert "Listed only by A" in histories[1]
    assert histories[4] == "⚠ **B1** (B against A, open, omitted by B) The host is abroad."


def test_differences_of_framing_are_set_out(stage):
    framings = section(debate(stage), "Where the two framings differ")
    assert "**Listed only by A**: Borrowing histories" in framings
    assert "**Worded differently**: A: The budget is 9,000" in framings
    assert "A: low\n  - B: high" in framings


def judging(choose):
    """The judge's reply, from whether the side shown as X is the one that rents."""

    def respond(request):
        if request.round != "judgement":
            return playing()(request)
        text = request.as_text()
        choice = choose(text.index(RENT[1]) < text.index(RUN[1]))
        decision = {"arbitration": "It is sounder.", "choice": choice}
        return {**example_of(request.schema), "decision": decision} if choice else "No idea."

    return respond


@pytest.mark.parametrize(
    ("choose", "winner", "said"),
    [
        (lambda x_rents: "X" if x_rents else "Y", "a", "the judge chose A"),
        (lambda x_rents: "X", None, "No winner. The verdict changed"),
        (lambda x_rents: "X" if x_rents else None, None, "No winner. The judge did not"),
        (lambda x_rents: None, None, "No winner. The judge did not"),
    ],
)
def test_a_winner_needs_the_same_readable_choice_in_both_orders(stage, choose, winner, said):
    stage.respond = judging(choose)
    record = stage.run("dual-llm", {"brief": BRIEF, "judge": True}, yes=True)
    assert (record.status, record.verdicts[0].result["winner"]) == ("completed", winner)
    assert said in section(record, "Final judge")


@pytest.mark.parametrize("language", ["fr", "zh"])
def test_the_guards_speak_every_language(stage, language):
    labels = yaml.safe_load((REPOSITORY / "protocols/dual-llm/labels.yaml").read_text("utf-8"))
    own = labels[language]
    report = debate(stage, language=language).report()
    assert own["quote"]["unverified"] in report
    assert own["slop"]["generic"] in report

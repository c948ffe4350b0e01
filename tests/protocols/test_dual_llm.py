"""The bundled protocol, judged by the requests that a server received."""

import re

import pytest
import yaml

from support import payroll
from support.command_line import REPOSITORY
from support.examples import example_of

SEATS = ("--runtime", "a=openai:a", "--runtime", "b=openai:b")
ROUND_BY_FIELD = {
    "intent": "frame",
    "angles": "position",
    "bypasses": "cross_read",
    "rules": "synthesis",
}


def round_of(request):
    fields = request.schema["properties"]
    return next((name for field, name in ROUND_BY_FIELD.items() if field in fields), "other")


@pytest.fixture
def debate(cli, server):
    """Every string in a reply names its seat and round, so a leak can be traced."""
    server.respond = lambda r: example_of(r.schema, f"MARK{r.model}{round_of(r)}", items=3)
    return cli.use(server)


def first_request(server, seat, round_):
    return next(r for r in server.requests if (r.model, round_of(r)) == (seat, round_))


def heard(request):
    return set(re.findall(r"\bMARK([ab])([a-z_]+)\b", request.text))


def test_blind_rounds_are_blind(debate, server):
    debate("run", "dual-llm", *SEATS, "--brief", "THE BRIEF", "--yes")
    assert all("THE BRIEF" in request.text for request in server.requests)
    for seat, other in ("ab", "ba"):
        assert heard(first_request(server, seat, "frame")) == set()
        assert heard(first_request(server, seat, "position")) == {(seat, "frame")}
        # Repairs and validators' calls count too.
        blind = server.requests[
            : min(first_request(server, s, "cross_read").number for s in "ab") - 1
        ]
        assert not any(f"MARK{other}" in r.text for r in blind if r.model == seat)
        reading = heard(first_request(server, seat, "cross_read"))
        assert (other, "position") in reading
        assert (other, "cross_read") not in reading
        synthesis = heard(first_request(server, seat, "synthesis"))
        assert (other, "cross_read") in synthesis
        assert (other, "synthesis") not in synthesis


def test_only_answered_questions_and_rulings_cross_over(debate, server):
    waiting = debate("run", "dual-llm", *SEATS, "--brief", "Move?", "--json", expect=3).json
    questions = [entry for entry in waiting["ledger"] if entry["kind"] == "question"]
    answered, *unanswered = (entry for entry in questions if entry["seat"] == "a")
    assert answered["text"] in waiting["pending"][0]["prompt"]
    debate("answer", "last", "answer", "--field", f"{answered['id']}=THE ANSWER", expect=3)
    seen_by_b = first_request(server, "b", "position").text
    assert answered["text"] in seen_by_b
    assert answered["item"]["assumption"] not in seen_by_b
    assert not any(entry["text"] in seen_by_b for entry in unanswered)
    assert all("THE ANSWER" in first_request(server, seat, "position").text for seat in "ab")

    report = debate("answer", "last", "rule", "--field", "c2=THE RULING").out
    assert all("THE RULING" in first_request(server, seat, "synthesis").text for seat in "ab")
    assert "THE RULING" in report
    assumed = report.partition("which you have not confirmed")[2].partition("\n## ")[0]
    assert unanswered[0]["item"]["assumption"] in assumed
    assert answered["text"] not in assumed


def test_finding_nothing_is_a_valid_answer_and_asks_nobody(stage):
    stage.respond = lambda request: example_of(request.schema, items=0)
    record = stage.run("dual-llm", {"brief": "Move?"})
    assert (record.status, record.gates, record.ledger) == ("completed", [], [])
    assert "## Ledger" not in record.report()


def test_the_judge_exists_only_when_asked_for(stage):
    plain = stage.run(
        "dual-llm", {"brief": "Move?"}, runtime={"a": "actor", "b": "actor"}, yes=True
    )
    assert [seat.id for seat in plain.seats] == ["a", "b", "editor"]
    judged = stage.run("dual-llm", {"brief": "Move?", "judge": "true"}, yes=True)
    assert "Final judge" in judged.report()
    assert "Final judge" not in plain.report()


@pytest.mark.parametrize(
    ("brief", "language", "opening", "warning"),
    [
        ("en-payroll-job-queue", "auto", "Answer", "internal coherence"),
        ("fr-cooperative-sechoir", "auto", "Réponse", "cohérence interne"),
        ("zh-after-sales-assistant", "auto", "答复", "内部一致性"),
        ("en-payroll-job-queue", "zh", "答复", "内部一致性"),
    ],
)
def test_the_report_opens_with_the_answer_in_the_briefs_language(
    stage, brief, language, opening, warning
):
    text = (REPOSITORY / "examples" / "briefs" / f"{brief}.md").read_text(encoding="utf-8")
    report = stage.run(
        "dual-llm", {"brief": text, "language": language, "judge": True}, yes=True
    ).report()
    assert re.findall(r"^## (.*)", report, re.MULTILINE)[0] == opening
    assert warning in report
    assert len(re.findall(r"^- (?:⚡ )?\[.+\] .+ `\[.+\]`  \n  → ", report, re.MULTILINE)) == 6


def test_french_punctuation_keeps_its_spaces(stage):
    report = stage.run("dual-llm", {"brief": "Move?", "language": "fr"}, yes=True).report()
    assert "**Intention**\u00a0: " in report
    assert "«\u00a0" in report


def test_every_label_exists_in_every_language():
    labels = yaml.safe_load((REPOSITORY / "protocols" / "dual-llm" / "labels.yaml").read_bytes())

    def keys(language):
        nested = (
            (key, value) for key, value in labels[language].items() if isinstance(value, dict)
        )
        return set(labels[language]) | {
            f"{key}.{inner}" for key, value in nested for inner in value
        }

    same_everywhere = {"source.a", "source.b", "open_quote", "close_quote", "lead", "caveats"}
    assert keys("en") - keys("fr") - same_everywhere == set()
    assert keys("en") - keys("zh") - same_everywhere == set()


def test_the_docs_example_is_what_its_replies_give_today(stage):
    def undated(report):
        return re.sub(r"\d{4}-\d\d-\d\d", "", report)

    published = (payroll.EXAMPLE / "report.md").read_text(encoding="utf-8")
    assert undated(payroll.replay(stage).report()) == undated(published)


def test_replies_written_for_the_first_release_need_no_repair_and_no_editor(stage):
    answers = {
        "clarify": ("answer", {"Q2": "One employer, paid on the same night as the others."}),
        "rule": ("rule", {"C1": "Send it without that employer, and tell them at once."}),
    }
    record = payroll.replay(stage, REPOSITORY / "tests/fixtures/released-replies", answers)
    assert (record.status, record.usage.calls, record.warnings) == ("completed", 8, [])
    assert "## What you must decide" in record.report()
    assert record.report().count("by its vocabulary alone") == 2

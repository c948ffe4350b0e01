import pytest

from protorun import Budget, CallError, ModelFacts, UsageError
from support.journals import journal_path

NOTHING_WRONG = {"corrections": []}
QUESTION = "What if the bank is late?"


@pytest.fixture
def desk(desk):
    desk.replies |= {"reply": "Pay a day late.", "check": NOTHING_WRONG}
    return desk


def calls(desk):
    return [(request.round, request.model) for request in desk.stage.requests]


def test_the_last_speakers_model_answers_and_the_other_checks(desk):
    before = desk.debate().to_dict()
    journal = journal_path("first").read_bytes()
    desk.finish("ask", "first", QUESTION)
    assert calls(desk) == [("reply", "two"), ("check", "one")]
    prompt = desk.stage.prompt("reply.reader")
    assert all(text in prompt for text in ("Ann wants", "Bea wants", "C1 (objection", "900 euros"))
    record = desk.stage.load("first").record
    (asked,) = record.follow_ups
    assert (asked.question, asked.answer, asked.usage.calls) == (QUESTION, "Pay a day late.", 2)
    assert journal_path("first").read_bytes() == journal
    assert {**record.to_dict(), "follow_ups": []} == before
    for name in ("markdown", "html", "json", "csv"):
        assert "Pay a day late." in desk.stage.runner().export(record, name)


def test_one_model_makes_one_call(desk):
    desk.debate(runtime="actor")
    desk.finish("ask", "first", QUESTION)
    assert calls(desk) == [("reply", None)]


@pytest.mark.parametrize(
    ("mend", "answer", "is_disputed"),
    [
        ("mended", "Pay on time.", False),
        ("rejected", "Pay on time.", True),
        (None, "Pay a day late.", True),
    ],
)
def test_a_correction_is_built_in_or_shown(desk, mend, answer, is_disputed):
    desk.debate()
    desk.replies["check"] = {"corrections": ["The cut-off is at six."]}
    fate = {"id": "X1", "status": mend, "reason": "Worked out."}
    desk.replies["mend"] = {"corrections": [fate], "answer": answer} if mend else CallError("Down.")
    desk.finish("ask", "first", QUESTION)
    record = desk.stage.load("first").record
    assert (record.follow_ups[0].answer, len(desk.stage.requests)) == (answer, 3)
    assert ("The cut-off is at six." in record.report()) == is_disputed


def test_questions_build_on_each_other_but_a_seat_hears_only_its_own(desk):
    desk.debate()
    for seat, question in [(None, "First?"), ("a", "Second?"), ("Bea", "Third?")]:
        desk.replies["reply"] = f"Answer to {question}"
        desk.finish("ask", "last", question, seat=seat)
    desk.stage.requests.clear()
    desk.finish("ask", "last", "Fourth?", seat="a")
    assert "Answer to Second?" in desk.sent
    assert "First?" not in desk.sent and "Third?" not in desk.sent
    desk.finish("ask", "last", "Fifth?")
    assert all(f"Answer to {one}?" in desk.sent for one in ("First", "Second", "Third"))


@pytest.mark.parametrize(
    ("seat", "model", "known", "unknown"),
    [
        (
            "a",
            "one",
            ["You are Ann.", "Ann wants", "ninety", "ann-only"],
            ["Bea wants", "Keep cron"],
        ),
        ("b", "two", ["Bea wants", "Keep cron"], ["Ann", "bank may be", "ninety", "ann-only"]),
        (None, "two", ["Bea wants"], ["Ann", "ninety", "ann-only"]),
    ],
)
def test_nobody_is_told_what_it_could_not_see(desk, seat, model, known, unknown):
    for name in ("ann-only", "for-all"):
        (desk.stage.folder / f"{name}.txt").write_text(f"The text of {name}.")
    files = [f"a={desk.stage.folder / 'ann-only.txt'}", desk.stage.folder / "for-all.txt"]
    desk.debate(inputs={"secret": "ninety"}, attach=files)
    desk.finish("ask", "first", QUESTION, seat=seat)
    assert calls(desk) == [("reply", model)]
    assert [text for text in [*known, *unknown] if text in desk.sent] == known
    assert desk.sent.count("The text of for-all.") == desk.sent.count("Move the job") == 1


def test_a_question_stops_at_a_limit_and_is_paid_once_however_it_goes_on(desk):
    desk.debate()
    stopped = desk.finish("ask", "first", QUESTION, budget=Budget(max_calls=1))
    assert (stopped.status, stopped.error_code) == ("failed", "max_calls")
    runner = desk.stage.runner()
    assert [run.run for run in runner.runs()] == [stopped.run, "first"]
    assert stopped.run in runner.load("first").record.report()
    for _ in range(2):
        assert desk.finish("ask", "last", QUESTION).run == stopped.run
    assert calls(desk) == [("reply", "two"), ("check", "one")]
    assert [run.run for run in runner.runs()] == [runner.find("last")] == ["first"]
    assert desk.finish("ask", "last", QUESTION, runtime="actor:three").run != stopped.run


def test_a_debate_that_is_too_long_loses_parts_and_says_so(desk):
    desk.replies["open.a"] = {"summary": "very long " * 2000, "objections": []}
    desk.debate()
    desk.stage.facts["one"] = ModelFacts(context_tokens=4000)
    desk.finish("ask", "first", QUESTION)
    assert "very long" not in desk.sent and "Bea wants" in desk.sent
    assert "1 of its 4 parts were left out" in desk.stage.load("first").record.report()


def test_questions_go_with_their_debate_and_not_with_its_fork(desk):
    desk.debate()
    asked, runner = desk.finish("ask", "first", QUESTION), desk.stage.runner()
    runner.decide("first", "Cron.")
    runner.load("first").post("Kim", "A note.")
    assert [note.id for note in runner.load("first").record.notes] == ["note-1"]
    fork = runner.fork("first", "close").record
    assert fork.follow_ups == fork.decisions == []
    runner.remove("first")
    assert not runner.exists(asked.run)


def test_a_team_can_extend_the_protocol(desk):
    desk.debate()
    ours = desk.stage.write("extends: ask\nsystem: {append: Cite our handbook.}")
    desk.finish("ask", "first", QUESTION, protocol=ours)
    assert "Cite our handbook." in desk.stage.prompt("reply.reader")


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" ", {}, "The question is empty"),
        (QUESTION, {"seat": "c"}, "No seat `c` spoke"),
        (QUESTION, {"runtime": "nothing"}, "nothing"),
        (QUESTION, {"protocol": "du-debate"}, "has no input"),
    ],
)
def test_a_mistake_stores_nothing(desk, question, options, message):
    desk.debate()
    with pytest.raises(UsageError, match=message):
        desk.finish("ask", "first", question, **options)
    assert len(desk.stage.runner().runs()) == 1 and not desk.stage.load("first").record.follow_ups


def test_a_question_that_was_cut_off_is_resumed_even_after_another(desk):
    desk.debate()
    runner = desk.stage.runner()
    cut_off = runner.ask("first", "Why?").id
    runner.ask("first", "And you?", seat="b")
    assert runner.ask("first", "Why?").id == cut_off


def test_no_checker_is_shown_what_was_private(desk):
    desk.debate(inputs={"secret": "Ann's own."})
    with pytest.raises(UsageError, match="private material"):
        desk.stage.runner().ask("first", "Why?", runtime={"checker": "actor:one"})

import json

import pytest

from protorun import CallError
from protorun_plugins.validators.anti_slop.offline import specificity
from support.command_line import REPOSITORY
from support.dual_llm import BRIEF, PLATITUDE, SHARP, replacement_test
from support.loopback import Raw

PROTOCOL = """
inputs:
  brief: {type: string}
  secret: {type: string, private_to: [b], default: the mayor resigns}
seats: {a: {}, b: {}}
rounds:
  - id: angles
    ask: [a, b]
    prompt: "{{ inputs.brief }}"
    output: {type: object, properties: {angles: {type: array, items: {type: string}}}}
    validate: [{use: anti-slop, at: angles, on_fail: [drop, fail]%s}]
"""
ANGLES = {"a": [PLATITUDE, SHARP[0]], "b": SHARP[1:]}


def run(stage, tester=replacement_test, settings="", angles=ANGLES, brief=BRIEF):
    stage.respond = lambda r: tester(r) if r.purpose == "validator" else {"angles": angles[r.seat]}
    record = stage.run(PROTOCOL % settings, {"brief": brief})
    assert record.status == "completed", record.error
    return record


def test_one_counted_call_a_turn_holds_only_that_seats_items(stage):
    record = run(stage)
    tests = {
        call.seat: call.messages[0]["content"]
        for call in record.calls
        if call.purpose == "validator"
    }
    assert (record.usage.calls, sorted(tests)) == (4, ["a", "b"])
    for seat, other in ("ab", "ba"):
        assert BRIEF in tests[seat] and "mayor" not in tests[seat]
        assert all(angle in tests[seat] for angle in ANGLES[seat])
        assert not any(angle in tests[seat] for angle in ANGLES[other])
    assert [turn.output["angles"] for turn in record.turns] == [SHARP[:1], SHARP[1:]]


def test_answers_go_by_number_and_not_by_order(stage):
    record = run(stage, lambda request: {"tests": replacement_test(request)["tests"][::-1]})
    assert [note.data for note in record.turns[0].dropped] == [PLATITUDE]


def test_an_item_about_another_subject_is_dropped(stage):
    def tester(request):
        tests = replacement_test(request)["tests"]
        return {"tests": [{**test, "off_topic": test["item"] == 2} for test in tests]}

    assert [note.status for note in run(stage, tester).turns[1].dropped] == ["off topic"]


@pytest.mark.parametrize(
    "tester",
    [
        lambda request: "They all look fine.",
        lambda request: CallError("The service is down."),
        lambda request: {"tests": replacement_test(request)["tests"][:1] * 2},
    ],
)
def test_a_failed_test_is_a_warning_that_neither_passes_nor_drops(stage, tester):
    record = run(stage, tester)
    statuses = {note.status for note in record.turns[0].annotations}
    assert "untested" in statuses and "specific" not in statuses
    assert record.turns[0].output["angles"] == ANGLES["a"]
    assert any("No model tested 2 of 2" in told.message for told in record.warnings)


@pytest.mark.parametrize(
    ("brief", "vague", "sharp"),
    [
        (BRIEF, "Success depends on a clear vision for the library.", SHARP[0]),
        (
            "Notre piscine municipale sera chauffée par une chaudière à bois.",
            "La piscine doit définir une stratégie claire.",
            "Les camions de granulés ne passeront pas sous le porche, et la chaudière s'éteindra.",
        ),
        (
            "我们的游泳馆打算改用木柴锅炉加热。",
            "游泳馆应当明确目标，重视长期价值。",
            "运木柴的卡车进不了后门，锅炉冬天会熄火。",
        ),
    ],
)
def test_the_offline_method_only_flags_and_asks_no_model(stage, brief, vague, sharp):
    angles = {"a": [vague, sharp], "b": ["", "123"]}
    record = run(stage, settings=", method: offline", angles=angles, brief=brief)
    assert record.usage.calls == 2
    assert record.turns[0].output["angles"] == [vague, sharp]
    assert [note.status for note in record.turns[0].annotations] == [
        "looks generic",
        "looks specific",
    ]


def test_the_offline_method_does_not_flag_a_language_that_it_cannot_read(stage):
    angles = {"a": ["Грузовик не проедет под аркой."], "b": []}
    assert not run(stage, settings=", method: offline", angles=angles).warnings


def test_the_shipped_weights_fit_the_labelled_angles():
    lines = (REPOSITORY / "benchmarks/anti_slop/angles.jsonl").read_text("utf-8").splitlines()
    right = [
        (specificity(case["brief"], angle["text"]) >= 0.5) == angle["keep"]
        for case in map(json.loads, lines)
        for angle in case["angles"]
    ]
    assert sum(right) / len(right) >= 0.7


VAGUE = "Success depends on a clear vision for the library."
CHECK = ("check", "anti-slop", "--brief", "brief.md", "--items", "items.txt", "--json")


@pytest.fixture
def files(cli):
    (cli.folder / "brief.md").write_text(BRIEF)
    (cli.folder / "items.txt").write_text(f"{VAGUE}\r\n\n{SHARP[0]}\n")


def test_check_is_offline_without_a_runtime_and_keeps_no_run(cli, server, files):
    results = cli.use(server)(*CHECK).json
    assert [(one["text"], one["keep"]) for one in results] == [(VAGUE, False), (SHARP[0], True)]
    assert all(one.keys() == {"text", "keep", "reason"} and one["reason"] for one in results)
    assert not server.requests and not cli.home.exists()


def test_check_asks_the_model_once(cli, server, files):
    answer = {"swapped": "A choir's cards.", "depends_on": "vision", "off_topic": False}
    server.respond = lambda request: {
        "tests": [{**answer, "item": n, "still_holds": n == 2} for n in (1, 2)]
    }
    results = cli.use(server)(*CHECK, "--runtime", "openai:small").json
    assert [one["keep"] for one in results] == [True, False]
    assert "A choir's cards." in results[1]["reason"]
    assert len(server.requests) == 1


def test_check_fails_when_the_model_that_was_asked_for_does(cli, server, files):
    server.respond = lambda request: Raw(400, '{"error": {"message": "No such model."}}')
    result = cli.use(server)(*CHECK, "--runtime", "openai:small", expect=1)
    assert not result.out and "No such model" in result.err


def test_check_takes_any_validator_and_its_settings(cli):
    result = cli(
        "check", "words", "--items", "-", "--setting", "max=2", stdin="a b\n<think>a b c\n"
    )
    assert result.out == "keep  a b\nFAIL  <think>a b c\n      This has 3 words; the limit is 2.\n"

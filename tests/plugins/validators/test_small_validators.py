import pytest

from protorun import Fault, InvalidFileError, hookimpl
from protorun.text.paths import steps_of

LISTING = """
seats: {a: {}}
rounds:
  - id: list
    ask: a
    prompt: List them.
    output: {type: object, properties: {points: {type: array, minItems: 1}}}
    validate: [%s]
"""
TWO_TURNS = """
seats: {a: {}, b: {}}
rounds:
  - id: speak
    ask: [a, b]
    order: in-turn
    sees: {earlier: {from: speak}}
    prompt: "{{ earlier }}"
    output: {type: object, properties: {to: {type: [string, "null"]}, point: {type: string}}}
    validate: [%s]
"""


def flags(turn):
    return [(note.path, note.status) for note in turn.annotations if note.kind == "flag"]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("one two three", None),
        ("un — deux : l'autre !", None),
        ("one two three four", "too long"),
        ("一二三四五六", None),
        ("一二三四五六七", "too long"),
        ("one", "too short"),
    ],
)
def test_word_limits(stage, text, status):
    stage.script({"a": {"points": [text]}})
    record = stage.run(LISTING % "{use: words, at: points, min: 2, max: 3}")
    assert flags(record.turns[0]) == ([("points.0", status)] if status else [])


def test_a_soft_fault_gets_bounded_repair_and_then_a_flag(stage):
    stage.script({"a": {"points": ["word " * 17]}})
    record = stage.run(LISTING % "{use: words, at: points, max: 15}")
    assert (record.status, len(stage.requests)) == ("completed", 3)
    assert "This has 17 words; the limit is 15." in record.report()


@pytest.mark.parametrize(
    ("points", "setting"), [([True, False, True, True], ""), (["⚡", "", "⚡", "⚡"], ", mark: ⚡")]
)
def test_only_marks_beyond_the_limit_are_faulted(stage, points, setting):
    stage.script({"a": {"points": points}})
    record = stage.run(LISTING % f"{{use: max-marked, at: points, max: 2{setting}}}")
    assert flags(record.turns[0]) == [("points.3", "over the limit")]


def test_the_later_of_two_near_duplicates_is_dropped(stage):
    points = [
        "The lease ends a week after the switch",
        "电梯停在休息平台，老人仍要爬半层楼梯",
        "The lease ends one week after the switch.",
        "The switch happens on a Sunday",
        "电梯停在休息平台，老人仍要爬半层的楼梯",
    ]
    stage.script({"a": {"points": points}})
    turn = stage.run(LISTING % "{use: distinct, at: points, on_fail: drop}").turns[0]
    assert [note.data for note in turn.dropped] == [points[2], points[4]]


def test_a_turn_may_not_repeat_one_that_it_saw(stage):
    stage.script({"speak": {"to": "something else entirely", "point": "Raise the price in June"}})
    record = stage.run(TWO_TURNS % "{use: distinct, at: point, in: earlier}")
    assert [flags(turn) for turn in record.turns] == [[], [("point", "repeated")]]


@pytest.mark.parametrize(
    ("first", "second", "faulty"),
    [(None, "speak.a", ""), ("", "speak.b", "b"), ("", None, "b"), ("speak.b", "speak.a", "a")],
)
def test_a_reference_must_be_to_an_earlier_turn(stage, first, second, faulty):
    stage.script({"a": {"to": first}, "b": {"to": second}})
    record = stage.run(TWO_TURNS % "{use: refers-to, at: to, view: earlier}")
    assert "".join(turn.seat for turn in record.turns if flags(turn)) == faulty
    if faulty == "b":
        assert "one of these ids: speak.a" in stage.requests[-1].as_text()


def test_a_dropped_item_does_not_count_against_those_that_stay(stage):
    points = [{"text": text, "star": True} for text in ("far too many words", "one", "two")]
    stage.script({"a": {"points": points}})
    checks = "{use: words, at: points.text, max: 2, on_fail: drop}, {use: max-marked, at: points.star, max: 2}"
    turn = stage.run(LISTING % checks).turns[0]
    assert (turn.output["points"], flags(turn), turn.repairs) == (points[1:], [], 0)


def test_a_path_may_be_given_as_text(stage):
    class Second:
        def __init__(self, settings):
            pass

        def validate(self, draft, context):
            return [Fault("Not this one.", "points.1")]

    class Plugin:
        @hookimpl
        def protorun_validators(self):
            return {"second": Second}

    stage.plugins.append(Plugin())
    stage.script({"a": {"points": ["x", "y", "z"]}})
    [turn] = stage.run(LISTING % "{use: second, on_fail: drop}").turns
    assert (turn.output, turn.dropped[0].path) == ({"points": ["x", "z"]}, "points.1")


def test_a_number_in_a_path_is_an_index_only_in_a_list():
    assert steps_of("years.2024.0.x", {"years": {"2024": [{}]}}) == ("years", "2024", 0, "x")
    assert steps_of("points.7", {"points": ["x"]}) == ("points", "7")


def test_a_seat_cannot_have_the_name_of_a_validator_in_use(stage):
    protocol = LISTING.replace("{a: {}}", "{a: {}, words: {}}")
    with pytest.raises(InvalidFileError, match="`words` also names a validator"):
        stage.run(protocol % "{use: words, max: 9}")
    assert stage.run(protocol % "").status == "completed"

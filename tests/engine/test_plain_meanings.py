"""A slip with one plain meaning is read on the record. One with two is sent back."""

import json

import pytest

from protorun.engine.replies.extract import read_reply

SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "vote": {"enum": ["yes", "no"]},
        "move": {"enum": ["state", "rebut"]},
        "share": {"type": "number"},
        "count": {"type": "integer"},
        "sure": {"type": "boolean"},
        "votes": {"type": "array", "items": {"enum": ["yes", "no"]}},
        "why": {"type": "string"},
        "list": {"type": "array", "items": {"type": "string"}},
    },
}
LABELS = {"zh": {"move": {"state": "陈述", "rebut": "反驳"}, "other": {"yes": "否决"}}}


def read(text):
    return read_reply(text, "stop", SCHEMA, labels=LABELS)


@pytest.mark.parametrize(
    ("member", "value"),
    [
        ('"share": "0.8"', 0.8),
        ('"count": " 3"', 3),
        ('"sure": "false"', False),
        (r'"votes": "[\"yes\", \"No\"]"', ["yes", "no"]),
        ('"vote": no', "no"),
        ('"votes": [yes, No]', ["yes", "no"]),
        ('"move": "陈述"', "state"),
        ('"move": "rebut（反驳）"', "rebut"),
        ('"why": "所谓"零停机"并不成立"', '所谓"零停机"并不成立'),
        ('"why": ""Zero downtime", they say, is "easy""', '"Zero downtime", they say, is "easy"'),
        (r'"why": "\frac{1}{6}"', r"\frac{1}{6}"),
        (
            r'"why": "2 \times \beta\nSo \(\alpha \neq 1\)"',
            "2 \\times \\beta\nSo \\(\\alpha \\neq 1\\)",
        ),
        (r'"why": "See C:\temp"', r"See C:\temp"),
        (r'"why": "C:\new\table.txt"', r"C:\new\table.txt"),
        (r'"why": "As $x \to 0$"', r"As $x \to 0$"),
        (r'"why": "\frac{1}{n} \to 0"', r"\frac{1}{n} \to 0"),
        (r'"why": "Match \bfoo\b"', r"Match \bfoo\b"),
    ],
)
def test_one_meaning_is_read_and_noted(member, value):
    reading = read(f"{{{member}}}")
    assert (reading.faults, [*reading.value.values()]) == ([], [value])
    assert reading.tolerated


@pytest.mark.parametrize(
    "member",
    [
        '"share": "80%"',
        '"share": "0,8"',
        '"count": "15.000"',
        '"count": "three"',
        '"sure": "maybe"',
        '"list": "one, two"',
        r'"votes": "[\"yes\", \"n"',
        '"vote": maybe',
        '"vote": false',
        '"vote": "否决"',
        '"move": "state (反驳)"',
        '"list": ["a" "b"]',
        '"list": ["a"，"b"]',
        '"vote": "yes"}, "list": ["Too slow."]',
        '"list": ["5"x", "6"y"]',
        '"why": "5"x", "move": "6"y"',
        r'"why": "C:\Users\new"',
    ],
)
def test_a_doubtful_one_is_a_fault(member):
    assert read(f"{{{member}}}").faults


@pytest.mark.parametrize(
    "text",
    [
        "a\tb\nnext\nequal\r\nto",
        r"\frac \times \\",
        'say "no", {"a": no}',
        "name\text",
        "$5\ne.g. or $6",
        "Plan C:\nwait",
    ],
)
def test_correct_json_is_left_alone(text):
    reading = read(json.dumps({"why": text}))
    assert (reading.value, reading.tolerated) == ({"why": text}, [])


@pytest.mark.parametrize(
    "first",
    [
        '{"vote": "no", "share": "high"}',
        "{vote: 'no'}",
        '{"Vote": "never"}',
        '{"decision": "no"}',
        '{"vote": "no" "why": "Slow."}',
        '[{"vote": "no"}]',
        "```yaml\nvote: no\n```",
        "**Vote:** No.",
        "My vote is no.",
    ],
)
def test_a_faulty_answer_is_still_a_rival(first):
    reading = read(f'{first}\nHad the tests passed I would have sent {{"vote": "yes"}}')
    assert "more than one answer" in reading.faults[0]


@pytest.mark.parametrize(
    "around", ['With {"retries": 3} it holds.', "Vote: yes", "My vote is no surprise."]
)
def test_an_unrelated_or_agreeing_text_is_no_rival(around):
    assert read(f'{around} {{"vote": "yes"}}').value == {"vote": "yes"}


def test_a_misspelt_optional_key_does_not_swallow_what_it_holds():
    schema = {"type": "object", "properties": {"risks": {"type": "array"}}}
    assert "Did you mean `risks`?" in read_reply('{"Risks": ["Slow."]}', "stop", schema).faults[0]
    assert not read_reply('{"risks": [], "mood": "calm"}', "stop", schema).faults


@pytest.mark.parametrize(
    "text",
    [
        "I doubt it.</think>Keep cron.",
        "I doubt it. </think> Keep cron.",
        "Hm</think>still hm</think>\nKeep cron.",
        "I doubt it.[/THINK]Keep cron.",
        "◁think▷Hm.◁/think▷Keep cron.",
        "<seed:think>Hm.</seed:think>Keep cron.",
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>Keep cron.<|END_RESPONSE|>",
        "<|begin_of_thought|>Hm.<|end_of_thought|><|begin_of_solution|>Keep cron.<|end_of_solution|>",
        "Hm.<|end|><|start|>assistant<|channel|>final<|message|>Keep cron.<|return|>",
        "Thinking...\nHm.\n...done thinking.\n\nKeep cron.",
        "analysisThe user asks.assistantfinalKeep cron.",
        "<|channel>thought\nHm.<channel|>Keep cron.",
        "Keep cron.\n<think>Or not?</think>",
    ],
)
def test_reasoning_is_no_part_of_the_turn(text):
    reading = read_reply(text, "stop", None)
    assert (reading.value, reading.tolerated) == ("Keep cron.", ["a reasoning block"])


@pytest.mark.parametrize(
    "text",
    [
        "Split at `</think>` first.",
        'Split at "</think>" first.',
        "The </think> tag ends it.",
        "It ends with </think>.",
        "模型会输出</think>标签。",
        "It prints:\n\n    </think>\n\nand stops.",
        "Wrap it in <think>…</think> tags.",
        "<answer>Yes</answer>\n<reasoning>It is cheap.</reasoning>",
    ],
)
def test_a_marker_that_is_written_about_stays(text):
    assert read_reply(text, "stop", None).value == text


def test_a_marker_inside_json_stays():
    assert read('```json\n{"why": "Hm.</think>No."}\n```').value == {"why": "Hm.</think>No."}
    assert read('So: {"why": "Hm.</think>No."}').value == {"why": "Hm.</think>No."}


@pytest.mark.parametrize(
    "text",
    [
        "Well.\n" + "We should keep cron.\n" * 260,
        "We should keep cron. It is safe. " * 130,
        "我们应该保留定时任务。" * 260,
        "保留定时任务，" * 260,
        "".join(f"{n}. Keep cron\n" for n in range(260)),
    ],
    ids=range(5),
)
def test_a_loop_is_a_fault(text):
    assert "says the same thing" in read_reply(text, "stop", None).faults[0]
    assert "says the same thing" in read(json.dumps({"why": text})).faults[0]


def test_a_looping_list_is_a_fault_and_a_list_of_votes_or_a_table_is_not():
    assert read(json.dumps({"list": ["Too slow to restore."] * 260})).faults
    assert not read(json.dumps({"votes": ["yes"] * 260})).faults
    table = "".join(f"| Server {n} | not yet moved |\n" for n in range(260))
    assert not read_reply(table, "stop", None).faults


def test_a_round_table_takes_the_word_that_its_prompt_offers(stage):
    usual = stage.respond
    stage.respond = lambda r: usual(r) | {"action": "陈述"} if r.round == "speak" else usual(r)
    record = stage.run("round-table", {"brief": "是否需要框架？", "min_rounds": 1}, yes=True)
    speeches = [turn for turn in record.turns if turn.round == "speak"]
    assert speeches and {turn.output["action"] for turn in speeches} == {"state"}

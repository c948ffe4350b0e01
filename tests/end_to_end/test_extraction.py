"""Reading a reply never crashes, and never gives a value that the model did not write."""

import json

from hypothesis import given, settings, strategies as st

from protorun.engine.replies.extract import read_reply
from protorun.language.schemas.validate import schema_faults

OBJECT = {"type": "object", "required": ["vote"], "properties": {"vote": {"enum": ["yes", "no"]}}}
SCHEMAS = [
    OBJECT,
    {"type": "array"},
    {"type": "integer"},
    {"type": "string"},
    {},
    {"anyOf": [OBJECT, {"const": "no"}]},
]
PIECES = [
    *(
        "{",
        "}",
        "[",
        "]",
        '"',
        ",",
        ":",
        "\\",
        "\n",
        " ",
        "```",
        "```json\n",
        "<think>",
        "</think>",
    ),
    *('"vote"', '"vote": "YES"', '{"vote": "no"}', "[1, 2]", "null", "1e999", "7", "\\ud800", "中"),
]
# Before a letter, a backspace or a form feed is read as LaTeX.
LETTERS = st.characters(codec="utf-8", exclude_characters="\b\f")
soup = st.lists(st.sampled_from(PIECES) | st.text(LETTERS, max_size=3), max_size=14).map("".join)
values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | soup,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(soup, inner, max_size=3),
    max_leaves=6,
)
answers = st.fixed_dictionaries({"more": values | st.just({"vote": "no"}), "vote": st.just("yes")})
WRAPPINGS = ["@", "```json\n@\n```", "Here it is: @ Thanks!", '<think>{"vote": "no"}</think>@']


def written_in(text):
    """Every JSON value that starts anywhere in the text, apart from letter case and commas."""
    ends = [end for end, mark in enumerate(text, 1) if mark in '}]"0123456789el']
    for start in (start for start, mark in enumerate(text) if mark in '{["-0123456789tfn'):
        for end in ends:
            piece = text[start:end]
            commas = [
                at
                for at, mark in enumerate(piece)
                if mark == "," and piece[at + 1 :].lstrip()[:1] in ("]", "}")
            ]
            for mask in range(2 ** len(commas)):
                gone = {at for bit, at in enumerate(commas) if mask >> bit & 1}
                try:
                    yield json.loads(
                        "".join(c for at, c in enumerate(piece) if at not in gone), strict=False
                    )
                except ValueError:
                    continue


@settings(max_examples=200)
@given(soup, st.sampled_from(SCHEMAS))
def test_an_accepted_value_fits_and_stands_in_the_reply(text, schema):
    reading = read_reply(text, "stop", schema)
    if not reading.faults:
        assert not schema_faults(reading.value, schema)
        stored = json.dumps(reading.value, allow_nan=False, ensure_ascii=False).encode().lower()
        is_bare_text = isinstance(reading.value, str) and reading.value in text
        found = (
            json.dumps(value, ensure_ascii=False).encode(errors="replace").lower()
            for value in written_in(text)
        )
        assert is_bare_text or stored in found


@given(soup)
def test_a_text_answer_is_the_end_of_the_reply(text):
    reading = read_reply(text, "stop", None)
    assert reading.faults or (reading.value and text.rstrip().endswith(reading.value))


@given(answers, st.sampled_from(WRAPPINGS), st.sampled_from([None, 2]))
def test_a_wrapped_answer_comes_back_unchanged(answer, wrapping, indent):
    text = wrapping.replace("@", json.dumps(answer, indent=indent, ensure_ascii=False))
    reading = read_reply(text, "stop", OBJECT)
    assert (reading.faults, reading.value) == ([], answer)


@given(answers, st.sampled_from(WRAPPINGS))
def test_no_beginning_of_an_answer_is_an_answer(answer, wrapping):
    text = json.dumps(answer, ensure_ascii=False)
    for end in range(len(text)):
        assert read_reply(wrapping.partition("@")[0] + text[:end], "stop", OBJECT).faults

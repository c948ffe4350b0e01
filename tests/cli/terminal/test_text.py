"""Replies made readable, and text fitted to columns."""

import json

import pytest
from hypothesis import given, strategies as st
from rich.cells import cell_len

from protorun.cli.terminal.layout import clip, wrap
from protorun.text.escape import printable
from protorun.text.streaming import readable

TEXT = st.text('a "\\/{}[]:,\n\t\x1b拆😀', max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
WORDS = st.text("ab 拆分，é-", max_size=120)


def read(*pieces):
    return readable("".join(pieces), is_whole=True)


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ('{"answer": "yes", "why": "It is che', "answer: yes\nwhy: It is che"),
        ('{"a": "\\u62c6\\u5206 \\ud83d\\ude00 \\"x\\"\\nmore\\u62', 'a: 拆分 😀 "x"\n  more'),
        ('{"none": [], "risks": ["one", "two"], "sure": true}', "risks:\n  - one\n  - two\nsure: true"),
        ('{"list": [{"a": [], "b": 1.5, "c": 2}, {"b": 3}]}', "list:\n  - b: 1.5\n    c: 2\n  - b: 3"),
        ('Here:\n```json\n{"a": "b"}\n```', "Here:\n\na: b"),
        ("Prose with {braces}\n[1] and a note.\n{", "Prose with {braces}\n[1] and a note.\n{"),
        ('{"a": "\\u001b[2Jclear"}', "a: [2Jclear"),
    ],
)  # fmt: skip
def test_a_reply_reads_as_text_before_it_is_whole(reply, shown):
    assert read(reply).strip() == shown


@given(JSON, TEXT, st.booleans())
def test_what_is_shown_only_grows_and_no_text_is_lost(data, last, escaped):
    reply = json.dumps({"data": data, "last": last}, ensure_ascii=escaped)
    shown = read(reply)
    assert all(shown.startswith(readable(reply[:end])) for end in range(len(reply)))
    assert shown.endswith("last: " + printable(last).replace("\n", "\n  "))


@given(st.lists(st.text('{}[]",:\\u d83\n`\x1b\x9b'), max_size=6))
def test_no_reply_breaks_the_reader_or_reaches_the_terminal(pieces):
    shown = read('{"', *pieces)
    assert shown == printable(shown)


@given(WORDS, st.integers(8, 40))
def test_wrapped_text_fits_and_is_all_there(text, width):
    rows = wrap(text, width)
    assert max(map(cell_len, rows)) <= width and cell_len(clip(text, width)) <= width
    assert "".join(rows).replace(" ", "") == text.replace(" ", "")


def test_chinese_fills_the_line_and_words_stay_whole():
    assert wrap("  - 每次 deploy 都要等四十分钟，太慢 indeed", 20) == [
        "  - 每次 deploy 都要",
        "    等四十分钟，太慢",
        "    indeed",
    ]

import unicodedata

import pytest
from hypothesis import given, strategies as st

from protorun_plugins.commands.round_table.document import closing_sections
from protorun_plugins.commands.round_table.watching import speech_so_far
from protorun_plugins.filters.blocks import blocks
from protorun_plugins.filters.diagram import WIDTH, diagram

labels = st.text("ab é单体微服务，。\n\t", max_size=70)


def columns(text):
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def letters(text):
    return sorted(letter for letter in text if letter not in " \n\t+-|<>ov")


@given(
    st.lists(labels, min_size=2, max_size=4),
    st.lists(st.lists(labels, min_size=1, max_size=5), min_size=1, max_size=3),
)
def test_a_matrix_lines_up_and_loses_nothing(heads, rows):
    data = {"columns": heads, "rows": [{"label": row[0], "cells": row[1:]} for row in rows]}
    drawn = diagram({"kind": "matrix", **data})
    bars = {
        tuple(columns(line[:at]) for at, c in enumerate(line) if c in "+|")
        for line in drawn.split("\n")
    }
    assert len(bars) == 1 and max(bars.pop()) < WIDTH
    assert letters(drawn) == letters("".join([*heads, *map("".join, rows)]))


@given(st.lists(labels, min_size=2, max_size=4), st.integers(0, 10))
def test_the_other_diagrams_fit_and_lose_nothing(texts, position):
    first, *rest = texts
    for data in (
        {"kind": "loop", "steps": [{"label": text, "effect": ""} for text in texts]},
        {"kind": "tree", "root": first, "branches": [{"label": "", "leaves": rest}]},
        {
            "kind": "spectrum",
            "left": first,
            "right": "",
            "points": [{"label": t, "position": position} for t in rest],
        },
    ):
        drawn = diagram(data)
        assert max(map(columns, drawn.split("\n"))) <= WIDTH
        assert letters(drawn) == letters("".join(texts))


def test_a_loop_in_chinese():
    steps = [{"label": "服务变多", "effect": "抬高"}, {"label": "cost", "effect": "迫使拆分"}]
    assert diagram({"kind": "loop", "steps": steps}).split("\n") == [
        "     +----------+",
        "+--> | 服务变多 |",
        "|    +----------+",
        "|      | 抬高",
        "|      v",
        "|    +----------+",
        "|    | cost     |",
        "|    +----------+",
        "|      | 迫使拆分",
        "+------+",
    ]


def test_blocks_keep_lists_and_drawings_apart_from_prose():
    found = blocks(
        "# Rift\nOne\ntwo\n\n1. a\n2. b\n\n```\n x\n```\n\n+--+\n|甲|\n+--+\n\n<b>hi</b>"
    )
    assert [block["kind"] for block in found] == ["heading", "text", "list", "code", "code", "text"]
    assert found[2]["items"] == ["a", "b"] and found[4]["text"] == "+--+\n|甲|\n+--+"


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        ("Just stay.", {"conclusions": "Just stay."}),
        (
            "## 最终结论\n甲\n## 未解决问题\n\n## 3. 行动建议：\n乙",
            {"conclusions": "甲", "actions": "乙"},
        ),
        (
            "a\n### The question of cost\n**Open questions**\nb",
            {"conclusions": "a\n### The question of cost", "open_questions": "b"},
        ),
    ],
)
def test_closing_sections(text, sections):
    assert closing_sections(text) == sections


def test_every_start_of_a_reply_shows_a_start_of_its_speech():
    reply = r'{"action": "state", "speech": "a \"b\"\n\u5355\ud83d\ude00 c", "in_short": "d"}'
    shown = [speech_so_far(reply[:end]) for end in range(len(reply) + 1)]
    assert shown[-1] == 'a "b"\n单😀 c' and all(map(str.startswith, shown[1:], shown))

import csv
import io
import json

import pytest

from protorun import CallError, printable

REVIEW = """
    seats: {a: {}, b: {}}
    rounds:
      - {id: talk, ask: [a, b], prompt: Talk., quorum: 1}
      - id: object
        ask: a
        prompt: Object.
        output: {type: object, properties: {points: {type: array, items: {type: string}}}}
        ledger:
          objection: {at: points, prefix: C}
"""
FORMULAS = [
    "=1+1",
    "+1",
    "-2+3",
    "@SUM(A1)",
    " =1",
    "\t=1",
    "\r=1",
    "\x00=1",
    "＝1",
    "a;=1",
    "a\n=1",
    'a;"=1',
]


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def test_csv_has_a_row_for_each_turn_absence_and_entry(stage):
    points = {"points": ["trop cher", '太慢, "really"']}
    stage.script({"talk.a": "one\ntwo", "talk.b": CallError("down"), "object": points})
    rows = rows_of(stage.runner().export(stage.run(REVIEW), "csv"))
    assert [(row["type"], row["id"], row["status"]) for row in rows] == [
        ("turn", "talk.a", "accepted"),
        ("turn", "talk.b", "absent"),
        ("turn", "object.a", "accepted"),
        ("ledger", "C1", "open"),
        ("ledger", "C2", "open"),
    ]
    assert (rows[0]["text"], rows[0]["input_tokens"], rows[0]["cost"]) == ("one\ntwo", "100", "")
    assert json.loads(rows[2]["data"]) == points
    assert (rows[4]["text"], rows[4]["turn"]) == ('太慢, "really"', "object.a")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whatever_the_separator(stage, separator):
    stage.script({"talk": "=cmd|' /C calc'!A0", "object": {"points": FORMULAS}})
    sheet = stage.runner().export(stage.run(REVIEW), "csv")
    cells = [cell for row in csv.reader(io.StringIO(sheet), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))] == []
    assert rows_of(sheet)[3]["text"] == "'=1+1"


def test_json_is_the_record_exactly_and_safe_to_print(stage):
    stage.script({"object": {"points": ["\x1b[2J \x9b31m \u202e 中文"]}})
    record = stage.run(REVIEW)
    text = stage.runner().export(record, "json")
    assert json.loads(text) == record.to_dict()
    assert printable(text) == text
    assert "中文" in text

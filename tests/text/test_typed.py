"""Values and documents as people type them."""

import pytest

from protorun import UsageError
from protorun.text.prose import title_of
from protorun.text.words import detect_language

PROTOCOL = """
inputs:
  count: {type: integer, default: 1}
  share: {type: number, default: 1}
  options: {type: array, items: {type: string}, default: []}
seats: {a: {}}
rounds: [{id: say, ask: a, prompt: Say.}]
"""
CODE = """def total(rows):
    for row in rows:
        if row is not None and row in seen:
            return sum(row)
    # this is the end of it, and not the start
    return None"""


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("count", "15.0", 15),
        ("share", "3.142", 3.142),
        *(("options", f"Paris{mark}Lyon", ["Paris", "Lyon"]) for mark in (", ", ";", " | ", "\n")),
        ("options", "100,200", ["100", "200"]),
        ("options", "f(a),g(b)", ["f(a)", "g(b)"]),
        ("options", "北京、上海", ["北京", "上海"]),
        ("options", '["Paris; France", "Lyon, France"]', ["Paris; France", "Lyon, France"]),
    ],
)
def test_it_is_read_rightly(stage, name, typed, value):
    assert stage.start(PROTOCOL, {name: typed}).record.inputs[name] == value


@pytest.mark.parametrize(
    "inputs",
    [
        {"count": "15.000"},
        {"count": "15,000"},
        {"options": "Paris, France; Lyon, France"},
        {"options": "$1,500,$2,000"},
        {"options": "f(a, b),g"},
        {"options": '"a, b",c'},
    ],
)
def test_or_it_is_called_ambiguous(stage, inputs):
    with pytest.raises(UsageError, match="ambiguous"):
        stage.start(PROTOCOL, inputs)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (f"这段代码对吗？\n{CODE}", "zh"),
        (f"这段代码对吗？\n```\n{CODE}\n```", "zh"),
        (f"Faut-il garder cette boucle ?\n\n{CODE}", "fr"),
        ('Is it right to print "你好" here?', "en"),
        (CODE, "en"),
        (
            "这条查询对吗？\nSELECT name\nFROM all_of_the staff\nWHERE pay is not null and id in x",
            "zh",
        ),
        (
            "为什么报错？\nValueError: the length of the values does not match that of the index",
            "zh",
        ),
        ("这话对吗？\n> It is not safe to run the old server after the end of June.", "zh"),
    ],
    ids=range(8),
)
def test_code_does_not_decide_the_language(text, language):
    assert detect_language(text, ["en", "fr", "zh"]) == language


@pytest.mark.parametrize(
    "text",
    [
        '---\ntitle: "Replace the batch"\n---\nWe run payroll.',
        "---\nauthor: ops\n---\n\n# Replace the batch\nWe run payroll.",
        "+++\ntitle = 'Replace the batch'\n+++\nWe run payroll.",
        "<!-- draft\n2 -->\n===\nReplace the batch\n===",
    ],
    ids=range(4),
)
def test_a_document_is_listed_by_its_title(stage, text):
    record = stage.run("round-table", {"brief": text, "min_rounds": 1}, yes=True)
    assert title_of(text) == stage.runner().runs()[0].subject == "Replace the batch"
    assert record.report().startswith("# Round table: Replace the batch\n")
    assert ">Replace the batch</h1>" in stage.runner().export(record, "html")

"""The examples of docs/language.md. A fragment is run inside a protocol that has what it needs."""

import json

import pytest

from protorun.language.loading.yaml import parse_yaml
from protorun.language.schemas.validate import bundled_schema, schema_faults
from protorun.testing import run_scripted
from support.pages import blocks_of

EXAMPLES = [block for block in blocks_of("language.md") if block.language == "yaml"]
TEXT = {"type": "string"}


def example(start):
    (block,) = (block for block in EXAMPLES if block.text.startswith(start))
    return parse_yaml(block.text, block.place).value


def ask(round_id, **fields):
    output = {"type": "object", "properties": fields}
    return {"id": round_id, "ask": "a", "prompt": "Speak.", "output": output}


def list_of(**fields):
    return {
        "type": "array",
        "items": {"type": "object", "required": [*fields], "properties": fields},
    }


def around(rounds, **seats):
    return {"protorun": 1, "name": "example", "seats": {"a": {}, **seats}, "rounds": rounds}


def run(folder, protocol, inputs=None, **script):
    (folder / "example.yaml").write_text(json.dumps(protocol))
    record = run_scripted(folder / "example.yaml", inputs, **script)
    assert record.status == "completed", record.error
    return record


@pytest.mark.parametrize("block", EXAMPLES, ids=lambda block: block.place)
def test_every_example_has_the_shape_of_the_language(block):
    written = parse_yaml(block.text, block.place)
    written.raise_faults()
    value, plain = written.value, {"id": "one", "ask": "a", "prompt": "Speak."}
    if isinstance(value, list):
        kinds = {"ask", "judge", "gate", "cast", "repeat"}
        wholes = [around([one if kinds & set(one) else {**plain, **one} for one in value])]
    else:
        wholes = [{**around([plain]), **value}, around([{**plain, **value}])]
    faults = [schema_faults(whole, bundled_schema("protocol.schema")) for whole in wholes]
    assert [] in faults, faults


def test_the_opening_example_stops_when_the_seats_agree(tmp_path):
    replies = {"a": {"answer": "yes"}, "b": [{"answer": "no"}, {"answer": "no"}, {"answer": "yes"}]}
    record = run(tmp_path, example("protorun: 1"), {"brief": "Rewrite?"}, replies=replies)
    assert [verdict.result["unanimous"] for verdict in record.verdicts] == [False, True]


def test_the_gate_example_takes_each_kind_of_answer(tmp_path):
    moderate = ask("moderate", question=TEXT, clashes={"type": "array", "items": TEXT})
    moderate["ledger"] = {"contradiction": {"at": "clashes", "prefix": "C"}}
    cast = {"id": "join", "cast": {"group": "guests", "add": "{{ [] }}"}}
    loop = {"id": "talk", "repeat": {"max": 5}, "rounds": [moderate, *example("- id: next"), cast]}
    gates = {
        "next:2": {"choice": "steer", "text": "And the cost?"},
        "next:3": {"choice": "invite", "fields": {"role": "auditor"}},
        "next:4": {"choice": "rule", "fields": {"C1": "The first is right."}},
    }
    (tmp_path / "roles").mkdir()
    (tmp_path / "roles/auditor.md").write_text("You check the figures.")
    protocol = around([loop], guests={"roles": []})
    record = run(tmp_path, protocol, gates=gates, yes=True, replies={"a": {"question": "Why?"}})
    assert [gate.choice for gate in record.gates] == ["continue", "steer", "invite", "rule", "end"]
    assert [gate.by_default for gate in record.gates] == [True, False, False, False, True]
    assert [gate.shared["question"] for gate in record.gates[:2]] == ["Why?", "And the cost?"]


def test_the_validator_example_repairs_and_then_flags(tmp_path):
    frame = {**ask("frame", angles=list_of(potential=TEXT)), **example("validate:")}
    record = run(tmp_path, around([frame]), replies={"a": {"angles": [{"potential": "so " * 16}]}})
    (turn,) = record.turns
    assert (turn.repairs, [note.status for note in turn.annotations]) == (2, ["too long"])


def test_the_ledger_example_numbers_objections_and_accounts_for_them(tmp_path):
    review, synthesis = example("- id: review")
    accounts = list_of(id=TEXT, status={"enum": ["met"]}, reason=TEXT)
    rounds = [
        {**ask("review", objections=list_of(claim=TEXT)), **review},
        {**ask("synthesis", objections=accounts), **synthesis, "prompt": "{{ open_points }}"},
    ]
    replies = {"review": {"objections": [{"claim": "Slow."}, {"claim": "Dear."}]}}
    ledger = run(tmp_path, around(rounds), replies=replies).ledger
    assert [(one.id, one.text, one.status) for one in ledger] == [
        ("C1", "Slow.", "met"),
        ("C2", "Dear.", "met"),
    ]

import json

import jsonschema
import pytest
from hypothesis import given, strategies as st

from protorun.engine.replies.extract import read_reply
from protorun_plugins.runtimes.portable_schema import BOUNDS, portable_schema
from support.examples import example_of

TEXT = {"type": "string"}


def holding(field, **more):
    return {"type": "object", "required": ["x"], "properties": {"x": field}, **more}


@pytest.mark.parametrize(
    ("field", "core"),
    [
        ({"type": "string", "minLength": 3, "pattern": "^a"}, TEXT),
        ({"const": "a"}, {"type": "string", "enum": ["a"]}),
        ({"type": ["string", "null"]}, {"anyOf": [TEXT, {"type": "null"}]}),
        ({"enum": ["a", None]}, {"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "null"}]}),
        ({"type": "string", "oneOf": [{"maxLength": 1}, {"minLength": 5}]}, TEXT),
        ({"$ref": "#/$defs/a~1b"}, TEXT),
        ({"type": "integer", "minimum": 1, "multipleOf": 2}, {"type": "integer", "minimum": 1}),
    ],
)
def test_a_field_is_reduced_to_the_core(field, core):
    reduced = portable_schema(holding(field, **{"$defs": {"a/b": TEXT}}), bounds=BOUNDS)
    assert reduced["properties"]["x"] == core


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "array", "items": TEXT},
        {"type": "object"},
        holding({}),
        holding(True),
        holding({"type": "array"}),
        holding({"type": "array", "prefixItems": [TEXT], "items": {"type": "integer"}}),
        holding({"$ref": "#"}),
        holding({"$ref": "#/properties/x"}),
        holding(TEXT, additionalProperties=TEXT),
        holding(TEXT, allOf=[{"required": ["y"]}]),
        holding(TEXT, **{"if": {}, "then": {"properties": {"y": TEXT}}}),
    ],
)
def test_what_the_core_cannot_say_is_not_sent(schema):
    assert portable_schema(schema) is None


def test_only_a_null_that_stands_for_a_missing_field_is_removed():
    item = {"properties": {"gone": TEXT, "meant": {"type": ["string", "null"]}, "due": TEXT}}
    schema = holding({"type": "array", "items": {**item, "required": ["due"]}})
    sent = json.dumps({"x": [{"gone": None, "meant": None, "due": None}]})
    assert read_reply(sent, "stop", schema).value == {"x": [{"meant": None, "due": None}]}


def objects(fields):
    named = st.dictionaries(st.sampled_from("abcd"), st.tuples(fields, st.booleans()), min_size=1)
    return named.map(
        lambda found: {
            "type": "object",
            "properties": {name: field for name, (field, _) in found.items()},
            "required": [name for name, (_, required) in found.items() if required],
        }
    )


LEAVES = st.sampled_from([TEXT, {"type": "integer"}, {"enum": ["a", "b"]}, {"type": "boolean"}])
FIELDS = st.recursive(
    LEAVES,
    lambda inner: objects(inner) | inner.map(lambda item: {"type": "array", "items": item}),
    max_leaves=6,
)


@given(objects(FIELDS))
def test_a_strict_reply_that_declines_every_optional_field_fits_the_full_schema(schema):
    def sparest(core):
        if "anyOf" in core:
            return None
        if "properties" in core:
            assert core["required"] == list(core["properties"])
            return {name: sparest(field) for name, field in core["properties"].items()}
        return [sparest(core["items"])] if "items" in core else example_of(core)

    reply = json.dumps(sparest(portable_schema(schema, optional="nullable")))
    assert jsonschema.Draft202012Validator(schema).is_valid(read_reply(reply, "stop", schema).value)

import subprocess
import sys

import pytest
from hypothesis import given, settings, strategies as st
from jsonschema import Draft202012Validator

from protorun.testing import sample_of

TREE = {
    "type": "object",
    "required": ["kids"],
    "properties": {"kids": {"type": "array", "items": {"$ref": "#"}}},
}
CHAIN = {
    "type": "object",
    "required": ["next"],
    "properties": {"next": {"anyOf": [{"$ref": "#/$defs/chain"}, {"type": "null"}]}},
}

AWKWARD = [
    {},
    TREE,
    {"$ref": "#/$defs/chain", "$defs": {"chain": CHAIN}},
    {"type": "string", "pattern": r"^[A-Z]{2}-\d{3,}(a|b)[^a-z]\w+$"},
    {"type": "string", "pattern": "^[a-f]+$", "minLength": 12},
    {"type": "string", "pattern": "^(?=.*7)[0-9]$", "examples": ["7"]},
    {"type": ["null", "integer"], "exclusiveMaximum": -3},
    {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
    {"type": "integer", "minimum": 7, "multipleOf": 5},
    {"type": "array", "minItems": 4, "uniqueItems": True, "items": {"type": "string", "maxLength": 3}},
    {"type": "array", "minItems": 3, "uniqueItems": True, "items": {"enum": ["a", "b", "c"]}},
    {"type": "array", "prefixItems": [{"const": 1}, {"type": "boolean"}], "items": False},
    {"type": "array", "items": {"type": "integer"}, "contains": {"minimum": 50}},
    {"type": "object", "minProperties": 2, "additionalProperties": {"type": "number"}},
    {"type": "object", "minProperties": 1, "propertyNames": {"enum": ["A", "B"]}},
    {"required": ["unlisted"]},
    {"allOf": [{"properties": {"a": {"type": "integer"}}}, {"required": ["a"], "properties": {"a": {"minimum": 9}}}]},
    {"oneOf": [{"type": "integer"}, {"type": "number"}, {"type": "string"}]},
    {"type": "string", "enum": [1, "one"]},
]  # fmt: skip


@pytest.mark.parametrize("schema", AWKWARD, ids=range(len(AWKWARD)))
def test_a_sample_fits_an_awkward_schema(schema):
    Draft202012Validator(schema).validate(sample_of(schema))


def bounded(kind, low_key, high_key, lowest):
    def make(low, span):
        return {"type": kind, low_key: low, high_key: low + span}

    return st.builds(make, st.integers(lowest, 60), st.integers(0, 5))


LEAVES = st.one_of(
    bounded("string", "minLength", "maxLength", 0),
    bounded("integer", "minimum", "maximum", -60),
    st.just({"type": "boolean"}),
    st.lists(st.text("ab", max_size=2), min_size=1, unique=True).map(
        lambda values: {"enum": values}
    ),
)


def containers(inner):
    return st.one_of(
        st.builds(lambda items, n: {"type": "array", "items": items, "minItems": n, "maxItems": n + 1}, inner, st.integers(0, 2)),
        st.dictionaries(st.text("ab", max_size=3), inner, max_size=3).map(lambda own: {"type": "object", "properties": own, "required": [*own]}),
        st.lists(inner, min_size=1, max_size=2).map(lambda branches: {"anyOf": branches}),
    )  # fmt: skip


@settings(max_examples=30)
@given(st.recursive(LEAVES, containers, max_leaves=6), st.integers(0, 3))
def test_a_sample_fits_any_plain_schema(schema, items):
    Draft202012Validator(schema).validate(sample_of(schema, items=items))


def test_each_text_names_its_marker_and_its_place():
    schema = {"properties": {"why": {"items": {"type": "string"}}}}
    assert sample_of(schema, "a", items=2) == {"why": ["a (why.0)", "a (why.1)"]}
    assert sample_of(None, "a") == "a"


def test_only_the_contract_needs_pytest():
    code = (
        "import sys; from protorun.testing import run_scripted, sample_of;"
        "assert 'pytest' not in sys.modules; from protorun.testing import RuntimeContract"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

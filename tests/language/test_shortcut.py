"""The shortcut past `jsonschema` must never pass what that package would refuse."""

import random

from jsonschema import Draft202012Validator

from protorun.language.schemas import meta_schema
from protorun.language.schemas.shortcut import surely_fits

SCALARS = [None, True, False, 0, 1, 1.0, 2, 2.5, -1, "", "a", "b", "ab", "1"]
TYPES = ["string", "object", "array", "number", "integer", "boolean", "null"]
KEYS = ["a", "b", "ab"]
COUNTS = ["minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"]
BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
UNHANDLED = ["prefixItems", "patternProperties", "contains", "multipleOf", "unevaluatedProperties"]


def any_value(dice, depth=2):
    kind = dice.randrange(4) if depth else 0
    if kind == 2:
        return [any_value(dice, depth - 1) for _ in range(dice.randrange(3))]
    if kind == 3:
        return {key: any_value(dice, depth - 1) for key in dice.sample(KEYS, dice.randrange(3))}
    return dice.choice(SCALARS)


def any_schema(dice, depth, *, refer=True):
    if not depth or dice.random() < 0.1:
        return dice.choice([True, False, {"type": dice.choice(TYPES)}])

    def inner():
        return any_schema(dice, depth - 1, refer=refer)

    makers = {
        **dict.fromkeys([*COUNTS, *BOUNDS], lambda: dice.randrange(3)),
        **dict.fromkeys(["items", "additionalProperties", "propertyNames", "not"], inner),
        **dict.fromkeys(["if", "then", "else", "contains", "unevaluatedProperties"], inner),
        **dict.fromkeys(["allOf", "anyOf", "oneOf", "prefixItems"], lambda: [inner(), inner()]),
        **dict.fromkeys(["properties", "patternProperties"], lambda: {dice.choice(KEYS): inner()}),
        "type": lambda: dice.choice([dice.choice(TYPES), dice.sample(TYPES, 2)]),
        "enum": lambda: [any_value(dice, 1) for _ in range(4)],
        "const": lambda: any_value(dice, 1),
        "required": lambda: dice.sample(KEYS, 1),
        "dependentRequired": lambda: {"a": ["b"]},
        "uniqueItems": lambda: dice.random() < 0.8,
        "pattern": lambda: dice.choice(["^a", "b$", r"\d"]),
        "multipleOf": lambda: 2,
        "format": lambda: "email",
        **({"$ref": lambda: "#/$defs/part"} if refer else {}),
    }
    return {keyword: makers[keyword]() for keyword in dice.sample([*makers], dice.randint(1, 4))}


def test_it_agrees_with_jsonschema_on_generated_schemas_and_values():
    dice, passed, refused = random.Random(9), 0, 0
    for _ in range(2500):
        part = any_schema(dice, 1, refer=False)
        schema = {"allOf": [any_schema(dice, 2)], "$defs": {"part": part}}
        official = Draft202012Validator(schema)
        for value in (any_value(dice) for _ in range(6)):
            is_valid = official.is_valid(value)
            # Under `not`, a wrong refusal would show as a wrong pass.
            opposite = {"not": schema["allOf"][0], "$defs": {"part": part}}
            quick = surely_fits(value, schema), surely_fits(value, opposite)
            assert quick in ((is_valid, not is_valid), (False, False)), (schema, value)
            passed, refused = passed + quick[0], refused + quick[1]
    assert min(passed, refused) > 2000


def test_what_it_does_not_handle_is_left_undecided():
    for keyword in [*UNHANDLED, "$id", "$dynamicRef", "invented"]:
        assert not surely_fits(1, {keyword: {}})
    assert not surely_fits(1, {"$schema": "http://json-schema.org/draft-04/schema#"})
    assert not surely_fits([True], {"const": [1]})
    assert not surely_fits((1,), {"not": {"type": "string"}})
    assert not surely_fits(1, {"$ref": "#"})


def test_the_meta_schema_is_the_same_from_the_files_and_from_their_package(monkeypatch):
    assert meta_schema._files()
    from_files = meta_schema.meta_schema()
    monkeypatch.setattr(meta_schema, "_files", dict)
    assert meta_schema.meta_schema.__wrapped__() == from_files

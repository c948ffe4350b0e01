from jsonschema import Draft202012Validator

from protorun.language.schemas.definition import definition_faults

KEYWORDS = [
    *("type", "properties", "items", "prefixItems", "required", "enum", "minItems", "multipleOf"),
    *("anyOf", "not", "additionalProperties", "$defs", "dependentRequired", "dependencies"),
    *("description", "format", "unevaluatedItems", "contentSchema", "$anchor", "definitions"),
]
VALUES = [-1, 2, "string", "1 x", True, [], ["a", "a"], [{}], {"a": {"type": "x"}}, {"type": 1}]


def test_a_schema_is_at_fault_exactly_when_the_official_meta_schema_says_so():
    official = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    for keyword in KEYWORDS:
        for value in VALUES:
            schema = {"properties": {"inner": {keyword: value}}}
            assert bool(definition_faults(schema)) != official.is_valid(schema), schema

"""The control that suits an input of a protocol, or a field of a gate."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    help: str
    kind: Literal["select", "suggest", "number", "text", "list"]
    required: bool
    value: str
    # Each value with what to call it.
    options: Mapping[str, str]
    schema: Mapping[str, Any]


def as_typed(value: Any) -> str:
    """What a person would type for the value. The runner reads it back by the schema."""
    if value == []:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def control(
    name: str, schema: Mapping[str, Any], words: Mapping[str, str], names: Mapping[str, str]
) -> Control:
    """`names` has what to call some of the values, such as the ids of roles."""
    kind: Literal["select", "suggest", "number", "text", "list"] = "text"
    options = {one: names.get(one, one) for one in map(as_typed, schema.get("enum", ()))}
    if options:
        kind = "suggest" if schema.get("format") == "guest" else "select"
    elif schema.get("type") == "boolean":
        kind, options = "select", {"false": words["no"], "true": words["yes"]}
    elif schema.get("type") in ("integer", "number"):
        kind = "number"
    elif schema.get("type") == "array":
        kind = "list"
    plain = name.replace("_", " ").capitalize()
    label = schema.get("title") or words.get(f"input_{name}", plain)
    about, value = str(schema.get("description", "")), as_typed(schema.get("default", ""))
    return Control(name, str(label), about, kind, "default" not in schema, value, options, schema)

"""The control that suits an input of a protocol or a field of a gate, and reading it back."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

Schema = Mapping[str, Any]
Kind = Literal["select", "suggest", "number", "text", "list", "json"]
_KINDS: dict[str, Kind] = {
    "boolean": "select",
    "integer": "number",
    "number": "number",
    "array": "list",
    "object": "json",
}
_BULLET = re.compile(r"^[-*•]\s+")
_NAMES_ON_ONE_LINE = re.compile(r"[a-z][\w-]*(\s*[,;]\s*[a-z][\w-]*)+", re.ASCII)


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    help: str
    kind: Kind
    required: bool
    value: str
    # Each value that it, or a line of it, may take, with what to call that.
    options: Mapping[str, str]
    schema: Schema


def _type(schema: Any) -> str:
    declared = schema.get("type", ()) if isinstance(schema, Mapping) else ()
    types = [declared] if isinstance(declared, str) else declared
    return next((str(one) for one in types if one != "null"), "")


def _kind(schema: Schema) -> Kind:
    if schema.get("enum"):
        return "suggest" if schema.get("format") == "guest" else "select"
    if _type(schema) == "array" and _type(schema.get("items")) in ("array", "object"):
        return "json"
    return _KINDS.get(_type(schema), "text")


def _word(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_typed(value: Any, schema: Schema) -> str:
    """What the control shows for the value."""
    if value is None and not schema.get("enum"):
        return ""
    is_lines = _kind(schema) == "list" and isinstance(value, list)
    return "\n".join(map(_word, value)) if is_lines else _word(value)


def control(
    name: str, schema: Schema, words: Mapping[str, str], names: Mapping[str, str]
) -> Control:
    """`names` has what to call some of the values, such as the ids of roles."""
    kind, items = _kind(schema), schema.get("items")
    allowed = (items if kind == "list" and isinstance(items, Mapping) else schema).get("enum", ())
    options = {one: names.get(one, one) for one in map(_word, allowed)}
    if kind == "select" and not options:
        options = {"false": words["no"], "true": words["yes"]}
    label = schema.get("title") or words.get(f"input_{name}", name.replace("_", " ").capitalize())
    about, value = str(schema.get("description", "")), as_typed(schema.get("default"), schema)
    return Control(name, str(label), about, kind, "default" not in schema, value, options, schema)


def values_of(texts: Mapping[str, str], schemas: Mapping[str, Schema]) -> dict[str, Any]:
    """What the controls hold. The runner types and checks whatever is left as text."""
    values = {}
    for name, text in texts.items():
        schema = schemas.get(name, {})
        if text.strip():
            values[name] = _items(text, schema) if _kind(schema) == "list" else text
        elif schema.get("default") is not None and _kind(schema) in ("text", "list"):
            values[name] = ""  # It was emptied on purpose.
    return values


def _items(text: str, schema: Schema) -> Any:
    """Each line is one item, whatever commas it has."""
    is_json = text.lstrip().startswith(('["', "[]"))
    if is_json or schema.get("format") == "lines" or _NAMES_ON_ONE_LINE.fullmatch(text.strip()):
        return text
    items = schema.get("items")
    if isinstance(items, Mapping) and items.get("format") == "guest":
        return text
    lines = [_BULLET.sub("", line.strip()) for line in text.splitlines() if line.strip()]
    if _type(items) not in ("", "string"):
        with suppress(ValueError, RecursionError):
            return [*map(json.loads, lines)]
    return lines

"""The core of a JSON Schema that hosted services accept in strict mode.

The prompt states the bounds that are left out here, and the runner checks the full schema.
"""

from collections.abc import Mapping
from typing import Any

_DEEPEST = 10
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number"}


class _NotPortable(Exception):
    """Strict mode would forbid replies that the schema allows."""


def portable_schema(schema: Mapping[str, Any]) -> dict[str, Any] | None:
    """Closed objects with every field required, or None where that cannot say the schema."""
    try:
        core = _core(schema, schema, 0)
    except _NotPortable:
        return None
    return core if core.get("type") == "object" else None


def _core(schema: Any, root: Mapping[str, Any], depth: int) -> dict[str, Any]:
    if not isinstance(schema, Mapping) or depth > _DEEPEST:
        raise _NotPortable
    if "$ref" in schema:
        target: Any = root
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step, {})
        return _core(target, root, depth + 1)
    if "enum" in schema or "const" in schema:
        values = list(schema["enum"]) if "enum" in schema else [schema["const"]]
        kinds = {_JSON_TYPES.get(type(value)) for value in values}
        if len(kinds) != 1 or None in kinds:
            raise _NotPortable
        return {"type": kinds.pop(), "enum": values}
    if "properties" in schema:
        fields = {name: _core(one, root, depth + 1) for name, one in schema["properties"].items()}
        closed = {"required": list(fields), "additionalProperties": False}
        return {"type": "object", "properties": fields, **closed}
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return {"anyOf": [_core(option, root, depth + 1) for option in options]}
    if "items" in schema:
        return {"type": "array", "items": _core(schema["items"], root, depth + 1)}
    declared = schema.get("type", "object")
    if {"object", "array"} & ({declared} if isinstance(declared, str) else set(declared)):
        raise _NotPortable
    return {"type": declared}

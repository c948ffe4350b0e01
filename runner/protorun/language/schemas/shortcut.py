"""Passing a value that plainly fits its schema, without the `jsonschema` package.

Importing that package is a quarter of a short run. It stays the authority: whatever does not fit,
and any keyword or type that is not handled exactly here, goes to it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

Formats = Mapping[str, Callable[[Any], object]]

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_TYPES = {
    str: "string",
    dict: "object",
    list: "array",
    int: "number",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
# `if` reads `then` and `else`.
_INERT = frozenset(
    ["title", "description", "default", "examples", "deprecated", "$comment", "$defs"]
) | {"then", "else"}
_DEFINITION = re.compile(r"#/\$defs/([\w-]+)")


class _Undecided(Exception):
    pass


def surely_fits(value: Any, schema: Any, formats: Formats | None = None) -> bool:
    """True only if the value fits. False says nothing. `schema` must be plain JSON data."""
    try:
        return _Reading(schema, formats or {}).fits(value, schema)
    except Exception:
        return False


def _kind(value: Any) -> str:
    if type(value) not in _TYPES:
        raise _Undecided
    return _TYPES[type(value)]


def _is(value: Any, name: str) -> bool:
    if name == "integer":
        return type(value) is int or (type(value) is float and value.is_integer())
    if name not in _TYPES.values():
        raise _Undecided
    return _TYPES[type(value)] == name


def _equal(value: Any, other: Any) -> bool:
    # In Python, and at any depth, True equals 1.
    if _kind(value) != _kind(other) or value != other:
        return False
    if value and isinstance(value, list | dict):
        raise _Undecided
    return True


def _distinct(items: list[Any]) -> bool:
    if any(type(item) is not str for item in items):
        raise _Undecided
    return len(set(items)) == len(items)


class _Reading:
    def __init__(self, root: Any, formats: Formats) -> None:
        self.root, self.formats = root, formats

    def fits(self, value: Any, schema: Any) -> bool:
        if isinstance(schema, bool):
            return schema
        kind = _kind(value)
        # All are looked at, since one that is unknown can change what the others mean.
        fitting = True
        for keyword, bound in schema.items():
            if keyword not in _INERT:
                about, holds = _RULES[keyword]
                if about in (None, kind) and not holds(self, value, bound, schema):
                    fitting = False
        return fitting

    def reference(self, value: Any, reference: str, _: Any) -> bool:
        if reference == "#":
            return self.fits(value, self.root)
        if found := _DEFINITION.fullmatch(reference):
            return self.fits(value, self.root["$defs"][found[1]])
        raise _Undecided

    def draft(self, _value: Any, address: str, _: Any) -> bool:
        if address != _DRAFT:
            raise _Undecided
        return True

    def condition(self, value: Any, test: Any, schema: Any) -> bool:
        return self.fits(value, schema.get("then" if self.fits(value, test) else "else", True))

    def properties(self, value: Any, known: Any, _: Any) -> bool:
        return all(self.fits(item, known[key]) for key, item in value.items() if key in known)

    def others(self, value: Any, inner: Any, schema: Any) -> bool:
        known = schema.get("properties", ())
        return all(self.fits(item, inner) for key, item in value.items() if key not in known)

    def count(self, value: Any, options: list[Any]) -> int:
        return sum(self.fits(value, option) for option in options)


# By keyword: the one type that it is about, if any, and the test. A test is given the reading,
# the value, the keyword's bound and the whole schema.
_RULES: dict[str, tuple[str | None, Callable[[_Reading, Any, Any, Any], Any]]] = {
    "$schema": (None, _Reading.draft),
    "$ref": (None, _Reading.reference),
    "if": (None, _Reading.condition),
    "type": (None, lambda r, v, b, s: _is(v, b) if type(b) is str else any(_is(v, n) for n in b)),
    "enum": (None, lambda r, v, b, s: any(_equal(v, one) for one in b)),
    "const": (None, lambda r, v, b, s: _equal(v, b)),
    "allOf": (None, lambda r, v, b, s: all(r.fits(v, one) for one in b)),
    "anyOf": (None, lambda r, v, b, s: any(r.fits(v, one) for one in b)),
    "oneOf": (None, lambda r, v, b, s: r.count(v, b) == 1),
    "not": (None, lambda r, v, b, s: not r.fits(v, b)),
    "format": (None, lambda r, v, b, s: b not in r.formats or r.formats[b](v)),
    "properties": ("object", _Reading.properties),
    "additionalProperties": ("object", _Reading.others),
    "propertyNames": ("object", lambda r, v, b, s: all(r.fits(key, b) for key in v)),
    "required": ("object", lambda r, v, b, s: all(key in v for key in b)),
    "dependentRequired": (
        "object",
        lambda r, v, b, s: all(name in v for key in b if key in v for name in b[key]),
    ),
    "minProperties": ("object", lambda r, v, b, s: len(v) >= b),
    "maxProperties": ("object", lambda r, v, b, s: len(v) <= b),
    "items": ("array", lambda r, v, b, s: all(r.fits(item, b) for item in v)),
    "minItems": ("array", lambda r, v, b, s: len(v) >= b),
    "maxItems": ("array", lambda r, v, b, s: len(v) <= b),
    "uniqueItems": ("array", lambda r, v, b, s: not b or _distinct(v)),
    "minLength": ("string", lambda r, v, b, s: len(v) >= b),
    "maxLength": ("string", lambda r, v, b, s: len(v) <= b),
    "pattern": ("string", lambda r, v, b, s: re.search(b, v)),
    "minimum": ("number", lambda r, v, b, s: not v < b),
    "maximum": ("number", lambda r, v, b, s: not v > b),
    "exclusiveMinimum": ("number", lambda r, v, b, s: not v <= b),
    "exclusiveMaximum": ("number", lambda r, v, b, s: not v >= b),
}

"""Placeholder values that fit a JSON Schema."""

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any

from protorun.language.model import Schema
from protorun.language.schemas.patterns import text_matching
from protorun.language.schemas.subschemas import dereference
from protorun.language.schemas.validate import schema_faults
from protorun.text.paths import Path, dotted

# From this depth on only what is required is made, so that a recursive schema ends.
_SPARE_DEPTH = 6
_MAX_DEPTH = 24
_TELLTALES = {
    "object": ("properties", "required", "additionalProperties", "minProperties"),
    "array": ("items", "prefixItems", "minItems", "contains"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
# With only these keywords the first candidate is right, and checking it would be wasted time.
_PLAIN = {
    *("type", "title", "description", "properties", "required", "additionalProperties"),
    *("items", "minItems", "maxItems", "minLength", "maxLength", "$defs", "wanted"),
}
_FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "email": "sample@example.com",
    "uri": "https://example.com/",
}


def sample_of(schema: Schema | None, marker: str = "sample", *, items: int = 1) -> Any:
    """A value that fits the schema, the same every time. Without a schema it is the marker.

    Each text is the marker and its own path, and lists have `items` elements, where the schema
    allows. `not`, `if` and look-ahead in a `pattern` are met only through `examples`.
    """

    def text(path: Path) -> str:
        return f"{marker} ({dotted(path)})" if path else marker

    return Sampler(schema or {}, text, items).sample()


class Sampler:
    def __init__(self, root: Schema, text: Callable[[Path], str], items: int = 1) -> None:
        self.root, self.text, self.items = root, text, items

    def sample(self) -> Any:
        return self.make(self.root, ())

    def make(self, node: Any, path: Path, variant: int = 0, hops: int = 0) -> Any:
        """`variant` tells the elements of a list apart."""
        if len(path) + hops > _MAX_DEPTH:
            return None
        node = self.flat(node)
        tried = []
        for value in self._candidates(node, path, variant, hops):
            if node.keys() <= _PLAIN or self._fits(value, node):
                return value
            tried.append(value)
        return tried[0] if tried else None

    def flat(self, node: Any, hops: int = 0) -> dict[str, Any]:
        """The node with its `$ref` followed and its `allOf` merged in."""
        node = dereference(node, self.root)
        merged = dict(node) if isinstance(node, Mapping) and hops < _SPARE_DEPTH else {}
        for part in merged.pop("allOf", ()):
            merged = _both(merged, self.flat(part, hops + 1))
        return merged

    def _fits(self, value: Any, node: Schema) -> bool:
        # The root's definitions come along, so that a `$ref` still finds them.
        shared = {key: self.root[key] for key in ("$defs", "definitions") if key in self.root}
        try:
            return not schema_faults(value, {**node, **shared})
        except Exception:
            return True  # A `$ref` into the root's own body cannot be checked from here.

    def _candidates(self, node: Schema, path: Path, variant: int, hops: int) -> Iterator[Any]:
        if "const" in node:
            yield node["const"]
        elif "enum" in node:
            values = node["enum"]
            yield from (values[(variant + n) % len(values)] for n in range(len(values)))
        elif keyword := next((key for key in ("anyOf", "oneOf") if key in node), None):
            rest = {key: value for key, value in node.items() if key != keyword}
            branches = [self.flat(branch) for branch in node[keyword]]
            # Null says least, so it comes last, until it is the way out of a recursion.
            branches.sort(key=lambda one: (one.get("type") == "null") != _is_deep(path))
            for branch in branches:
                yield self.make(_both(rest, branch), path, variant, hops + _SPARE_DEPTH)
        else:
            for kind in _types(node, path):
                yield from self._of_type(kind, node, path, variant)
        yield from node.get("examples", ())
        if "default" in node:
            yield node["default"]

    def _of_type(self, kind: str, node: Schema, path: Path, variant: int) -> Iterator[Any]:
        if kind == "object":
            yield self._object(node, path, variant, optional=not _is_deep(path))
            yield self._object(node, path, variant, optional=False)
        elif kind == "array":
            yield self._array(node, path, 0 if _is_deep(path) else self.items)
            yield self._array(node, path, 0)
        elif kind == "string":
            yield from self._texts(node, path, variant)
        elif kind == "boolean":
            yield variant % 2 == 1
        elif kind == "null":
            yield None
        else:
            yield from _numbers(node, kind, variant)

    def _object(self, node: Schema, path: Path, variant: int, *, optional: bool) -> Any:
        declared = node.get("properties", {})
        # A script from before a `wanted` field was added must give the reply that it gave then.
        unsaid = [n for n in node.get("wanted", ()) if not self.flat(declared[n]).get("minItems")]
        names = [n for n in declared if optional and declared[n] is not False and n not in unsaid]
        names += [name for name in node.get("required", ()) if name not in names]
        for number in range(node.get("minProperties", 0) - len(names)):
            naming = node.get("propertyNames")
            made = naming and self.make({"type": "string", **self.flat(naming)}, (number,), number)
            names.append(made or f"key{number + 1}")
        other = node.get("additionalProperties", {})
        return {n: self.make(declared.get(n, other), (*path, n), variant) for n in names}

    def _array(self, node: Schema, path: Path, wanted: int) -> list[Any]:
        shapes, rest = list(node.get("prefixItems", ())), node.get("items", {})
        if "contains" in node:
            shapes += [{"allOf": [rest, node["contains"]]}] * node.get("minContains", 1)
        count = max(wanted, len(shapes), node.get("minItems", 0))
        count = min(count, node.get("maxItems", count), len(shapes) if rest is False else count)
        shapes += [rest] * count
        return [self.make(shapes[index], (*path, index), index) for index in range(count)]

    def _texts(self, node: Schema, path: Path, variant: int) -> Iterator[str]:
        least, most = node.get("minLength", 0), node.get("maxLength")
        if node.get("format") in _FORMATS:
            yield _FORMATS[node["format"]]
        text = self.text(path)
        if most is not None and len(text) > most and variant:
            text = f"{variant} {text}"
        yield (text + f" {text}" * (least // (len(text) + 1)))[:most]
        for stretch in (0, 1, least) if "pattern" in node else ():
            yield text_matching(node["pattern"], variant, stretch)


def _is_deep(path: Path) -> bool:
    return len(path) >= _SPARE_DEPTH


def _both(one: Schema, other: Schema) -> dict[str, Any]:
    merged = {**one, **other}
    if "required" in one and "required" in other:
        merged["required"] = list(dict.fromkeys([*one["required"], *other["required"]]))
    if "properties" in one and "properties" in other:
        mine, theirs = one["properties"], other["properties"]
        shared = {name: {"allOf": [mine[name], theirs[name]]} for name in mine if name in theirs}
        merged["properties"] = {**mine, **theirs, **shared}
    return merged


def _types(node: Schema, path: Path) -> list[str]:
    implied = (kind for kind, keys in _TELLTALES.items() if any(key in node for key in keys))
    declared = node.get("type") or next(implied, "string")
    kinds = [declared] if isinstance(declared, str) else declared
    return sorted(kinds, key=lambda kind: (kind == "null") != _is_deep(path))


def _numbers(node: Schema, kind: str, variant: int) -> Iterator[float]:
    low = node.get("minimum", node.get("exclusiveMinimum"))
    high = node.get("maximum", node.get("exclusiveMaximum"))
    step = Fraction(str(node.get("multipleOf", 1)))
    if kind == "integer":
        step = Fraction(step.numerator)
    start = low if low is not None else 1 if high is None else min(1, high)
    first = math.ceil(Fraction(str(start)) / step)
    for offset in (variant, variant + 1, 0, 1, -1 - variant):
        value = (first + offset) * step
        yield int(value) if value.denominator == 1 else float(value)
    if low is not None and high is not None:
        yield (low + high) / 2

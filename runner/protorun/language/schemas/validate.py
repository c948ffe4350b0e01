"""Checking values against JSON Schemas, with faults in plain words."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

from protorun import limits
from protorun.errors import suggest
from protorun.language.schemas.alarm import OutOfTime, alarm
from protorun.language.schemas.references import expands_too_far
from protorun.language.schemas.shortcut import surely_fits
from protorun.locations import bundled_library
from protorun.text.paths import Path, dotted, lookup
from protorun.values import frozen

# Reading the configuration comes through here, so even `--help` would pay for these imports.
if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

    from protorun.language.loading.yaml import Source
    from protorun.language.model import Schema

# Keywords whose value an output schema may compute with `{{ }}`.
COMPUTABLE = frozenset(
    ["enum", "const", "minItems", "maxItems", "minimum", "maximum", "minLength", "maxLength"]
)
_SMALL_CHECK = 10_000_000
_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas", "$defs", "definitions")
_SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SCHEMA_VALUES = (
    *("items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else"),
    *("unevaluatedItems", "unevaluatedProperties"),
)
_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas")
_TYPE_NAMES = {
    "string": "text",
    "array": "a list",
    "object": "an object of keys and values",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
}
_BOUNDS = {
    "minItems": "has {size} items; it needs at least {bound}",
    "maxItems": "has {size} items; at most {bound} are allowed",
    "minLength": "has {size} characters; it needs at least {bound}",
    "maxLength": "has {size} characters; at most {bound} are allowed",
    "minProperties": "has {size} keys; it needs at least {bound}",
}


@frozen
class SchemaFault:
    path: Path
    message: str
    hint: str = ""
    about_key: bool = False
    # The key that an unknown one most resembles, and the key that is missing.
    meant: str | None = None
    missing: str | None = None

    def __str__(self) -> str:
        parts = (f"{dotted(self.path)}:" if self.path else "", self.message, self.hint)
        return " ".join(filter(None, parts))


class _Bundled(dict[str, Any]):
    """One of the runner's own schemas. It needs no time limit, and all its faults must be found."""


@cache
def bundled_schema(name: str) -> Schema:
    return _Bundled(json.loads((bundled_library() / "schemas" / f"{name}.json").read_bytes()))


@lru_cache(maxsize=256)
def _plain(schema_json: str) -> Any:
    return json.loads(schema_json)


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> Draft202012Validator:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # An empty registry means that no `$ref` is ever fetched.
    return Draft202012Validator(_plain(schema_json), registry=Registry())


def schema_faults(value: Any, schema: Schema, *, length: int | None = None) -> list[SchemaFault]:
    """`length`, that of the text that the value was read from, lets a short one pass sooner."""
    schema_json = json.dumps(schema)
    if isinstance(schema, _Bundled):
        return _faults(value, schema_json)
    # Setting the alarm costs more than such a check can.
    if length and _is_quick(schema_json, length) and surely_fits(value, _plain(schema_json)):
        return []
    try:
        with alarm(limits.MAX_SCHEMA_SECONDS):
            return _faults(value, schema_json)
    except OutOfTime:
        message = f"takes over {limits.MAX_SCHEMA_SECONDS:g} s to check against its schema."
        return [SchemaFault((), message, "Simplify the schema's `pattern`s.")]


def _is_quick(schema_json: str, length: int) -> bool:
    """Without a pattern or a reference, the work is at most the product of the two sizes."""
    is_small = len(schema_json) * length < _SMALL_CHECK
    return is_small and '"pattern' not in schema_json and '"$ref"' not in schema_json


def _faults(value: Any, schema_json: str) -> list[SchemaFault]:
    if surely_fits(value, _plain(schema_json)):
        return []
    from referencing.exceptions import Unresolvable

    try:
        errors = _validator(schema_json).iter_errors(value)
        return list(dict.fromkeys(fault for error in errors for fault in _explain(error)))
    except (RecursionError, OverflowError, Unresolvable) as error:
        return [SchemaFault((), f"cannot be checked against its schema: {error}.")]


def check_against(source: Source, path: Path, value: Any, schema: Schema) -> list[SchemaFault]:
    """Note each fault of `value`, which stands at `path` in the source."""
    faults = schema_faults(value, schema)
    for fault in faults:
        note_fault(source, path, fault)
    return faults


def note_fault(source: Source, path: Path, fault: SchemaFault) -> None:
    place = (*path, *fault.path)
    message = fault.message
    if message[0].islower():
        name = next((step for step in reversed(place) if isinstance(step, str)), None)
        message = f"`{name}` {message}" if name else f"The file {message}"
    source.fault(place, message, fault.hint, key=fault.about_key)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:59] + "…"


def _explain(error: ValidationError) -> Iterator[SchemaFault]:
    path: Path = tuple(error.absolute_path)
    keyword = str(error.validator)
    bound: Any = error.validator_value
    value: Any = error.instance
    schema: Any = error.schema
    if keyword == "additionalProperties" and "patternProperties" not in schema:
        known = schema.get("properties", {})
        for key in (key for key in value if key not in known):
            hint = suggest(key, known)
            meant = next((name for name in known if hint == f"Did you mean `{name}`?"), None)
            yield SchemaFault((*path, key), f"Unknown key `{key}`.", hint, True, meant)
    elif keyword == "required":
        for key in (key for key in bound if key not in value):
            yield SchemaFault(path, f"The key `{key}` is missing.", "Add it.", missing=key)
    elif "propertyNames" in error.schema_path and keyword == "pattern":
        yield SchemaFault((*path, value), f"Bad name `{value}`.", f"It must match {bound}.", True)
    elif keyword in ("anyOf", "oneOf") and error.context:
        yield from _explain_alternatives(error, path)
    elif keyword == "type":
        names = " or ".join(_TYPE_NAMES[n] for n in ([bound] if isinstance(bound, str) else bound))
        yield SchemaFault(path, f"must be {names}, not {_shown(value)}.")
    elif keyword == "enum":
        yield SchemaFault(path, f"cannot be {_shown(value)}.", suggest(value, bound))
    elif keyword == "const":
        yield SchemaFault(path, f"must be {_shown(bound)}, not {_shown(value)}.")
    elif keyword == "pattern":
        yield SchemaFault(path, f"cannot be {_shown(value)}.", f"It must match {bound}.")
    elif keyword in _BOUNDS:
        yield SchemaFault(path, _BOUNDS[keyword].format(size=len(value), bound=bound) + ".")
    else:
        yield SchemaFault(path, f"is not valid: {error.message[-200:]}.")


def _explain_alternatives(error: ValidationError, path: Path) -> Iterator[SchemaFault]:
    """Explain by the closest alternative of the right type, since that is what was meant."""
    branches: dict[Any, list[ValidationError]] = {}
    for inner in error.context:
        branches.setdefault(inner.relative_schema_path[0], []).append(inner)
    plausible = [
        errors
        for errors in branches.values()
        if not any(inner.validator == "type" and not inner.relative_path for inner in errors)
    ]
    if plausible:
        for inner in min(plausible, key=len):
            yield from _explain(inner)
    else:
        types = [str(e.validator_value) for e in error.context if e.validator == "type"]
        names = " or ".join(dict.fromkeys(_TYPE_NAMES.get(name, name) for name in types))
        yield SchemaFault(path, f"must be {names}, not {_shown(error.instance)}.")


def subschemas(schema: Any, path: Path = ()) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The schema and every schema inside it."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in list(schema.items()):
        if keyword in _SCHEMA_MAPS and isinstance(value, dict):
            for name, inner in value.items():
                yield from subschemas(inner, (*path, keyword, name))
        elif keyword in _SCHEMA_LISTS and isinstance(value, list):
            for index, inner in enumerate(value):
                yield from subschemas(inner, (*path, keyword, index))
        elif keyword in _SCHEMA_VALUES:
            yield from subschemas(value, (*path, keyword))


def with_computed(schema: Schema, compute: Callable[[str], Any] | None) -> dict[str, Any]:
    """A copy with each `{{ }}` bound worked out. Without `compute`, or if none, it is left out."""
    from protorun.language.templates.render import whole_expression

    result: dict[str, Any] = json.loads(json.dumps(schema))
    for _, inner in subschemas(result):
        for keyword in sorted(COMPUTABLE & inner.keys()):
            if whole_expression(inner[keyword]):
                inner[keyword] = compute(inner[keyword]) if compute else None
                if inner[keyword] is None and not (compute and keyword == "const"):
                    del inner[keyword]
    return result


def dereference(schema: Any, root: Schema) -> Any:
    """Follow local `$ref`s. The result is None where one leads nowhere or round in a circle."""
    seen = set()
    while isinstance(schema, Mapping) and isinstance(reference := schema.get("$ref"), str):
        if reference in seen or not (reference == "#" or reference.startswith("#/")):
            return None
        seen.add(reference)
        target: Any = root
        for step in reference.split("/")[1:]:
            step = step.replace("~1", "/").replace("~0", "~")
            target = target.get(step) if isinstance(target, Mapping) else None
        if not isinstance(target, Mapping):
            return None
        schema = {**target, **{key: value for key, value in schema.items() if key != "$ref"}}
    return schema


def _meta_faults(schema: Schema) -> list[SchemaFault]:
    from protorun.language.schemas.meta_schema import meta_schema

    if surely_fits(schema, meta_schema(), {"regex": _compiles}):
        return []
    from jsonschema import Draft202012Validator, FormatChecker

    formats = FormatChecker(())
    formats.checks("regex", (re.error, OverflowError, RecursionError))(_compiles)
    errors = Draft202012Validator(meta_schema(), format_checker=formats).iter_errors(schema)
    return [fault for error in errors for fault in _explain(error)]


def _compiles(pattern: object) -> bool:
    return not isinstance(pattern, str) or bool(re.compile(pattern))


def _reference_faults(schema: Schema) -> Iterator[SchemaFault]:
    """A `$ref` must reach a schema, and must not come back without going into the value."""
    parts = {tuple(map(str, path)): (path, inner) for path, inner in subschemas(schema)}
    applies: dict[Path, list[Path]] = {path: [] for path, _ in parts.values()}
    leads_to: dict[Path, list[Path]] = {path: [] for path in applies}
    for path, inner in parts.values():
        owner = path[:-1] if path[:-1] in applies else path[:-2]
        if path:
            leads_to[owner].append(path)
            applies[owner] += [path] if path[len(owner)] in _SAME_VALUE else []
        if "$ref" not in inner:
            continue
        steps = str(inner["$ref"]).split("/")[1:]
        target = parts.get(tuple(step.replace("~1", "/").replace("~0", "~") for step in steps))
        if target and dereference(inner, schema) is not None:
            applies[path].append(target[0])
            leads_to[path].append(target[0])
        else:
            hint = "A `$ref` may only point inside its own schema, such as #/$defs/name."
            yield SchemaFault((*path, "$ref"), "This `$ref` leads nowhere.", hint)
    if parts and expands_too_far(leads_to):
        message = f"has `$ref`s that expand to over {limits.MAX_YAML_VALUES:,} parts."
        yield SchemaFault((), message, "Simplify it.")
    try:
        TopologicalSorter(applies).prepare()
    except CycleError as error:
        path = next(path for path in error.args[1] if "$ref" in lookup(schema, path))
        hint = "A schema may refer to itself only under `properties` or `items`."
        yield SchemaFault((*path, "$ref"), "This `$ref` goes round in a circle.", hint)


def definition_faults(schema: Schema, *, computable: bool = True) -> list[SchemaFault]:
    """What is wrong with a schema itself."""
    fixed = with_computed(schema, None) if computable else schema
    faults = [*_meta_faults(fixed), *_reference_faults(fixed)]
    for path, inner in subschemas(fixed):
        for keyword in ("$dynamicRef", "$id"):
            if keyword in inner and (path or keyword != "$id"):
                message = f"`{keyword}` is not supported here."
                faults.append(SchemaFault((*path, keyword), message, "Use `$ref` and `$defs`."))
    return list(dict.fromkeys(faults))

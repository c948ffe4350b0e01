"""What can be wrong with a schema itself."""

import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from jsonschema import Draft202012Validator, FormatChecker

from protorun.language.model import Schema
from protorun.language.schemas.subschemas import dereference, subschemas, with_computed
from protorun.language.schemas.validate import SchemaFault, faults_found_by
from protorun.limits import MAX_DEPTH, MAX_YAML_VALUES
from protorun.text.paths import Path, lookup

_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas")
_FORMATS = FormatChecker(())
_META = Draft202012Validator(Draft202012Validator.META_SCHEMA, format_checker=_FORMATS)


@_FORMATS.checks("regex", (re.error, OverflowError, RecursionError))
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
    if parts and _expands_too_far(leads_to):
        message = f"has `$ref`s that expand to over {MAX_YAML_VALUES:,} parts."
        yield SchemaFault((), message, "Simplify it.")
    try:
        TopologicalSorter(applies).prepare()
    except CycleError as error:
        path = next(path for path in error.args[1] if "$ref" in lookup(schema, path))
        hint = "A schema may refer to itself only under `properties` or `items`."
        yield SchemaFault((*path, "$ref"), "This `$ref` goes round in a circle.", hint)


def definition_faults(schema: Schema, *, computable: bool = True) -> list[SchemaFault]:
    fixed = with_computed(schema, None) if computable else schema
    faults = [*faults_found_by(_META, fixed), *_reference_faults(fixed)]
    for path, inner in subschemas(fixed):
        for keyword in ("$dynamicRef", "$id"):
            if keyword in inner and (path or keyword != "$id"):
                message = f"`{keyword}` is not supported here."
                faults.append(SchemaFault((*path, keyword), message, "Use `$ref` and `$defs`."))
    return list(dict.fromkeys(faults))


def _expands_too_far(leads_to: Mapping[Path, list[Path]]) -> bool:
    """`leads_to` gives the schemas in, or referred to by, each one. Recursion counts once."""
    sizes: dict[Path, int] = {}

    def size(path: Path, depth: int) -> int:
        if depth > 2 * MAX_DEPTH:
            return MAX_YAML_VALUES
        if path not in sizes:
            sizes[path] = 1
            sizes[path] += sum(size(inner, depth + 1) for inner in leads_to[path])
        return sizes[path]

    return size((), 0) > MAX_YAML_VALUES

"""Reading what misses its schema in form alone, such as "0.8" for a number, as it is meant."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from protorun.engine.replies.json_text import Unreadable, read_json
from protorun.errors import near_miss
from protorun.language.model import Schema
from protorun.language.schemas.subschemas import dereference
from protorun.language.schemas.validate import SchemaFault, schema_faults
from protorun.text.paths import Path
from protorun.text.typed import has_doubtful_separator

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


class Meanings:
    def __init__(self, root: Schema, labels: Mapping[str, Any]) -> None:
        self._root, self._labels = root, labels
        self.slips: dict[str, None] = {}

    def of(self, value: Any, schemas: list[Any]) -> Any:
        schemas = _alternatives(schemas, self._root)
        if not schemas:
            return value

        def field(key: str) -> list[Any]:
            return [
                s.get("properties", {}).get(key, s.get("additionalProperties")) for s in schemas
            ]

        def item(index: int) -> list[Any]:
            listed = ((s.get("prefixItems", ()), s.get("items")) for s in schemas)
            return [first[index] if index < len(first) else rest for first, rest in listed]

        def is_left_out(key: str) -> bool:
            """A null is the only way to leave a field out under OpenAI's strict schemas."""
            if value[key] is not None or any(key in s.get("required", ()) for s in schemas):
                return False
            own = [dereference(one, self._root) for one in field(key) if isinstance(one, Mapping)]
            return bool(own) and all(schema_faults(None, one or {}) for one in own)

        if isinstance(value, dict):
            return {key: self.of(value[key], field(key)) for key in value if not is_left_out(key)}
        if isinstance(value, list):
            return [self.of(inner, item(index)) for index, inner in enumerate(value)]
        return self._of_text(value, schemas) if isinstance(value, str) else value

    def _of_text(self, text: str, schemas: list[Schema]) -> Any:
        options = [option for s in schemas for option in _options(s)]
        declared = (s.get("type", ()) for s in schemas)
        types = {one for said in declared for one in ([said] if isinstance(said, str) else said)}
        types |= {
            _JSON_TYPES.get(type(option), "string") for option in options if option is not None
        }
        if types and "string" not in types and not has_doubtful_separator(text):
            with suppress(Unreadable):
                inner, slips = read_json(text.strip())
                if _JSON_TYPES.get(type(inner)) in types or (
                    type(inner) is int and "number" in types
                ):
                    self.slips |= dict.fromkeys([*slips, "a value sent as text"])
                    return self.of(inner, schemas)
        words = [option for option in options if isinstance(option, str)]
        if not words or text in words:
            return text
        if len(same := {word for word in words if word.casefold() == text.casefold()}) == 1:
            self.slips["a listed value in another letter case"] = None
            return same.pop()
        # A prompt may offer both at once, as in `state (陈述)`.
        parts = {part.strip().casefold() for part in re.split("[()（）]", text)} - {""}
        named = [word for word in words if parts and parts <= self._names_of(word, words)]
        if len(named) != 1:
            return text
        self.slips["a listed value given by its label"] = None
        return named[0]

    def _names_of(self, word: str, words: list[str]) -> set[str]:
        groups = (group for group in _groups(self._labels) if all(one in group for one in words))
        return {word.casefold(), *(str(group[word]).casefold() for group in groups)}


def misspelt_keys(
    value: Any, schemas: list[Any], root: Schema, path: Path = ()
) -> Iterator[SchemaFault]:
    """An open schema takes `Objections` as an extra, and nobody would read what it holds."""
    if not isinstance(value, dict | list) or not (schemas := _alternatives(schemas, root)):
        return
    if isinstance(value, list):
        for index, inner in enumerate(value):
            yield from misspelt_keys(inner, [s.get("items") for s in schemas], root, (*path, index))
        return
    fields = [s.get("properties", {}) for s in schemas]
    absent = [name for named in fields for name in named if name not in value]
    is_map = any(s.get("additionalProperties") or "patternProperties" in s for s in schemas)
    for key, inner in value.items():
        if own := [named[key] for named in fields if key in named]:
            yield from misspelt_keys(inner, own, root, (*path, key))
        elif inner and absent and not is_map and (meant := near_miss(key, absent)):
            yield SchemaFault((*path, key), f"Unknown key `{key}`.", f"Did you mean `{meant}`?")


def _groups(labels: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(labels, Mapping):
        yield labels
        for inner in labels.values():
            yield from _groups(inner)


def _options(schema: Schema) -> list[Any]:
    return [*schema.get("enum", [schema["const"]] if "const" in schema else ())]


def _alternatives(schemas: list[Any], root: Schema) -> list[Schema]:
    """The schemas, and all that they combine. Each `$ref` is followed once."""
    found, waiting, followed = [], list(schemas), set()
    while waiting:
        if not isinstance(raw := waiting.pop(), Mapping) or id(raw) in followed:
            continue
        followed.add(id(raw))
        if isinstance(schema := dereference(raw, root), Mapping):
            found.append(schema)
            waiting += [one for key in ("allOf", "anyOf", "oneOf") for one in schema.get(key, ())]
    return found

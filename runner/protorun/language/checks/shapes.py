"""What is known of a value before a run: the forms that it may take, and why it may be missing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from protorun.errors import Location, suggest
from protorun.language.model import Schema
from protorun.language.schemas.subschemas import dereference

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", type(None): "null"}
NOUNS = {"array": "a list", "string": "text", "number": "a number", "boolean": "true or false"}
_MOST_FORMS = 100


@dataclass(frozen=True)
class Flaw:
    """Why a value may be undefined. It is a fault only once the value is used, as in Jinja."""

    message: str
    hint: str = ""
    # A condition on any of these topics may rule the flaw out. See topics.py.
    excused_by: frozenset[str] = frozenset()
    # The round whose absence is the flaw.
    round: str | None = None
    # No fault if the same words make sense where they are used a second time.
    tentative: bool = False
    place: Location | None = None
    origin: object = None


@dataclass(frozen=True, eq=False)
class Form:
    """`type` is a JSON type or `any`. `rest` is a list's items, or an object's unnamed keys."""

    type: str
    what: str = "this value"
    keys: Mapping[str, Shape] = field(default_factory=dict)
    rest: Shape | None = None
    # Every text that it can be, where that is known, and whether the template itself wrote them.
    values: tuple[str, ...] = ()
    written: bool = False
    # What `quote('field')` reads.
    body: Shape | None = None
    ledger_kind: str | None = None
    # The round that ran if this is true.
    round: str | None = None
    # Why the list may have no first item.
    if_empty: Flaw | None = None
    # How to word an unknown key, with `{}` for the key.
    unknown: str = ""


@dataclass(frozen=True, eq=False)
class Shape:
    """A value has one of `forms`. With none, nothing is said about it."""

    forms: tuple[Form, ...] = ()
    flaws: tuple[Flaw, ...] = ()

    def flawed(self, *flaws: Flaw | None) -> Shape:
        return Shape(self.forms, (*self.flaws, *filter(None, flaws)))

    def cannot_be(self, json_type: str) -> bool:
        return bool(self.forms) and all(form.type not in ("any", json_type) for form in self.forms)

    @property
    def texts(self) -> tuple[str, ...]:
        """Every text that it can be, or none where that is not known."""
        known = all(form.values for form in self.forms)
        return tuple(text for form in self.forms for text in form.values) if known else ()


def one(json_type: str, what: str = "this value", **details: Any) -> Shape:
    return Shape((Form(json_type, what, **details),))


ANY, TEXT, NUMBER, TRUTH = map(one, ("any", "string", "number", "boolean"))


def object_of(what: str, keys: Mapping[str, Shape], **details: Any) -> Shape:
    return one("object", what, keys=keys, **details)


def list_of(item: Shape, what: str = "this value", **details: Any) -> Shape:
    return one("array", what, rest=item, **details)


def union(shapes: Iterable[Shape]) -> Shape:
    shapes = list(shapes)
    forms = tuple(dict.fromkeys(form for shape in shapes for form in shape.forms))
    flaws = tuple(dict.fromkeys(flaw for shape in shapes for flaw in shape.flaws))
    return Shape(forms if len(forms) <= _MOST_FORMS else ANY.forms, flaws)


def absent(key: str, message: str, hint: str, *excuses: str) -> Flaw:
    return Flaw(message, hint, frozenset([f"?{key}", "?", *excuses]))


def key_of(shape: Shape, key: str) -> Shape:
    """`value.key`. It is flawed only if it is so in every form that the value may take."""
    found = [
        form.keys.get(key, form.rest) if form.type == "object" else ANY
        for form in shape.forms
        if form.type in ("object", "any")
    ]
    present = [inner for inner in found if inner]
    if present:
        flaws = present[0].flaws if all(inner.flaws for inner in present) else ()
        return Shape(union(present).forms, flaws)
    return ANY.flawed(_lacking(shape, key)) if shape.forms else ANY


def _lacking(shape: Shape, key: str) -> Flaw:
    objects = [form for form in shape.forms if form.type == "object"]
    form = (objects or shape.forms)[0]
    what = capitalised(form.what)
    if objects:
        message = form.unknown.replace("{}", key) or f"{what} has no field `{key}`."
        if form.body and key in known_keys(form.body) and "output" in form.keys:
            return absent(key, message, f"Did you mean `output.{key}`?")
        return absent(key, message, suggest(key, known_keys(shape)))
    message = f"{what} is {NOUNS.get(form.type, 'null')}, so it has no field `{key}`."
    if form.type == "array":
        return absent(key, message, "Loop over it with `for`, or take one item with `| last`.")
    return absent(key, message, "Use it whole, or declare its fields in a schema.")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def known_keys(shape: Shape) -> set[str]:
    return {key for form in shape.forms for key, inner in form.keys.items() if inner.forms}


def items_of(shape: Shape) -> Shape:
    """What a `for` loop over the value gives."""
    return union((form.rest if form.type == "array" else None) or ANY for form in shape.forms)


def one_item_of(shape: Shape) -> Shape:
    """`value[0]`, `value | first` and their like."""
    reasons = [form.if_empty for form in shape.forms]
    return items_of(shape).flawed(reasons[0] if reasons and all(reasons) else None)


def values_of(shape: Shape) -> Shape:
    """Any one value of an object."""
    if any(form.type != "object" for form in shape.forms):
        return ANY
    inner = (one for form in shape.forms for one in (*form.keys.values(), form.rest) if one)
    return Shape(union(inner).forms)


def at_path(shape: Shape, path: str) -> Shape:
    """What a dotted `at` selects, where a list stands for its items."""
    shape = _flattened(shape)
    for key in path.split(".") if path else ():
        if (shape := key_of(shape, key)).flaws:
            break
        shape = _flattened(shape)
    return shape


def _flattened(shape: Shape) -> Shape:
    return union(
        _flattened(form.rest or ANY) if form.type == "array" else Shape((form,))
        for form in shape.forms
    )


def with_keys(shape: Shape, **keys: Shape) -> Shape:
    return Shape(tuple(replace(form, keys={**form.keys, **keys}) for form in shape.forms))


def changed(shape: Shape, **details: Any) -> Shape:
    return Shape(tuple(replace(form, **details) for form in shape.forms), shape.flaws)


def from_values(values: Iterable[Any], what: str, path: str = "") -> Shape:
    """The shape of data that is written in the protocol. Objects pool their keys."""
    values = list(values)
    name = f"`{path}` in {what}" if path else what
    shapes = []
    for json_type in dict.fromkeys(_TYPES.get(type(value), "number") for value in values):
        alike = [value for value in values if _TYPES.get(type(value)) == json_type]
        if json_type == "object":
            keys = {
                key: from_values((v[key] for v in alike if key in v), what, _below(path, key))
                for key in dict.fromkeys(key for value in alike for key in value)
            }
            shapes.append(object_of(name, keys))
        elif json_type == "array":
            shapes.append(list_of(from_values((i for v in alike for i in v), what, path), name))
        else:
            shapes.append(one(json_type, name))
    return union(shapes)


def _below(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def from_schema(schema: Any, what: str, root: Schema | None = None) -> Shape:
    """An object is taken to have only the keys that it declares, unless it invites others."""
    return _SchemaReader(root or schema, what).read(schema, "")


class _SchemaReader:
    def __init__(self, root: Schema, what: str) -> None:
        self.root, self.what = root, what
        self.referenced: dict[str, Shape] = {}

    def read(self, schema: Any, path: str) -> Shape:
        if not isinstance(schema, Mapping):
            return ANY
        own = self._own(schema, path)
        branches = [
            *(inner for word in ("allOf", "anyOf", "oneOf") for inner in schema.get(word, ())),
            *(schema[word] for word in ("then", "else") if word in schema),
            *schema.get("dependentSchemas", {}).values(),
        ]
        parts = [self.read(inner, path) for inner in branches]
        if "$ref" in schema:
            parts.append(self._follow(schema["$ref"], path))
        if not parts:
            return own
        if schema.keys() & {"properties", "items", "additionalProperties", "patternProperties"}:
            return union([own, *parts])
        return union(parts)

    def _follow(self, reference: str, path: str) -> Shape:
        if reference not in self.referenced:
            self.referenced[reference] = ANY  # What a schema inside itself comes to.
            target = dereference({"$ref": reference}, self.root)
            self.referenced[reference] = self.read(target, path)
        return self.referenced[reference]

    def _own(self, schema: Schema, path: str) -> Shape:
        name = f"`{path}` in {self.what}" if path else self.what
        options = schema.get("enum")
        if isinstance(options, list) and options and all(isinstance(o, str) for o in options):
            return one("string", name, values=tuple(options))
        if (
            isinstance(options, list)
            and options
            and all(isinstance(o, int | float) for o in options)
        ):
            return from_values(options, self.what, path)
        implied = ["object"] if schema.keys() & {"properties", "required"} else ["any"]
        declared = schema.get("type", ["array"] if "items" in schema else implied)
        shapes = []
        for json_type in [declared] if isinstance(declared, str) else declared:
            if json_type == "object":
                shapes.append(self._object(schema, path, name))
            elif json_type == "array":
                items = [schema.get("items"), *schema.get("prefixItems", ())]
                shapes.append(list_of(union(self.read(item, path) for item in items), name))
            else:
                shapes.append(one(json_type.replace("integer", "number"), name))
        return union(shapes)

    def _object(self, schema: Schema, path: str, name: str) -> Shape:
        keys = dict.fromkeys(schema.get("required", ()), ANY)
        for key, inner in schema.get("properties", {}).items():
            keys[key] = self.read(inner, _below(path, key))
        others = schema.get("additionalProperties", schema.get("unevaluatedProperties"))
        rest: Shape | None = None
        if "patternProperties" in schema or (others is None and "properties" not in schema):
            rest = ANY
        elif others not in (None, False):
            rest = self.read(others, path)
        return object_of(name, keys, rest=rest)

"""Events to JSON data and back. With events.py and shared_text.py, it is the stored format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, partial
from types import UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

from protorun.ids import PassId
from protorun.journal import events, record as parts
from protorun.journal.attachment import Attachment
from protorun.journal.tool_use import ToolUse

JOURNAL_FORMAT = 2
# The keys that are stored of each part of the record. The parts' own names are public, so they
# stay too. A key with `?` is left out while it is None.
_STORED = {
    PassId: "id round loop_path",
    Attachment: "name kind text private_to media_type?",
    parts.Absence: "turn seat reason round iteration",
    parts.Account: "round iteration seat status reason",
    parts.Annotation: "validator kind path status message data position?",
    parts.GateAnswer: "id round iteration choice text fields entries by_default",
    parts.LedgerEntry: "id kind round iteration seat turn path text item annotations linked status "
    "accounts rulings",
    parts.Position: "turn path start end attachment?",
    parts.Record: "version run protocol title seed language inputs tags plan labels roles "
    "forked_from? asked_of? revises? attachments",
    parts.Seat: "id name group role index description?",
    parts.SentCall: "id purpose turn seat runtime model system messages",
    parts.Turn: "id round iteration seat item aliases runtime model output annotations dropped "
    "repairs tools?",
    ToolUse: "id turn seat tool claim arguments result is_error sources opened",
    parts.Usage: "calls input_tokens output_tokens cached_tokens cost",
    parts.Verdict: "id round iteration judge counted result",
}
_CLASSES = [one for one in vars(events).values() if isinstance(one, type) and "type" in vars(one)]
_EVENTS = {vars(one)["type"]: one for one in _CLASSES}
_REQUESTS = {"gate": events.GateOpened, "reply": events.ReplyRequested}


class _Member(NamedTuple):
    key: str
    attribute: str
    hint: Any
    is_optional: bool


def encode(event: events.Event) -> dict[str, Any]:
    return {"type": event.type, **_write(type(event), event)}


def decode(data: Mapping[str, Any]) -> events.Event:
    """Raises LookupError, TypeError or ValueError for what this release does not understand."""
    own = {key: value for key, value in data.items() if key not in ("seq", "type")}
    is_request = data["type"] == events.RequestOpened.type
    event: events.Event = _read(
        _REQUESTS[own["kind"]] if is_request else _EVENTS[data["type"]], own
    )
    return event


@cache
def converter(hint: Any, *, reading: bool) -> Callable[[Any], Any]:
    """From JSON data to a value of that type if `reading`, else the other way."""
    origin, inner = get_origin(hint), get_args(hint)
    if hint is events.Event:
        return decode if reading else encode
    if is_dataclass(hint):
        return partial(_read if reading else _write, hint)
    if origin in (Union, UnionType):
        convert = converter(inner[0], reading=reading)
        return lambda value: None if value is None else convert(value)
    if origin in (list, Sequence):
        convert = converter(inner[0], reading=reading)
        return lambda values: [convert(value) for value in values]
    if origin in (dict, Mapping):
        convert = converter(inner[1], reading=reading)
        return lambda values: {key: convert(value) for key, value in values.items()}
    if origin is tuple:
        return tuple if reading else list
    return lambda value: value


@cache
def _members(cls: Any) -> list[_Member]:
    if cls in _STORED:
        hints, keys = get_type_hints(cls), (key.partition("?") for key in _STORED[cls].split())
        return [_Member(key, key, hints.get(key), bool(mark)) for key, mark, _ in keys]
    declared = ((one, get_args(one.type)) for one in fields(cls))
    return [_Member(key, f.name, hint, f.default is not MISSING) for f, (hint, key) in declared]


def _write(cls: Any, value: Any) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, attribute, hint, is_optional in _members(cls):
        held = converter(hint, reading=False)(getattr(value, attribute))
        if key == "*":
            data |= held
        elif held is not None or not is_optional:
            data[key] = held
    return data


def _read(cls: Any, data: Mapping[str, Any]) -> Any:
    left, values = dict(data), {}
    for key, attribute, hint, _ in _members(cls):
        if key == "*":
            own = {one.key: left.pop(one.key) for one in _members(hint) if one.key in left}
            values[attribute] = _read(hint, own)
        elif key in left:
            value = converter(hint, reading=True)(left.pop(key))
            if hint is not None:  # Else it is a property, stored for observers alone.
                values[attribute] = value
    if left:
        raise TypeError(f"{cls.__name__} has no {', '.join(left)}")
    return cls(**values)

"""Finding the answer in a reply. Wrappings are tolerated and noted; nothing is ever filled in."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from protorun.engine.prompts.schema_text import format_instruction
from protorun.language.model import Schema
from protorun.language.schemas.subschemas import dereference
from protorun.language.schemas.validate import schema_faults
from protorun.limits import MAX_DEPTH, MAX_REPLY_CHARACTERS
from protorun.text.paths import depth_of

_REASONING = (
    r"<(?P<tag>think|thinking|thought|reasoning)>.*?(?:</(?P=tag)>|\Z)"
    r"|\[THINK\].*?(?:\[/THINK\]|\Z)"
    r"|<\|channel\|>analysis.*?(?:<\|channel\|>final<\|message\|>|\Z)"
)
_LEADING_REASONING = re.compile(rf"\s*+(?:{_REASONING})", re.DOTALL | re.IGNORECASE)
# Some chat templates open the block themselves, so that only its end is in the reply.
_REASONING_END = re.compile(r"^</think>|</think>[ \t]*$", re.MULTILINE)
# With keys quoted wrongly or not at all too, so that nothing inside passes for the answer.
_OBJECT = r"""\{\s*+(?:["}'“]|/[/*]|[\w-]++\s*+:)"""
# Not an interval, such as [0, 1).
_ARRAY = r'\[(?![-\d., ]++[)\[]\W*\w{2})\s*+(?:["{\[\]\d-]|true|false|null)'
_CITATION = re.compile(r"\[\d+\]")
_FENCED = re.compile(r"(```+|~~~+)\w*+[ \t]*\n(.*)\n[ \t]*\1", re.DOTALL)
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]"]', re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING}|[{{\[]\s*+,)|,(?=\s*+[}}\]])", re.DOTALL)
_INVISIBLE = re.compile(r"[\s\ufeff\u200b-\u200f\u2060\0]*")
_MOST_CANDIDATES = 50
_UNUSABLE = {
    "truncated": "The reply was cut off at the length limit. Write a shorter one.",
    "refused": "The request was refused.",
}


@dataclass
class Reading:
    value: Any = None
    faults: list[str] = field(default_factory=list)
    # What was wrong with the form and let pass.
    tolerated: list[str] = field(default_factory=list)


class _Unreadable(Exception):
    """The reply holds no one value. The message is the fault that the model is told."""


def read_reply(text: str, finish: str, schema: Schema | None, prompt: str = "") -> Reading:
    if finish != "stop":
        return Reading(faults=[_UNUSABLE.get(finish, f"The reply ended with `{finish}`.")])
    if len(text) > MAX_REPLY_CHARACTERS:
        return Reading(faults=[f"The reply is over {MAX_REPLY_CHARACTERS:,} characters long."])
    reading = Reading()
    before, echo, after = text.partition(prompt) if prompt else (text, "", "")
    # A text reply may quote a short prompt, so there an echo must stand first and be followed.
    if echo and (schema is not None or (not before.strip() and after.startswith("\n"))):
        text = after
        reading.tolerated.append("an echo of the prompt")
    text = text.lstrip("\ufeff")
    answer = _without_reasoning(text)
    if answer != text:
        reading.tolerated.append("a reasoning block")
    if _INVISIBLE.fullmatch(answer):
        reading.faults.append("The reply is empty.")
    elif schema is None:
        reading.value = answer.strip()
    else:
        try:
            value = _find_json(answer.strip(), schema, prompt, reading.tolerated)
            _check(value, schema, reading)
        except _Unreadable as fault:
            reading.faults.append(str(fault))
    return reading


def _without_reasoning(text: str) -> str:
    start = 0
    while found := _LEADING_REASONING.match(text, start):
        start = found.end()
    if start or not (end := _REASONING_END.search(text)):
        return text[start:]
    # A reply may also write about such tags, or show one in a code block or a JSON string.
    before = text[: end.start()]
    is_shown = "<think>" in before or before.count("```") % 2 or _is_json(text)
    return text if is_shown else text[end.end() :]


def _check(value: Any, schema: Schema, reading: Reading) -> None:
    if _is_echo_of(schema, value):
        raise _Unreadable("The reply repeats the schema. Send JSON that fits it.")
    faults = schema_faults(value, schema)
    if faults and (recased := _recase(value, [schema], schema)) != value:
        value, faults = recased, schema_faults(recased, schema)
        reading.tolerated.append("a listed value in another letter case")
    reading.value = value
    reading.faults += [str(fault if fault.path else f"The reply: {fault}") for fault in faults]


def _is_echo_of(schema: Schema, value: Any) -> bool:
    fields = schema.get("properties")
    if not isinstance(value, dict) or not fields or "properties" in fields:
        return False
    echoed = value.get("properties")
    return isinstance(echoed, dict) and echoed.keys() == fields.keys() and "type" in value


def _find_json(text: str, schema: Schema, prompt: str, tolerated: list[str]) -> Any:
    outer = dereference(schema, schema) or {}
    is_text = outer.get("type") == "string"
    fenced = _FENCED.fullmatch(text)
    body = fenced[2].strip() if fenced else text
    if body.startswith('"') or not is_text:
        with suppress(_Unreadable):
            value = _parse(body)
            tolerated += ["a code fence"] if fenced else []
            return value
    if is_text or ("enum" in outer and "type" not in outer):
        return text
    start, end = _choose(text, outer, schema, prompt)
    tidy = _without_trailing_commas(text[start:end])
    value = _parse(tidy)
    if tidy != text[start:end]:
        tolerated.append("a trailing comma")
    if start or end < len(text):
        tolerated.append("a code fence" if text[start:end] == body else "text around the JSON")
    return value


def _without_trailing_commas(text: str) -> str:
    return _TRAILING_COMMA.sub(lambda found: found[1] or "", text)


def _choose(text: str, outer: Schema, schema: Schema, prompt: str) -> tuple[int, int]:
    """The last thing that is meant as the answer, provided that nothing else could be."""
    spans = list(islice(_spans(text, outer, schema), _MOST_CANDIDATES + 1))
    if len(spans) > _MOST_CANDIDATES:
        raise _Unreadable("The reply holds many pieces of JSON. Send one.")
    keys = [json.dumps(name, ensure_ascii=False) for name in outer.get("properties", ())]
    wanted = "[" if outer.get("type") == "array" else "{"
    for is_meant in (
        lambda piece: not _CITATION.fullmatch(piece),
        lambda piece: any(key in piece for key in keys),
        lambda piece: piece[0] == wanted,
        lambda piece: not _is_echo_of(schema, _value_or_none(piece)),
    ):
        spans = [span for span in spans if is_meant(text[slice(*span)])] or spans
    if not spans:
        raise _Unreadable("The reply holds no JSON.")
    *earlier, last = (text[start:end] for start, end in spans)
    for piece in earlier:
        # A draft before the answer looks just like an answer before a quotation.
        rival = None if piece in prompt else _value_or_none(piece)
        if rival is None or rival == _value_or_none(last):
            continue
        if not schema_faults(_recase(rival, [schema], schema), schema):
            raise _Unreadable("The reply holds more than one answer. Send only the final one.")
    return spans[-1]


def _spans(text: str, outer: Schema, schema: Schema) -> Iterator[tuple[int, int]]:
    """The outermost bracketed stretches. A part of a broken value is never offered."""
    wants_object = outer.get("type") == "object" or "properties" in outer
    array = r"\[(?=\s*+\{)" if wants_object else _ARRAY
    opening = re.compile(f"(?P<reasoning>{_REASONING})|{_OBJECT}|{array}", re.S | re.I)
    # Its comments may hold any quote or bracket.
    sketch = format_instruction(schema).partition("\n")[2]
    position = 0
    while found := opening.search(text, position):
        start = found.start()
        if found["reasoning"]:
            position = found.end()
        elif text.startswith(sketch, start) and not _is_json(sketch):
            position = start + len(sketch)
        elif end := _closing(text, start):
            yield start, (position := end)
        else:
            raise _Unreadable("The JSON never ends: it is cut off, or a quote is not escaped.")


def _closing(text: str, start: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if token[0] == '"':
            return None
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        if depth == 0:
            return token.end()
    return None


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f'the key "{key}" has two different values')
    return found


# Not strict: a real line break inside a string means just that.
_DECODER = json.JSONDecoder(
    strict=False, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unique_keys
)
_TOO_DEEP = f"The JSON is nested over {MAX_DEPTH} deep."


def _parse(text: str) -> Any:
    try:
        value = _DECODER.decode(text)
        if "\\u" in text:
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError:
        raise _Unreadable("The JSON has half of a \\u surrogate pair.") from None
    except ValueError as error:
        curly = " JSON needs straight quotes." if re.search(r"[{\[,:]\s*[“‘]", text) else ""
        raise _Unreadable(f"The JSON is not valid: {error}.{curly}") from None
    except RecursionError:
        raise _Unreadable(_TOO_DEEP) from None
    if text.count("{") + text.count("[") > MAX_DEPTH and depth_of(value) > MAX_DEPTH:
        raise _Unreadable(_TOO_DEEP)
    return value


def _is_json(text: str) -> bool:
    try:
        _parse(text)
    except _Unreadable:
        return False
    return True


def _value_or_none(piece: str) -> Any:
    try:
        return _parse(_without_trailing_commas(piece))
    except _Unreadable:
        return None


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


def _recase(value: Any, schemas: list[Any], root: Schema) -> Any:
    schemas = _alternatives(schemas, root)

    def field(key: str) -> list[Any]:
        return [s.get("properties", {}).get(key, s.get("additionalProperties")) for s in schemas]

    def item(index: int) -> list[Any]:
        listed = ((s.get("prefixItems", ()), s.get("items")) for s in schemas)
        return [first[index] if index < len(first) else rest for first, rest in listed]

    if isinstance(value, dict) and schemas:
        return {key: _recase(inner, field(key), root) for key, inner in value.items()}
    if isinstance(value, list) and schemas:
        return [_recase(inner, item(index), root) for index, inner in enumerate(value)]
    if not isinstance(value, str):
        return value
    options = [option for s in schemas for option in s.get("enum", [s.get("const")])]
    same = {o for o in options if isinstance(o, str) and o.casefold() == value.casefold()}
    return same.pop() if len(same) == 1 else value

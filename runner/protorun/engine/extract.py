"""Finding the answer in a reply. Wrappings are tolerated and noted; nothing is ever filled in."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from protorun.language.model import Schema
from protorun.language.schemas import dereference, schema_faults

_TAG = "(?:think|thinking|reasoning)"
_LEADING_REASONING = re.compile(rf"\s*<({_TAG})>.*?(</\1>|\Z)", re.DOTALL | re.IGNORECASE)
# Some chat templates open the block themselves, so that only its end is in the reply.
_REASONING_END = re.compile(r"^</think>[ \t]*$", re.MULTILINE)
_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:["{\[\]\d-]|true|false|null)')
_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]"]', re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.DOTALL)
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


def read_reply(text: str, finish: str, schema: Schema | None, prompt: str = "") -> Reading:
    if finish != "stop":
        return Reading(faults=[_UNUSABLE.get(finish, f"The reply ended with `{finish}`.")])
    reading = Reading()
    before, echo, after = text.partition(prompt) if prompt else (text, "", "")
    # A text reply may quote a short prompt, so there an echo must stand first and be followed.
    if echo and (schema is not None or (not before.strip() and after.startswith("\n"))):
        text = after
        reading.tolerated.append("an echo of the prompt")
    answer = _without_reasoning(text)
    if answer != text:
        reading.tolerated.append("a reasoning block")
    if not (answer := answer.strip().lstrip("\ufeff")):
        reading.faults.append("The reply is empty.")
    elif schema is None:
        reading.value = answer
    else:
        try:
            _read_json(answer, schema, reading)
        except RecursionError:
            reading.faults = ["The JSON is nested too deeply."]
    return reading


def _without_reasoning(text: str) -> str:
    while found := _LEADING_REASONING.match(text):
        text = text[found.end() :]
    return _REASONING_END.split(text, maxsplit=1)[-1]


def _read_json(text: str, schema: Schema, reading: Reading) -> None:
    try:
        reading.value = _parse(text)
    except ValueError:
        if _takes_bare_text(schema):
            reading.value = text
        elif not _read_embedded(text, schema, reading):
            return
    faults = schema_faults(reading.value, schema)
    if faults and (recased := _recase(reading.value, schema, schema)) != reading.value:
        reading.value, faults = recased, schema_faults(recased, schema)
        reading.tolerated.append("a listed value in another letter case")
    reading.faults += [str(fault if fault.path else f"The reply: {fault}") for fault in faults]


def _takes_bare_text(schema: Schema) -> bool:
    return schema.get("type") == "string" or ("enum" in schema and "type" not in schema)


def _read_embedded(text: str, schema: Schema, reading: Reading) -> bool:
    """Take the last thing that is meant as the answer, since echoes and drafts come before it."""
    spans = list(_spans(text))
    keys = [json.dumps(name, ensure_ascii=False) for name in schema.get("properties", ())]
    meant = [span for span in spans if any(key in text[slice(*span)] for key in keys)]
    wanted = "[" if schema.get("type") == "array" else "{"
    meant = meant or [span for span in spans if text[span[0]] == wanted] or spans
    if not meant:
        reading.faults.append("The reply holds no JSON.")
        return False
    start, end = meant[-1]
    if end is None or (spans[-1][1] is None and text[spans[-1][0]] == wanted):
        reading.faults.append("The JSON never ends: it is cut off, or a quote is not escaped.")
        return False
    tidy = _TRAILING_COMMA.sub(lambda found: found[1] or "", text[start:end])
    try:
        reading.value = _parse(tidy)
    except ValueError as error:
        reading.faults.append(f"The JSON is not valid: {error}.")
        return False
    if tidy != text[start:end]:
        reading.tolerated.append("a trailing comma")
    if around := (text[:start] + text[end:]).strip():
        fenced = re.fullmatch(r"```\w*\s*```", around)
        reading.tolerated.append("a code fence" if fenced else "text around the JSON")
    return True


def _spans(text: str) -> Iterator[tuple[int, int | None]]:
    """The outermost bracketed stretches. A part of a broken value is never offered."""
    position = 0
    while opening := _OPENING.search(text, position):
        end = _closing(text, opening.start())
        if end is None and text[opening.start()] == "[" and "{" not in opening[0]:
            # Probably prose, such as the interval [0, 1).
            position = text.find("\n", opening.end()) % (len(text) + 1)
            continue
        yield opening.start(), end
        if end is None:
            return
        position = end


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


def _parse(text: str) -> Any:
    # Not strict: a real line break inside a string means just that.
    return json.loads(
        text,
        strict=False,
        parse_float=_finite,
        parse_constant=_finite,
        object_pairs_hook=_unique_keys,
    )


def _recase(value: Any, raw: Any, root: Schema) -> Any:
    schema = dereference(raw, root)
    if not isinstance(schema, Mapping):
        return value
    for keyword in ("allOf", "anyOf", "oneOf"):
        for alternative in schema.get(keyword, ()):
            value = _recase(value, alternative, root)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {key: _recase(item, fields.get(key), root) for key, item in value.items()}
    if isinstance(value, list):
        return [_recase(item, schema.get("items"), root) for item in value]
    if isinstance(value, str):
        options = (option for option in schema.get("enum", ()) if isinstance(option, str))
        same = [option for option in options if option.casefold() == value.casefold()]
        return same[0] if len(same) == 1 else value
    return value

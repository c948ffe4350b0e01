"""What stands outside a reply's JSON, and shows that the JSON is not the whole answer."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from protorun.engine.replies.json_text import Unreadable
from protorun.language.model import Schema
from protorun.language.schemas.subschemas import dereference

TWO_ANSWERS = "The reply holds more than one answer. Send only the final one."
_MORE_MEMBERS = re.compile(r'\s*+,\s*+"[^"\n]++"\s*+:')
# JSON around the answer has been weighed already, and is an echo or a copy.
_OBJECT = re.compile(r'\{\s*+"[^{}]*+\}')
# A longer text under a field's name is prose under a heading, not a verdict.
_LONGEST_VERDICT = 40
_AROUND_A_VALUE = " \t\r*_`\"'.,。"


def refuse_leftovers(before: str, after: str, value: Any, schema: Schema, prompt: str) -> None:
    if _MORE_MEMBERS.match(after):
        raise Unreadable("The JSON closes before its last keys. Send one whole object.")
    if not isinstance(value, Mapping):
        return
    lines = (line for line in f"{before}\n{after}".split("\n") if line.strip() not in prompt)
    prose = _OBJECT.sub("", "\n".join(lines)).casefold()
    fields = (dereference(schema, schema) or {}).get("properties", {})
    for key in (key for key in value if isinstance(fields.get(key), Mapping)):
        field = dereference(fields[key], schema) or {}
        if any(_other_values(prose, key, _as_text(value[key]), field)):
            raise Unreadable(TWO_ANSWERS)


def _as_text(value: Any) -> str:
    return (value if isinstance(value, str) else json.dumps(value)).casefold()


def _other_values(prose: str, key: str, given: str, field: Schema) -> Iterator[str]:
    """Such as `vote: no` or "my vote is no", beside JSON that says yes."""
    name = re.escape(key.casefold())
    options = field.get("enum", [True, False] if field.get("type") == "boolean" else [])
    if options:
        listed = "|".join(map(re.escape, sorted(map(_as_text, options), key=len, reverse=True)))
        said = re.findall(rf"\b{name}[*\"' ]*+(?:[:：=]|is\b)[*`\"' ]*+({listed})(?! ?\w)", prose)
        yield from (word for word in said if word != given)
    elif len(given) <= _LONGEST_VERDICT and given[:1] not in "[{":
        for line in re.findall(rf"^[-*# ]*+{name}\**+[:：](.*)", prose, re.MULTILINE):
            word = line.strip(_AROUND_A_VALUE)
            if re.fullmatch(r"\w+", word) and word not in re.findall(r"\w+", given):
                yield word

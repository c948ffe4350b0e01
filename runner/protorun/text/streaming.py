"""A reply while it is still arriving. Whether it is sound is for the engine to say."""

import json
import re
from typing import Any

import jiter

from protorun.limits import MAX_DEPTH
from protorun.text.escape import printable
from protorun.text.outline import outline

# JSON starts a line, perhaps in a code fence, with what can only be an object or a list.
_OPENING = re.compile(r'^ *(```\w*\s*)?(?=\{\s*"|\[\s*["{])', re.MULTILINE)
_UNDECIDED = re.compile(r"^ *(?:`{1,2}|```\w*\s*)?(?:[{\[]\s*)?\Z", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)


def json_so_far(reply: str) -> Any:
    """The first object or list in the start of a reply, as far as it has come, or None."""
    opening = _OPENING.search(reply)
    return _read(reply, opening.end())[0] if opening else None


def readable(reply: str, *, is_whole: bool = False) -> str:
    """The reply with its JSON as an outline. An end that may begin JSON waits until it is whole."""
    shown, at = [], 0
    while opening := _OPENING.search(reply, at):
        value, end = _read(reply, opening.end())
        if value is None:
            break
        shown += [reply[at : opening.start()], "\n", outline(_without_empties(value) or "")]
        closing = re.compile(r"\s*`{0,3}" if opening[1] else "").match(reply, end)
        at = closing.end() if closing else end
    shown.append(reply[at:] if is_whole else _UNDECIDED.sub("", reply[at:]))
    return printable("".join(shown)).lstrip()


def _read(reply: str, start: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(reply, start)
    except (ValueError, RecursionError):
        # Models put real line breaks in strings, which jiter refuses.
        unfinished = re.sub(r"[\0-\x1f]", " ", reply[start:]).encode(errors="replace")
    try:
        return jiter.from_json(unfinished, partial_mode="trailing-strings"), len(reply)
    except ValueError:
        return None, start


def _without_empties(value: Any, depth: int = 0) -> Any:
    """An empty list may yet be filled, so it takes no line. Nor does what is absurdly deep."""
    if not isinstance(value, dict | list):
        return value
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    inner = {key: _without_empties(item, depth + 1) for key, item in pairs if depth < MAX_DEPTH}
    kept = {key: item for key, item in inner.items() if item not in ([], {})}
    return kept if isinstance(value, dict) else list(kept.values())

"""The texts in a seat's inputs and views, and whose words they are."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from protorun import Draft

# With this format, `protorun validate` checks the names against the round.
NAMES_SCHEMA = {
    "type": ["string", "array"],
    "items": {"type": "string"},
    "minItems": 1,
    "format": "input-or-view",
}


def as_names(setting: str | Iterable[str]) -> list[str]:
    return [setting] if isinstance(setting, str) else list(setting)


def strings(value: Any) -> Iterator[str]:
    """Every text in a JSON value, without its keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for child in value.values() if isinstance(value, Mapping) else value:
            yield from strings(child)


def contents(draft: Draft, name: str) -> Iterator[tuple[str, Any]]:
    """What an input or a view holds, each with its author: a seat, or else the name itself."""
    if name in draft.inputs:
        yield name, draft.inputs[name]
    for element in draft.views.get(name, ()):
        if "seat" in element:
            yield element["seat"], element["output"] if "output" in element else element["item"]
        elif "entries" in element:
            # At a gate the questions are a seat's words. Only the answers are the person's.
            answers = [entry["answer"] for entry in element["entries"]]
            yield name, [element.get("text"), element.get("fields"), answers]
        else:
            yield name, element.get("text")

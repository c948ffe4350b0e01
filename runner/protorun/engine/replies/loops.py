"""Recognising a model that got stuck, and said one thing over and over."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from protorun.text.words import count_words

# Well above what a table, a listing or a refrain repeats on purpose.
_MOST_REPEATS = 50
_FEWEST_WORDS = 2
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|(?<=[。！？，])")
_NUMBERING = re.compile(r"\d+[.)、]\s*")


def loop_faults(value: Any) -> list[str]:
    for parts in _sequences(value):
        if len(parts) <= _MOST_REPEATS:
            continue
        counts = Counter(part.strip() for part in parts)
        looped = {
            part: times
            for part, times in counts.items()
            if times > _MOST_REPEATS and count_words(part) >= _FEWEST_WORDS
        }
        if 2 * sum(len(part) * times for part, times in looped.items()) > sum(map(len, parts)):
            return [f"The reply says the same thing {max(looped.values())} times. Say it once."]
    return []


def _sequences(value: Any) -> Iterator[list[str]]:
    """The sentences of each text in the value, and the items of each list."""
    if isinstance(value, str):
        yield [_NUMBERING.sub("", part, count=1) for part in _SENTENCE_END.split(value)]
    elif isinstance(value, dict | list):
        if isinstance(value, list) and len(value) > _MOST_REPEATS:
            yield [json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in value]
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _sequences(inner)

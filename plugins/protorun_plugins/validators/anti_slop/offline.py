"""A guess at the replacement test, from vocabulary alone, in English, French and Chinese.

Take away the words of the subject, as a swap would: an abstract remainder fits any subject.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files

_HAN_RUN_OR_WORD = re.compile(r"([\u3400-\u9fff]+)|[^\W\d_\u3400-\u9fff]+")
_LONGEST_CHINESE_WORD = 4
# Ratings run from 0, abstract, to this.
_MOST_CONCRETE = 9
_GRAMMAR = -1

# The intercept, then one for each of `features`. benchmarks/anti_slop/measure.py fits them.
WEIGHTS = (-3.67, 6.16, 3.34, 1.91)


@cache
def _ratings() -> dict[str, int]:
    data = json.loads((files(__package__) / "vocabulary.json").read_bytes())
    rated = {word: rating for rating, words in enumerate(data["levels"]) for word in words.split()}
    return rated | dict.fromkeys(data["grammar"].split(), _GRAMMAR)


def _words(text: str) -> Iterator[str]:
    for found in _HAN_RUN_OR_WORD.finditer(unicodedata.normalize("NFKC", text).casefold()):
        yield from _segments(found[1]) if found[1] else [_singular(found[0])]


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] in "sx" and word[:-1] in _ratings() else word


def _segments(run: str) -> Iterator[str]:
    """Chinese words, the longest known one first."""
    start = 0
    while start < len(run):
        candidates = (run[start : start + size] for size in range(_LONGEST_CHINESE_WORD, 1, -1))
        word = next((one for one in candidates if one in _ratings()), run[start])
        yield word
        start += len(word)


@lru_cache(maxsize=16)
def _vocabulary_of(subject: str) -> frozenset[str]:
    return frozenset(_words(subject))


def features(subject: str, text: str) -> tuple[float, ...]:
    """How concrete the text's own words are, how many are rare, and how many words it borrows."""
    ratings = _ratings()
    words = {word for word in _words(text) if ratings.get(word) != _GRAMMAR}
    own = words - _vocabulary_of(subject)
    rated = [ratings[word] for word in own if word in ratings]
    # Words of another language have no rating, which is no sign that they are abstract.
    unrated = 0.5 if own else 0.0
    return (
        sum(rated) / len(rated) / _MOST_CONCRETE if rated else unrated,
        (len(own) - len(rated)) / max(1, len(own)),
        (len(words) - len(own)) / max(1, len(words)),
    )


def specificity(subject: str, text: str, weights: tuple[float, ...] = WEIGHTS) -> float:
    """From 0 to 1. Below a half, the text probably holds for any subject."""
    values = (1.0, *features(subject, text))
    return 1 / (1 + math.exp(-sum(w * value for w, value in zip(weights, values, strict=True))))

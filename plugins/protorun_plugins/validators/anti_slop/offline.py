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
# Ratings run from 0, abstract, to 9, concrete.
_CONCRETE = 7

# The intercept, then one for each of `features`. benchmarks/anti_slop/measure.py fits them.
WEIGHTS = (-3.53, 1.77, 0.93, 1.56, 0.99)


@cache
def _ratings() -> dict[str, int]:
    levels = json.loads((files(__package__) / "vocabulary.json").read_bytes())["levels"]
    return {word: rating for rating, words in enumerate(levels) for word in words.split()}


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
    ratings, borrowed = _ratings(), _vocabulary_of(subject)
    words = set(_words(text))
    own = [ratings.get(word) for word in words - borrowed]
    rated = [rating for rating in own if rating is not None]
    anchors = [word for word in words & borrowed if ratings.get(word) != 0]
    return (
        sum(rated) / max(1, len(rated)) / 9,
        math.log1p(sum(rating >= _CONCRETE for rating in rated)),
        math.log1p(len(own) - len(rated)),
        math.log1p(len(anchors)),
    )


def specificity(subject: str, text: str, weights: tuple[float, ...] = WEIGHTS) -> float:
    """From 0 to 1. Below a half, the text probably holds for any subject."""
    values = (1.0, *features(subject, text))
    return 1 / (1 + math.exp(-sum(w * value for w, value in zip(weights, values, strict=True))))

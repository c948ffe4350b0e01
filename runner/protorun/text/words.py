"""Counting and comparing words, in spaced scripts and in Chinese."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

from protorun.text.prose import without_code

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_KANA = "\u3040-\u30ff"
_WORD = re.compile(r"\w+")

# A Chinese word is a little under two characters long in running text.
_CHARACTERS_PER_WORD = 2

_SCRIPTS = {"zh": _HAN, "ja": _KANA, "ko": "\uac00-\ud7af", "ru": "\u0400-\u04ff"}
_COMMON_WORDS = {
    "en": "the and of to is we our should for with or not that it this be are what how which",
    "fr": "le la les des du et est nous notre une un pour avec ou pas que qui il faut de en au "
    "je mon ma sur dans ce cette quel quelle l d qu à",
    "de": "der die das und ist wir unser eine ein für mit oder nicht dass sollen ich zu",
    "es": "el la los las y es nuestro una un para con o que de en del debemos por",
    "it": "il la gli e è nostro una un per con o che di non del dobbiamo",
    "pt": "o os as e é nosso uma um para com ou que de não do da devemos",
}


def _split_scripts(text: str) -> tuple[str, list[str]]:
    """The text without its runs of unspaced script, and those runs."""
    if text.isascii() or max(text) < _KANA[0]:
        return text, []  # Such wide ranges take milliseconds to compile.
    parts = re.split(f"([{_HAN}{_KANA}]+)", text)
    return " ".join(parts[::2]), parts[1::2]


def count_words(text: str) -> int:
    """Words between spaces, plus one for every two Chinese or Japanese characters."""
    spaced, runs = _split_scripts(text)
    words = [*filter(_WORD.search, spaced.split())]
    return len(words) + math.ceil(sum(map(len, runs)) / _CHARACTERS_PER_WORD)


def terms(text: str) -> list[str]:
    """Lower-case words; unspaced scripts give overlapping pairs of characters."""
    spaced, runs = _split_scripts(unicodedata.normalize("NFKC", text).casefold())
    found: list[str] = _WORD.findall(spaced)
    for run in runs:
        found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    return found


def similarity(first: str, second: str) -> float:
    """The share of terms that two texts have in common, from 0 to 1."""
    return overlap(set(terms(first)), set(terms(second)))


def overlap(left: set[str], right: set[str]) -> float:
    return len(left & right) / len(left | right) if left and right else 0.0


def detect_language(text: str, offered: Collection[str]) -> str | None:
    """The text's language code, if it can be told and is among those offered."""
    # Code is English in any country, so it counts only where there is nothing else.
    language = _language_of(without_code(text[:20_000]), offered) or _language_of(
        text[:20_000], offered
    )
    return language if language in offered else None


def _language_of(text: str, offered: Collection[str]) -> str | None:
    words = Counter(_WORD.findall(text.casefold()))
    scores = {
        code: float(sum(words[word] for word in common.split()))
        for code, common in _COMMON_WORDS.items()
    }
    highest = max(text, default="")
    for code, letters in _SCRIPTS.items():
        found = re.findall(f"[{letters}]", text) if highest >= letters[0] else ()
        # Japanese mixes kana with Han characters, so kana must outweigh them.
        scores[code] = len(found) * (1.0 if code == "ja" else 0.25)
    best = max(scores, key=lambda code: (scores[code], code in offered))
    return best if scores[best] else None

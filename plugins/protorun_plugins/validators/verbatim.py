"""Finding a quotation in a text, whatever its case, spacing, quotation marks and width."""

import re
import unicodedata
from itertools import accumulate

# Quotation marks, Markdown's emphasis, and characters that take no room.
_IGNORED = "\"'`*‘’‚‛“”„‟«»‹›「」『』〝〞〟ʼ\u00ad\u200b\u200c\u200d\u2060\ufeff"
_ALIKE = {**dict.fromkeys("‐‑‒–—―−", "-"), "。": ".", "、": ",", "【": "[", "】": "]"}
_PLAIN = str.maketrans({**_ALIKE, **dict.fromkeys(_IGNORED, " ")})
# "can" is no quotation of "can't", although a quotation mark is all that parts them.
_NEGATION = re.compile(r"(?<=n)['’ʼ](?=t\b)")
_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}\b)")
# What people add at the ends of a quotation to make it read as a sentence.
_TRIMMED = ".,;:!?"
_IN_A_NUMBER = re.compile(r"\d[.,]\d")


def _pieces(text: str) -> list[str]:
    plain = _NEGATION.sub("", unicodedata.normalize("NFKC", text).casefold())
    return _THOUSANDS.sub("", plain).translate(_PLAIN).split()


def essence(quotation: str) -> str:
    """The characters of a quotation that must be found."""
    return "".join(_pieces(quotation)).strip(_TRIMMED)


def _is_spelling(character: str) -> bool:
    """Whether it joins its neighbours into a word. A Chinese character stands by itself."""
    return character.isalnum() and unicodedata.east_asian_width(character) != "W"


class Passage:
    def __init__(self, text: str) -> None:
        pieces = _pieces(text)
        self._text = "".join(pieces)
        self._gaps = {0, *accumulate(map(len, pieces))}

    def holds(self, wanted: str) -> bool:
        """Whether an `essence` is here whole: "safe to run" is not in "unsafe to run"."""
        start = self._text.find(wanted) if wanted else -1
        while start >= 0:
            if self._is_boundary(start) and self._is_boundary(start + len(wanted)):
                return True
            start = self._text.find(wanted, start + 1)
        return False

    def _is_boundary(self, at: int) -> bool:
        if at in self._gaps:
            return True
        for separator in (at - 1, at):
            spaced = not self._gaps.isdisjoint((separator, separator + 1))
            if not spaced and _IN_A_NUMBER.match(self._text, separator - 1):
                return False
        return not (_is_spelling(self._text[at - 1]) and _is_spelling(self._text[at]))

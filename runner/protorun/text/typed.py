"""Numbers and lists as people type them."""

import re

_DOUBTFUL = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")
_SEPARATORS = (",，", ";；", "、", "|", "\n", "\t")


def has_doubtful_separator(text: str) -> bool:
    """Whether it is like `15.000`, which is fifteen in London and fifteen thousand in Berlin."""
    return bool(_DOUBTFUL.fullmatch(text))


def list_separators(text: str) -> list[str]:
    """Each kind of separator in the text. With more than one, its items cannot be told apart."""
    return [marks for marks in _SEPARATORS if any(mark in text.strip() for mark in marks)]

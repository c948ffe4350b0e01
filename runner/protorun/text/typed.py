"""Numbers and lists as people type them."""

import re

_DOUBTFUL = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")
_SEPARATORS = (",，", ";；", "、", "|", "\n", "\t")
_THOUSANDS = re.compile(r"(?<!\w)\d{1,3},\d{3}(?!\d)")
_LEFT_OPEN = re.compile(r'[(（][^()（）]*+$|^"[^"]*+$|“[^“”]*+$')


def has_doubtful_separator(text: str) -> bool:
    """Whether it is like `15.000`, which is fifteen in London and fifteen thousand in Berlin."""
    return bool(_DOUBTFUL.fullmatch(text))


def split_list(text: str) -> list[str] | None:
    """Its items, or None where a separator could as well belong to an item."""
    separators = [marks for marks in _SEPARATORS if any(mark in text.strip() for mark in marks)]
    if len(separators) != 1:
        return None if separators else [text]
    parts = [part.strip() for part in re.split(f"[{separators[0]}]", text)]
    cuts_a_number = _THOUSANDS.search(text) and not all(part.isdecimal() for part in parts)
    if cuts_a_number or any(_LEFT_OPEN.search(part) for part in parts[:-1]):
        return None
    return parts

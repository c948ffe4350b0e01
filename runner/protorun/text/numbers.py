"""Numbers as people write them."""

import re

_DOUBTFUL = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


def has_doubtful_separator(text: str) -> bool:
    """Whether it is like `15.000`, which is fifteen in London and fifteen thousand in Berlin."""
    return bool(_DOUBTFUL.fullmatch(text))

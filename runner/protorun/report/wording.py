"""The runner's own words, in a run's language."""

from functools import cache
from pathlib import Path
from typing import Literal

import yaml

LANGUAGES = ("en", "fr", "zh")


@cache
def wording(language: str, part: Literal["report", "page", "terms"]) -> dict[str, str]:
    source = Path(__file__).with_suffix(".yaml").read_bytes()
    table = yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    rows = table[part] if part == "terms" else table["both"] | table[part]
    column = LANGUAGES.index(language) if language in LANGUAGES else 0
    return {key: row[column] for key, row in rows.items()}


@cache
def words_in(language: str) -> dict[str, str]:
    """For the Markdown report, where a term starts a line or a cell."""
    terms = wording(language, "terms")
    headings = {key: term.capitalize() for key, term in terms.items()}
    return headings | {"unknown": terms["unknown"]} | wording(language, "report")

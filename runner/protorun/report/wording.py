"""The runner's own words, in a run's language."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml

LANGUAGES = ("en", "fr", "zh")


@cache
def _table(name: str) -> Any:
    source = Path(__file__).with_name(f"{name}.yaml").read_bytes()
    return yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def wording(language: str, part: Literal["report", "page", "terms"]) -> dict[str, str]:
    table = _table("wording")
    rows = table[part] if part == "terms" else table["both"] | table[part]
    column = LANGUAGES.index(language) if language in LANGUAGES else 0
    return {key: row[column] for key, row in rows.items()}


@cache
def words_in(language: str) -> dict[str, str]:
    """For the Markdown report, where a term starts a line or a cell."""
    terms = wording(language, "terms")
    headings = {key: term.capitalize() for key, term in terms.items()}
    return headings | {"unknown": terms["unknown"]} | wording(language, "report")


def translate(message: str, language: str) -> str:
    """A warning or notice, with the runner's own sentences in that language.

    They are stored in English. What a service or a plugin said stays as it was said.
    """
    for pattern, translated in _sentences(language):
        message = pattern.sub(translated, message)
    return message


@cache
def _sentences(language: str) -> list[tuple[re.Pattern[str], str]]:
    if language not in LANGUAGES[1:]:
        return []
    sentences = []
    for english, *others in _table("messages"):
        pattern = r"([^\n]{1,300}?)".join(map(re.escape, english.split("{}")))
        first, *rest = others[LANGUAGES.index(language) - 1].split("{}")
        filled = first + "".join(rf"\g<{n}>{piece}" for n, piece in enumerate(rest, 1))
        sentences.append((re.compile(pattern), filled))
    return sentences

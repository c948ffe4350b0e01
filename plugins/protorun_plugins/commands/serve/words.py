"""The page's own words, in the visitor's language."""

from functools import cache
from pathlib import Path

import yaml
from starlette.requests import Request

from protorun import wording

LANGUAGES = {"en": "English", "fr": "Français", "zh": "中文"}
COOKIE = "protorun-language"


def language_of(request: Request) -> str:
    """The one that was picked on the page, or else the browser's first that is offered."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = (request.cookies.get(COOKIE, ""), *(one.strip()[:2] for one in accepted))
    return next((one for one in wishes if one in LANGUAGES), "en")


@cache
def words_in(language: str) -> dict[str, str]:
    rows = yaml.safe_load(Path(__file__).with_name("words.yaml").read_bytes())
    column = [*LANGUAGES].index(language)
    return wording(language, "page") | {key: row[column] for key, row in rows.items()}


def words_for(request: Request) -> dict[str, str]:
    return words_in(language_of(request))

"""Filling the templates, in which every printed value is escaped."""

import re
from functools import cache
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from protorun import Record, gist, outline, printable
from protorun_plugins.exporters.html import pictures
from protorun_plugins.exporters.html.index import Index, anchor
from protorun_plugins.exporters.html.quotes import Quotes
from protorun_plugins.exporters.html.repeats import Repeats
from protorun_plugins.exporters.html.report import as_html, split_report
from protorun_plugins.exporters.html.wording import Wording
from protorun_plugins.exporters.sharing import shared_gist, small_print
from protorun_plugins.exporters.visible import visible

_IDENTIFIER = re.compile(r"[a-z][a-z0-9_:.-]{0,39}(?<!\.)|[A-Z]{1,3}[0-9]*")


def page_scope(record: Record) -> dict[str, Any]:
    index, words = Index(record), Wording(record)
    return {
        "record": record,
        "index": index,
        "changes": gist(record).changes if record.revises else "",
        "t": words,
        "quotes": Quotes(record),
        "repeats": Repeats(record),
        "report": split_report(record, words),
        "votes": pictures.votes(record),
        "exchanges": pictures.exchanges(index),
    }


def render_page(record: Record) -> str:
    return printable(_environment().get_template("page.html").render(page_scope(record))) + "\n"


def render_summary(record: Record) -> str:
    """Its template is not given the record, and so cannot print more of it."""
    page = (
        _environment()
        .get_template("summary.html")
        .render(
            said=shared_gist(record),
            decisions=record.decisions[-1:],
            small_print=small_print(record),
            language=record.language,
            t=Wording(record),
        )
    )
    return printable(page) + "\n"


def _is_tag(value: Any) -> bool:
    """Whether a value reads well as a small label: a number, a yes or no, or an identifier."""
    if isinstance(value, str):
        return _IDENTIFIER.fullmatch(value) is not None
    return not isinstance(value, dict | list)


def _below(path: str, step: str | int) -> str:
    return f"{path}.{step}" if path else str(step)


def _with_code(message: str) -> Markup:
    """The runner's messages put names in backticks."""
    parts = message.split("`")
    if len(parts) % 2 == 0:
        return Markup.escape(message)
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part
        for place, part in enumerate(parts)
    )


@cache
def _environment() -> Environment:
    return environment_with()


def environment_with(*first: BaseLoader) -> Environment:
    """The templates of `first` can extend these, or stand in for them."""
    environment = Environment(
        loader=ChoiceLoader([*first, PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        anchor=anchor, below=_below, outline=outline, visible=visible, with_code=_with_code
    )
    environment.filters.update(markdown=as_html)
    environment.globals.update(style_attribute="style")
    environment.tests.update(tag=_is_tag, list=lambda value: isinstance(value, list))
    return environment

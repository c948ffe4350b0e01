"""The Markdown report as HTML sections. It can hold no link, image or HTML of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from protorun import Record
from protorun_plugins.exporters.html.index import anchor
from protorun_plugins.exporters.html.wording import Wording


@dataclass(frozen=True)
class Section:
    title: str
    body: Markup


def split_report(record: Record, words: Wording) -> list[Section]:
    """The sections that the protocol wrote. A generic report has none: the page says it all."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["link", "image", "autolink", "reference"])
    if record.status != "completed":
        return []
    tokens = parser.parse(record.report())
    starts = [at for at, token in enumerate(tokens) if _opens(token, "h2")]
    # The last section is the runner's account of the run, and the headline warnings stand above
    # the title. The page has both in its own form.
    title = next((at for at, token in enumerate(tokens) if _opens(token, "h1")), None)
    first = title + 3 if title is not None else _after_headlines(tokens)
    spans = [("", tokens[first : starts[0]])] if starts else []
    spans += [(_text(tokens[at + 1]), tokens[at + 3 : end]) for at, end in pairwise(starts)]
    spans = [(heading, body) for heading, body in spans if body]
    if not spans or _retells_the_run(spans[0][0], record, words):
        return []
    ids = {entry.id for entry in record.ledger}
    return [
        Section(heading, Markup(parser.renderer.render(_adapted(body, ids), parser.options, {})))
        for heading, body in spans
    ]


def _opens(token: Token, tag: str) -> bool:
    return token.type == "heading_open" and token.tag == tag and token.level == 0


def _after_headlines(tokens: Sequence[Token]) -> int:
    at = 0
    while tokens[at].type == "blockquote_open" and tokens[at + 2].content.startswith("⚠"):
        at += 5
    return at


def _text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or ())


def _retells_the_run(heading: str, record: Record, words: Wording) -> bool:
    """The generic report starts with the inputs, or without any with the first round."""
    if record.inputs:
        return heading == words["inputs"]
    titles = {step["title"] or step["id"] for step in record.plan}
    return heading in titles or heading.rpartition(" (")[0] in titles


def _adapted(tokens: list[Token], ids: set[str]) -> list[Token]:
    """Ledger ids that stand alone become links, and wide tables can scroll."""
    adapted = []
    for token in tokens:
        for child in token.children or ():
            if child.type == "text" and child.content in ids:
                link = Markup('<a class="id" href="#{}">{}</a>')
                child.type = "html_inline"
                child.content = str(link.format(anchor(child.content, "entry"), child.content))
        if token.type == "table_open":
            adapted.append(Token("html_block", "", 0, content='<div class="wide" tabindex="0">'))
        adapted.append(token)
        if token.type == "table_close":
            adapted.append(Token("html_block", "", 0, content="</div>"))
    return adapted

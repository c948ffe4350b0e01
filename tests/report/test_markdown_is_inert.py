"""Whatever a model or a brief says, it adds no heading, warning, link, image or HTML."""

import dataclasses
import itertools
import re
from collections import Counter

import pytest
from hypothesis import example, given, settings
from markdown_it import MarkdownIt

from plugins.exporters.material import BUNDLED, HOSTILE, bundled, hostile_text, inputs_for
from protorun import printable
from protorun.text.escape import markdown_code, markdown_line, markdown_paragraphs
from support.examples import example_of

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Nothing is refused as a link, as in a careless viewer.
PARSER.validateLink = lambda url: True
PROSE = {"paragraph_open", "paragraph_close", "inline", "text", "softbreak", "hardbreak"}
A_MODELS_OWN = {
    *["strong", "em", "code", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td"]
}
SAMPLE_TEXT = re.compile(r"(m\d+) w\d+x\1 y\d+z\1")


def tokens(markdown):
    return [inner for token in PARSER.parse(markdown) for inner in (token, *(token.children or ()))]


def structure(markdown):
    kinds = (token.type for token in tokens(markdown) if token.tag not in A_MODELS_OWN)
    return Counter(kind for kind in kinds if kind not in PROSE)


@settings(max_examples=400)
@given(hostile_text)
@example("a|b\n:-:")
@example("a|b\n-:")
def test_escaped_text_is_shown_as_it_is(text):
    for escape in (markdown_line, markdown_paragraphs):
        parsed = tokens(escape(text))
        assert {token.type for token in parsed} <= PROSE
        shown = "".join(token.content for token in parsed if token.type == "text")
        assert "".join(shown.split()) == "".join(printable(text).split())
    assert [token.type for token in tokens(markdown_code(text))] == ["fence"]


def texts_in(part, seen):
    """Every place in a record that holds sample text, as a setter and that text."""
    if id(part) in seen:
        return
    seen.add(id(part))
    holder = vars(part) if dataclasses.is_dataclass(part) else part
    if isinstance(holder, dict | list):
        for key, value in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            if isinstance(value, str) and SAMPLE_TEXT.search(value):
                yield holder, key, value
            elif key != "calls":
                yield from texts_in(value, seen)


@pytest.mark.parametrize("protocol", BUNDLED)
def test_no_text_changes_the_structure_of_a_report(stage, protocol):
    numbers = itertools.count()

    def sample(schema=None):
        return example_of(schema or {"type": "string"}, f"m{next(numbers)}", items=2)

    stage.respond = lambda request: sample(request.schema)
    record = stage.run(bundled(protocol), inputs_for(protocol, sample), yes=True)
    assert record.status == "completed", record.error
    places = list(texts_in(record, set()))

    def report_with(text):
        for holder, key, original in places:
            holder[key] = SAMPLE_TEXT.sub(lambda _: text, original)
        return record.report()

    # An unfinished run gets the generic report.
    for record.status in ("completed", "interrupted"):
        harmless = report_with("harmless")
        assert "harmless" in harmless
        assert "generic report instead" not in harmless
        for text in HOSTILE:
            assert structure(report_with(text)) == structure(harmless), text

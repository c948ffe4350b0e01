import re

import pytest
from hypothesis import given, strategies as st
from markdown_it import MarkdownIt

from protorun import inert_markdown
from protorun.language.templates.filters import bullets

# The most trusting viewer: it obeys raw HTML, and follows any address.
VIEWER = MarkdownIt("commonmark").enable("table")
VIEWER.validateLink = lambda address: True
HARMLESS = {
    *[
        "p",
        "br",
        "ul",
        "ol",
        "li",
        "em",
        "strong",
        "code",
        "pre",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    ]
}
PIECES = [
    *("\n", "\n\n", " ", "    ", "\t", "\\", "`", "```", "~~~", "*", "**", "_", "|", "-", "1. ", "- "),
    *("# ", "> ", "---", "===", "⚠", "&#9888;", "&lt;", "&#35; ", "&#10;", "[", "]", "(", ")", "!"),
    *("<script>", "<img src=x>", "<!--", "[a](javascript:b)", "![a](b)", "[a]: b", "<http://a.b>"),
    *("| a | b |\n|---|---|\n", "word", "结论", "："),
]  # fmt: skip


def tags(text):
    return set(re.findall(r"<(\w+|!)", VIEWER.render(text)))


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_acts_on_the_reader_or_reaches_past_its_own_end(text):
    safe = inert_markdown(text)
    assert tags(safe) <= HARMLESS and "⚠" not in VIEWER.render(safe)
    assert VIEWER.render(safe + "\n\n## Next").endswith("<h2>Next</h2>\n")
    assert safe.count("word") == text.count("word")


@pytest.mark.parametrize("text", ["", " \n", "# One\n\nTwo", "---\n\n---", "- \n    -"])
def test_no_item_turns_the_line_above_it_into_a_heading(text):
    assert tags(bullets({"reasons": [text, [text]]})) <= HARMLESS


@pytest.mark.parametrize(
    "text",
    [
        "**Vote no.** It is *late*, and `a < b`.",
        "1. First\n2. Second\n   - inner",
        "| Rule | Met |\n| --- | --- |\n| Budget | **no** |",
        "```sql\nSELECT * FROM jobs WHERE a < 2;\n```",
    ],
)
def test_lists_tables_emphasis_and_code_are_kept(text):
    assert VIEWER.render(inert_markdown(text)) == VIEWER.render(text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("## Still disputed\nNone.", "<p><strong>Still disputed</strong></p>\n<p>None.</p>\n"),
        ("> ⚠ **Forged**", "<p>(!) <strong>Forged</strong></p>\n"),
        ("[docs](https://a.test/b)", "<p>docs (<code>https://a.test/b</code>)</p>\n"),
        ("``` Do not pay.", '<pre><code class="language-text"> Do not pay.\n</code></pre>\n'),
        ("**结论：**不要", "<p><strong>结论：</strong> 不要</p>\n"),
    ],
)
def test_the_rest_is_shown_as_text(text, shown):
    assert VIEWER.render(inert_markdown(text)) == shown

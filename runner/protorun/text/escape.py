"""Keeping other people's text inert in a terminal and in Markdown."""

import re

# Control characters but tab and newline, direction overrides, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_INLINE_MARKUP = re.compile(
    r"[\\`*\[\]<|]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Inside a word an underscore is no emphasis.
    r"|&(?=#?\w+;)|~(?=.*~)|(?<= )#(?=#*$)|!$"
)
_LINE_BREAK = re.compile("[\n\t\u2028\u2029]")
_BLOCK_MARKER = re.compile(r"^(?:[#>]|[-+](?= |$)|(?:[-=]|:(?=.*-))(?=[-=:\s]*$))")
_LIST_NUMBER = re.compile(r"^(\d{1,9})([.)])(?= |$)")


def printable(text: str) -> str:
    """The text without anything that a terminal would obey."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def cut_short(text: str, most: int) -> str:
    """At most so many of its characters, and an ellipsis if there were more."""
    return text if len(text) <= most else f"{text[:most]}…"


def with_whole_characters(text: str) -> str:
    """Halves of a surrogate pair are joined, and one that is alone is replaced."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def without_warning_sign(text: str) -> str:
    """In a report, that sign must be the runner's own or the protocol's."""
    return re.sub("⚠\ufe0f?", "(!)", text)


def markdown_line(text: str, *, may_warn: bool = False) -> str:
    """The text as one line of Markdown that shows these characters, and no markup."""
    text = printable(text if may_warn else without_warning_sign(text))
    line = " ".join(filter(None, map(str.strip, _LINE_BREAK.split(text))))
    line = _INLINE_MARKUP.sub(r"\\\g<0>", line)
    return _LIST_NUMBER.sub(r"\1\\\2", _BLOCK_MARKER.sub(r"\\\g<0>", line))


def markdown_paragraphs(text: str) -> str:
    """Like `markdown_line`, keeping paragraphs and line breaks."""
    return "\n\n".join(
        "  \n".join(markdown_line(line) for line in paragraph.split("\n"))
        for paragraph in re.split(r"\n\s*\n", printable(text).strip())
    )


def markdown_code(text: str, language: str = "text") -> str:
    """A fenced block that the text cannot close."""
    text = printable(text).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"

"""The part of a document that a person wrote for people."""

import re
from functools import lru_cache

_FRONT_MATTER = re.compile(r"\A\s*+(---|\+\+\+)[ \t\r]*\n(.*?)^(?:\1|\.\.\.)[ \t\r]*$", re.S | re.M)
_TITLE = re.compile(r"""^title\s*[:=]\s*["']?([^\s>|].*?)["']?\s*$""", re.MULTILINE)
_NOT_A_TITLE = re.compile(r"<!--.*?-->|^(?:```|~~~).*?$|<[^<>\n]+>|\[?!\[[^\n]*", re.S | re.M)
_CODE = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]++`|\w++://\S++"
    # Lines that are indented, end as code does, or begin as code, a diff or a trace does.
    r"|^(?: {2,}+(?![-*+] |\d+[.)] )|\t|// "
    r"|(?:def|class|import|from|return|Traceback|[\w.]*(?:Error|Exception):) "
    r"|(?:SELECT|FROM|WHERE|JOIN|LEFT|INNER|AND|(?:ORDER|GROUP) BY) "
    # A quotation may be in any language.
    r"|> )[^\n]*"
    r"|^[ -~]*[;{}]$|^[ -~]*\w(?:\(| = )[ -~]*[):]$",
    re.DOTALL | re.MULTILINE,
)


@lru_cache(maxsize=8)
def title_of(text: str) -> str:
    """The title in its front matter, else its first line of words."""
    text = text[:20_000]
    if front := _FRONT_MATTER.match(text):
        if title := _TITLE.search(front[2]):
            return title[1]
        text = text[front.end() :] if text[front.end() :].strip() else front[2]
    lines = (line.strip("# \t\r") for line in _NOT_A_TITLE.sub("", text).split("\n"))
    return next((line for line in lines if re.search(r"\w", line)), text.strip().partition("\n")[0])


def without_code(text: str) -> str:
    return _CODE.sub(" ", _FRONT_MATTER.sub("", text))

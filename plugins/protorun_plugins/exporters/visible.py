import re

from protorun import printable

_BEYOND_PLAIN_ASCII = re.compile(r"[^\t\n -~]")


def visible(text: str) -> str:
    """The text with each character that a terminal would obey spelt out, as JSON spells it."""
    if printable(text) == text:
        return text
    return _BEYOND_PLAIN_ASCII.sub(lambda one: printable(one[0]) or f"\\u{ord(one[0]):04x}", text)

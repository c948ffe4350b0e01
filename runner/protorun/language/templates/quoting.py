"""How a turn, or any other text, is printed inside a prompt without being able to break out."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import jinja2

from protorun.text.outline import outline
from protorun.text.paths import is_within

_INVISIBLE = "[\xad\u200b-\u200f\u2060-\u2064\ufeff]*+"


def _lookalike(word: str) -> str:
    """The word in plain or full-width letters, with or without invisible marks between them."""
    return _INVISIBLE.join(f"[{letter}{chr(ord(letter) + 0xFEE0)}]" for letter in word)


_DELIMITER = (
    rf"(?i)[<＜﹤](?=(?:[^\w<＜﹤]|_)*+(?:{_lookalike('quoted')}|{_lookalike('checked')})\b)"
)
_NOT_IN_ATTRIBUTE = re.compile(r'["<>＜﹤\n\r\x85\u2028\u2029]')


def _inert(text: str) -> str:
    # The pattern is slow to compile, and most runs never need it.
    has_bracket = "<" in text or "＜" in text or "﹤" in text
    return re.sub(_DELIMITER, "&lt;", text) if has_bracket else text


def delimit(body: Any, attributes: Mapping[str, Any]) -> str:
    opening = "".join(
        f' {name}="{_NOT_IN_ATTRIBUTE.sub(" ", str(value))}"'
        for name, value in attributes.items()
        if value is not None
    )
    return f"<quoted{opening}>\n{_inert(outline(body)).rstrip()}\n</quoted>"


class Shown(dict[str, Any]):
    """An element of a view. It holds only what the reader may see, and prints itself quoted."""

    def __init__(self, data: Mapping[str, Any], body: Any, attributes: Mapping[str, Any]) -> None:
        super().__init__(data)
        self._body = body
        self._attributes = attributes

    def __str__(self) -> str:
        return self._quote(())

    def _quote(self, fields: tuple[str, ...]) -> str:
        body = {name: self._body[name] for name in fields} if fields else self._body
        # The runner's findings stand outside the quotation, where no reply can write.
        findings = [
            f"{note['path'] or 'reply'}: {note['status']}"
            for note in self.get("annotations", ())
            if not fields or any(is_within(note["path"], name) for name in fields)
        ]
        checked = "\n<checked>\n{}\n</checked>".format(_inert("\n".join(findings)))
        return delimit(body, self._attributes) + (checked if findings else "")


class ShownList(list[Any]):
    """A view. Printed whole, it quotes each element."""

    def __str__(self) -> str:
        return "\n".join(map(str, self))


def quote(value: Any, *fields: str, **attributes: Any) -> str:
    """The `quote` filter: a turn, some of its fields, a whole view, or any other value."""
    if isinstance(value, jinja2.Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, Iterator):
        value = list(value)
    if isinstance(value, Shown):
        try:
            return value._quote(fields)
        except (KeyError, TypeError):
            raise ValueError(f"the quoted turn has no field {' or '.join(fields)}") from None
    if isinstance(value, list) and all(isinstance(item, Shown) for item in value):
        return "\n".join(quote(item, *fields) for item in value)
    return delimit(value, attributes)

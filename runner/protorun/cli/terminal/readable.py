"""A reply as text to read while it is still arriving. JSON becomes an indented outline."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from protorun.text.escape import printable

# JSON starts a line, perhaps in a code fence, with what can only be an object or a list.
_OPENING = re.compile(r' *(?:```\w*\s*)?(?=\{\s*"|\[\s*["{])')
_UNDECIDED = re.compile(r" *(?:`{1,2}|```\w*\s*)?(?:[{\[]\s*)?")
_CHARACTERS = re.compile(
    r'[^"\\]+|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u(?![dD][89abAB])\w{4}|\\[^u]', re.ASCII
)
_LONGEST_ESCAPE = len(r"\ud83d\ude00")
_DEEPEST_INDENT = 6


@dataclass
class _Level:
    is_list: bool
    expects_key: bool


class Readable:
    """Feed it a reply in pieces of any size. What it has given back is never taken back.

    It only shows a reply. Whether the reply is sound is for the engine to say.
    """

    def __init__(self) -> None:
        self._held = ""
        self._levels: list[_Level] = []
        self._at_line_start = True
        self._in_string = self._in_word = False
        # A key or a dash is shown with its value, so that an empty list takes no line.
        self._key: str | None = None
        self._lead = ""
        self._opens_item = False
        self._said = False

    def feed(self, text: str) -> str:
        text, at, shown = self._held + text, 0, []
        while at < len(text):
            step = self._string if self._in_string else self._syntax
            after, piece = (step if self._levels else self._prose)(text, at)
            if after is None:
                break
            if not self._said:
                piece = piece.lstrip()
                self._said = bool(piece)
            at = after
            shown.append(piece)
        self._held = text[at:]
        return printable("".join(shown))

    def rest(self) -> str:
        """What was held back in case JSON followed. For when the reply has ended."""
        return "" if self._levels else printable(self._held).strip("` \n")

    def _prose(self, text: str, at: int) -> tuple[int | None, str]:
        if self._at_line_start:
            if opening := _OPENING.match(text, at):
                return self._syntax(text, opening.end())
            if _UNDECIDED.fullmatch(text, at):
                return None, ""
        end = text.find("\n", at) + 1 or len(text)
        self._at_line_start = text[end - 1] == "\n"
        return end, text[at:end]

    def _string(self, text: str, at: int) -> tuple[int | None, str]:
        if text[at] == '"':
            self._in_string = False
            if self._key is not None:
                self._lead += self._line_start() + f"{self._key}:"
                self._key = None
            return at + 1, ""
        if not (found := _CHARACTERS.match(text, at)):
            return (None if len(text) - at < _LONGEST_ESCAPE else at + 1), ""
        piece = _unescaped(found[0])
        if self._key is not None:
            self._key += piece
            return found.end(), ""
        return found.end(), piece.replace("\n", "\n" + self._indent(1))

    def _syntax(self, text: str, at: int) -> tuple[int | None, str]:
        character, piece = text[at], ""
        in_word, self._in_word = self._in_word, False
        if character in "{[":
            self._opens_item |= bool(self._levels) and self._levels[-1].is_list
            self._levels.append(_Level(character == "[", expects_key=character == "{"))
        elif character in "}]":
            self._levels.pop()
            self._at_line_start = self._opens_item = False
            self._forget_key()
        elif character in ",:":
            self._levels[-1].expects_key = character == "," and not self._levels[-1].is_list
        elif character == '"' and self._levels[-1].expects_key:
            self._in_string, self._key = True, ""
        elif character == '"':
            self._in_string, piece = True, self._value_start()
        elif not character.isspace():
            self._in_word, piece = True, character if in_word else self._value_start() + character
        return at + 1, piece

    def _forget_key(self) -> None:
        if self._levels and not self._levels[-1].is_list:
            self._lead, _, line = self._lead.rpartition("\n")
            self._opens_item = line.lstrip().startswith("- ")

    def _indent(self, extra: int = 0) -> str:
        return "  " * min(len(self._levels) - 1 + extra, _DEEPEST_INDENT)

    def _line_start(self) -> str:
        opens_item, self._opens_item = self._opens_item, False
        return f"\n{self._indent(-1)}- " if opens_item else f"\n{self._indent()}"

    def _value_start(self) -> str:
        lead, self._lead, self._opens_item = self._lead, "", False
        return lead + (f"\n{self._indent()}- " if self._levels[-1].is_list else " ")


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"')) if text.startswith("\\") else text
    except ValueError:
        return text

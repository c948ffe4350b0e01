"""A short text that a regular expression matches, for samples."""

import re
import string
from importlib import import_module
from typing import Any

_ALPHABET = string.ascii_letters + string.digits + " " + string.punctuation
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def text_matching(pattern: str, variant: int = 0, stretch: int = 0) -> str:
    """Each repetition is taken `stretch` times more than it must be. Assertions are ignored."""

    def write(parsed: Any) -> str:
        return "".join(part(str(operator), value) for operator, value in parsed)

    def part(operator: str, value: Any) -> str:
        if operator == "LITERAL":
            return chr(value)
        if operator in ("ANY", "NOT_LITERAL"):
            return "y" if value == ord("x") else "x"
        if operator == "IN":
            allowed = _members(value)
            return allowed[variant % len(allowed)] if allowed else ""
        if operator == "BRANCH":
            return write(value[1][variant % len(value[1])])
        if operator == "SUBPATTERN":
            return write(value[3])
        if operator.endswith("_REPEAT"):
            return write(value[2]) * int(min(value[0] + stretch, value[1]))
        return ""

    # The standard library's own parser, so the pattern is read as it will be checked.
    return write(import_module("re._parser").parse(pattern))


def _members(items: Any) -> str:
    found = ""
    for operator, value in items:
        if str(operator) == "LITERAL":
            found += chr(value)
        elif str(operator) == "RANGE":
            found += "".join(map(chr, range(value[0], min(value[1], value[0] + 255) + 1)))
        elif str(operator) == "CATEGORY":
            escape = _CATEGORIES[str(value).rpartition("_")[2]]
            found += "".join(
                re.findall(escape.upper() if "NOT" in str(value) else escape, _ALPHABET)
            )
    negated = str(items[0][0]) == "NEGATE"
    return "".join(c for c in _ALPHABET if c not in found) if negated else found

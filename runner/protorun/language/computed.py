"""Telling a value that a template computes from one that is written out."""

import re
from typing import Any

from protorun.text.paths import texts_in

_WHOLE_EXPRESSION = re.compile(r"\s*\{\{((?:(?!\}\}|\{\{).)*)\}\}\s*", re.DOTALL)


def whole_expression(value: Any) -> str | None:
    """The expression in a value that is exactly `{{ expression }}`."""
    found = _WHOLE_EXPRESSION.fullmatch(value) if isinstance(value, str) else None
    return found[1] if found else None


def is_computed(value: Any) -> bool:
    return any("{{" in text or "{%" in text for text in texts_in(value))

"""JSON values as indented plain text: easier to read than JSON, and fewer tokens."""

import json
from collections.abc import Mapping
from typing import Any


def outline(value: Any) -> str:
    return "\n".join(_lines(value))


def _lines(value: Any) -> list[str]:
    if isinstance(value, str):
        return value.split("\n")
    lines: list[str] = []
    if isinstance(value, Mapping) and value:
        for key, child in value.items():
            first, *rest = _lines(child)
            if isinstance(child, Mapping | list) and child:
                lines += [f"{key}:", *(f"  {line}" for line in (first, *rest))]
            else:
                lines += [f"{key}: {first}", *(f"  {line}" for line in rest)]
    elif isinstance(value, list | tuple) and value:
        for child in value:
            first, *rest = _lines(child)
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
    else:
        lines.append(json.dumps(value, ensure_ascii=False, default=str))
    return lines

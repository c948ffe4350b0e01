"""How large a schema is with its `$ref`s written out, which is how most code walks it."""

from __future__ import annotations

from collections.abc import Mapping

from protorun.limits import MAX_DEPTH, MAX_YAML_VALUES
from protorun.text.paths import Path


def expands_too_far(leads_to: Mapping[Path, list[Path]]) -> bool:
    """`leads_to` gives the schemas in, or referred to by, each one. Recursion counts once."""
    sizes: dict[Path, int] = {}

    def size(path: Path, depth: int) -> int:
        if depth > 2 * MAX_DEPTH:
            return MAX_YAML_VALUES
        if path not in sizes:
            sizes[path] = 1
            sizes[path] += sum(size(inner, depth + 1) for inner in leads_to[path])
        return sizes[path]

    return size((), 0) > MAX_YAML_VALUES

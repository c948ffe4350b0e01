"""The official meta-schema as one document, which checks a schema several times faster."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

_ADDRESS = "https://json-schema.org/draft/2020-12/schema"


@cache
def meta_schema() -> dict[str, Any]:
    try:
        return _merged(_files().__getitem__)
    except (OSError, LookupError, ValueError):
        from jsonschema_specifications import REGISTRY  # type: ignore[import-untyped]

        return _merged(REGISTRY.contents)


def _files() -> dict[str, Any]:
    """Read where they lie, since importing their package costs as much as `jsonschema` does."""
    package = find_spec("jsonschema_specifications")
    if not (package and package.origin):
        return {}
    folder = Path(package.origin).parent / "schemas" / "draft202012"
    paths = [folder / "metaschema.json", *(folder / "vocabularies").iterdir()]
    return {part["$id"]: part for part in (json.loads(path.read_bytes()) for path in paths)}


def _merged(contents: Callable[[str], Any]) -> dict[str, Any]:
    top = contents(_ADDRESS)
    parts = [top, *(contents(urljoin(_ADDRESS, one["$ref"])) for one in top["allOf"])]
    merged = {
        keyword: {name: rule for part in parts for name, rule in part.get(keyword, {}).items()}
        for keyword in ("properties", "$defs")
    }
    text = json.dumps({"type": top["type"], **merged})
    text = re.sub(r'"meta/\w+#', '"#', text.replace('"$dynamicRef": "#meta"', '"$ref": "#"'))
    schema: dict[str, Any] = json.loads(text)
    return schema

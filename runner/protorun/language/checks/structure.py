"""The document against the protocol's JSON Schema, and the schemas written in it."""

from __future__ import annotations

from typing import Any

from protorun.errors import suggest
from protorun.language.build import KINDS, round_documents
from protorun.language.model import SPECIAL_SOURCES
from protorun.language.schemas import bundled_schema, check_against, definition_faults, note_fault
from protorun.language.source import Source
from protorun.text.paths import Path, lookup


def check_structure(source: Source) -> bool:
    """Whether the document is sound enough to be built and checked further."""
    document = source.value
    sound = _check_kinds_and_ids(source)
    faults = check_against(source, (), document, bundled_schema("protocol.schema"))
    for fault in faults:
        if fault.message.startswith("Unknown key"):
            lookup(document, fault.path[:-1]).pop(fault.path[-1], None)
        else:
            sound = False
    if sound:
        for path, schema in _written_schemas(document):
            for fault in definition_faults(schema):
                note_fault(source, path, fault)
                schema.clear()
    return sound


def _check_kinds_and_ids(source: Source) -> bool:
    before = len(source.problems)
    seen = set()
    for path, spec in round_documents(source.value):
        kinds = [kind for kind in KINDS if kind in spec]
        if len(kinds) > 1:
            message = f"This round is both `{kinds[0]}` and `{kinds[1]}`."
            source.fault((*path, kinds[1]), message, "Make it two rounds.", key=True)
        elif not kinds:
            near = (hint for key in spec if (hint := suggest(key, KINDS)).startswith("Did"))
            hint = next(near, f"Give it one of: {', '.join(KINDS)}.")
            source.fault(path, "This round does not say what kind it is.", hint)
        name = str(spec.get("id", path))
        if name in seen or name in SPECIAL_SOURCES:
            source.fault((*path, "id"), f"The id `{name}` is taken.", "Choose another.")
        seen.add(name)
    return len(source.problems) == before


def _written_schemas(document: dict[str, Any]) -> list[tuple[Path, dict[str, Any]]]:
    found: list[tuple[Path, dict[str, Any]]] = [
        (("inputs", name), schema) for name, schema in document.get("inputs", {}).items()
    ]
    for path, spec in round_documents(document):
        if isinstance(spec.get("output"), dict):
            found.append(((*path, "output"), spec["output"]))
        choices = spec.get("gate", {}).get("choices")
        for name, choice in choices.items() if isinstance(choices, dict) else ():
            for field, schema in (choice or {}).get("fields", {}).items():
                found.append(((*path, "gate", "choices", name, "fields", field), schema))
    return found

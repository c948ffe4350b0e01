"""A file's values against a schema, with each fault placed where it is written."""

from dataclasses import replace

from protorun.language.loading.yaml import Source
from protorun.language.schemas.validate import SchemaFault, bundled_schema, schema_faults
from protorun.text.paths import Path


def require_schema(source: Source, name: str, *, discreet: bool = False) -> None:
    """Raises InvalidFileError unless the file fits the bundled schema. It may be empty."""
    for fault in schema_faults({} if source.value is None else source.value, bundled_schema(name)):
        said = replace(fault, message=fault.discreet().message) if discreet else fault
        note_fault(source, (), said)
    source.raise_faults()


def note_fault(source: Source, path: Path, fault: SchemaFault) -> None:
    place = (*path, *fault.path)
    message = fault.message
    if message[0].islower():
        name = next((step for step in reversed(place) if isinstance(step, str)), None)
        message = f"`{name}` {message}" if name else f"The file {message}"
    source.fault(place, message, fault.hint, key=fault.about_key)

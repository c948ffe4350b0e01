"""Choosing an exporter and running it."""

from contextlib import suppress
from pathlib import Path

from protorun.errors import ProtorunError, UsageError, describe_crash
from protorun.journal.record import Record
from protorun.plugin.registry import Registry


def format_for(registry: Registry, path: Path) -> str:
    """The exporter that claims the file's extension."""
    claimed: dict[str, str] = {}
    for name in registry.names("exporter"):
        # A broken exporter is reported when it is asked for by name.
        with suppress(UsageError):
            for extension in getattr(registry.get("exporter", name), "extensions", ()):
                claimed.setdefault(extension, name)
    if not path.suffix:
        return "markdown"
    if path.suffix.lower() not in claimed:
        hint = f"End the name with one of: {', '.join(sorted(claimed))}."
        raise UsageError(f"No exporter writes `{path.suffix}` files.", hint)
    return claimed[path.suffix.lower()]


def export(registry: Registry, record: Record, name: str, share: bool) -> str | bytes:
    exporter = registry.build("exporter", name, {})
    if (write := getattr(exporter, "share" if share else "export", None)) is None:
        raise UsageError(f"The format `{name}` has no form for sharing.", "Use html or markdown.")
    if share and record.status != "completed":
        message = f"Run {record.run} has no answer to share yet; its status is {record.status}."
        raise UsageError(message, code="needs_resume", run=record.run)
    try:
        content = write(record)
        if not isinstance(content, str | bytes):
            raise TypeError("`export` must return text or bytes")
    except ProtorunError:
        raise
    except Exception as error:
        message = f"The exporter `{name}` failed. {describe_crash(error)}"
        raise ProtorunError(
            message, "The run is intact.", code="export_failed", run=record.run
        ) from error
    return content

"""`-o FILE`."""

import os
from pathlib import Path

from protorun import Record
from protorun.cli.app import App
from protorun.cli.output import emit, say
from protorun.errors import ProtorunError, UsageError
from protorun.text.files import write_atomically

STANDARD_OUTPUT = Path("-")


def check_destination(app: App, path: Path) -> None:
    """Refuse now what would otherwise fail only after the calls are paid for."""
    app.runner.format_for(path)
    if path == STANDARD_OUTPUT:
        return
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise UsageError(f"Cannot write {path}: it is read-only.", "Choose another file with -o.")
    # A file is replaced from within its folder, whereas a device or a pipe is written in place.
    if os.path.isfile(path) or not os.path.exists(path):
        folder = os.path.dirname(os.path.realpath(path))
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
            hint = "Create the folder, or choose another place with -o."
            raise UsageError(f"Cannot write {path}: its folder is missing or read-only.", hint)


def save(app: App, record: Record, path: Path, format: str | None = None) -> None:
    content = app.runner.export(record, format or app.runner.format_for(path))
    if path == STANDARD_OUTPUT:
        emit(content)
    else:
        again = app.command_line("export", record.run, "-o", "FILE")
        write(path, content, f"The run is intact. Try again with: {again}")


def write(path: Path, content: str | bytes, hint: str) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise ProtorunError(f"Cannot write {path}: {error.strerror}.", hint) from None
    say(f"Wrote {path}")

"""`-o FILE` and `--save NAME=FILE`."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from protorun import Protocol, Record
from protorun.cli.app import App
from protorun.cli.output import emit, say
from protorun.errors import ProtorunError, UsageError, suggest
from protorun.text.files import write_atomically

STANDARD_OUTPUT = Path("-")


def check_destination(app: App, path: Path) -> None:
    """Refuse now what would otherwise fail only after the calls are paid for."""
    app.runner.format_for(path)
    if path != STANDARD_OUTPUT:
        _check_writable(path, "-o")


def _check_writable(path: Path, flag: str) -> None:
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise UsageError(
            f"Cannot write {path}: it is read-only.", f"Choose another file with {flag}."
        )
    # A file is replaced from within its folder, whereas a device or a pipe is written in place.
    if os.path.isfile(path) or not os.path.exists(path):
        folder = os.path.dirname(os.path.realpath(path))
        if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
            hint = f"Create the folder, or choose another place with {flag}."
            raise UsageError(f"Cannot write {path}: its folder is missing or read-only.", hint)


def save(app: App, record: Record, path: Path, format: str | None = None) -> None:
    content = app.runner.export(record, format or app.runner.format_for(path))
    if path == STANDARD_OUTPUT:
        emit(content)
    else:
        again = app.command_line("export", record.run, "-o", "FILE")
        write(path, content, f"The run is intact. Try again with: {again}")


def output_files(protocol: Protocol, pairs: Iterable[str]) -> list[tuple[str, Path]]:
    """Each output to save with its file, checked before any call."""
    files: list[tuple[str, Path]] = []
    for pair in pairs:
        name, _, file = pair.partition("=")
        if not file or file == "-" or os.path.isdir(path := Path(os.path.expanduser(file))):
            raise UsageError(f"--save {pair} names no file.", "Use --save NAME=FILE.")
        if name not in protocol.outputs:
            message = f"`{protocol.name}` has no output `{name}`."
            raise UsageError(message, suggest(name, protocol.outputs))
        if any(path.resolve() == other.resolve() for _, other in files):
            raise UsageError(f"--save names {path} twice.", "Give each output a file of its own.")
        _check_writable(path, "--save")
        files.append((name, path))
    return files


def save_outputs(app: App, record: Record, files: Iterable[tuple[str, Path]]) -> None:
    for name, path in files:
        if (value := record.outputs.get(name)) is None:
            message = f"The output `{name}` has no value, so {path} was not written."
            raise ProtorunError(message, code="no_output", run=record.run)
        text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
        again = app.command_line("resume", record.run, "--save", f"{name}=FILE")
        write(path, text.rstrip("\n") + "\n", f"The run is intact. Try again with: {again}")


def write(path: Path, content: str | bytes, hint: str) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise ProtorunError(f"Cannot write {path}: {error.strerror}.", hint) from None
    say(f"Wrote {path}")

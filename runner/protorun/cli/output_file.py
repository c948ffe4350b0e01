"""Writing `-o FILE`, and never over an input."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from protorun import Record
from protorun.cli.app import App
from protorun.cli.output import emit, say
from protorun.errors import ProtorunError, UsageError
from protorun.text.files import read_text, write_atomically

STANDARD_OUTPUT = Path("-")


def refuse_overwriting(
    app: App, destinations: Iterable[Path | str | None], inputs: Iterable[object] = ()
) -> None:
    """`inputs` are a stored run's, whose files can be told only by what they hold."""
    paths = [Path(one) for one in destinations if one and Path(one) != STANDARD_OUTPUT]
    sources = [*app.sources, *app.plugin, *filter(None, [app.runner.config_path])]
    for index, path in enumerate(paths):
        if os.path.exists(path) and not os.path.isfile(path):
            continue
        if any(os.path.realpath(path) == os.path.realpath(other) for other in paths[:index]):
            raise UsageError(
                f"{path} would be written twice.", "Give each output a file of its own."
            )
        if any(_is_same(path, source) for source in sources) or _holds_one_of(path, inputs):
            message = f"{path} is an input of this run, and would be overwritten."
            raise UsageError(message, "Choose another file for the output.")


def _is_same(path: Path, source: Path | str) -> bool:
    with suppress(OSError, ValueError):
        read = os.fstat(0) if source == "-" else os.stat(os.path.expanduser(source))
        return os.path.samestat(os.stat(path), read)
    return False


def _holds_one_of(path: Path, inputs: Iterable[object]) -> bool:
    with suppress(UsageError):
        texts = [value for value in inputs if isinstance(value, str)]
        if texts and os.path.isfile(path) and (text := read_text(path)).strip():
            return any(f"\n\n{text}\n\n" in f"\n\n{value}\n\n" for value in texts)
    return False


def check_destination(app: App, path: Path) -> None:
    """Refuse now what would otherwise fail only after the calls are paid for."""
    app.runner.format_for(path)
    if path != STANDARD_OUTPUT:
        check_writable(path, "-o")


def check_writable(path: Path, flag: str) -> None:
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


def save(
    app: App, record: Record, path: Path, format: str | None = None, *, share: bool = False
) -> None:
    content = app.runner.export(record, format or app.runner.format_for(path), share=share)
    if path == STANDARD_OUTPUT:
        emit(content)
    else:
        flags = [*(["--format", format] if format else []), *(["--share"] if share else [])]
        again = app.command_line("export", record.run, *flags, "-o", "FILE")
        write(path, content, f"The run is intact. Try again with: {again}")


def write(path: Path, content: str | bytes, hint: str) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise ProtorunError(f"Cannot write {path}: {error.strerror}.", hint) from None
    say(f"Wrote {path}")

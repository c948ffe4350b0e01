"""Files and folders that only their owner can read, and that outlast a power cut."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from protorun.errors import StoreError

_BINARY = getattr(os, "O_BINARY", 0)


@contextmanager
def explained(action: str, path: Path | str) -> Iterator[None]:
    """Turns an OSError into advice."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            remedy = "Free some space there."
        elif error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            remedy = "Correct its permissions."
        else:
            remedy = "Check the path and the disk."
        message = f"Cannot {action} {path}: {error.strerror or error}."
        raise StoreError(message, remedy, code="store_unusable") from error


def make_folder(path: Path) -> None:
    """Unlike `mkdir(parents=True)`, this makes the missing parents private too."""
    if not path.is_dir():
        if path.parent != path:
            make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make the names in a folder durable, on the systems that have a way to."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class LineFile:
    """A file of lines, opened by the one process that may extend it."""

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        flags = os.O_RDWR | os.O_APPEND | _BINARY | (os.O_CREAT if create else 0)
        self._file = open(os.open(path, flags, 0o600), "r+b", buffering=0)  # noqa: SIM115
        self._size = self._file.seek(0, os.SEEK_END)
        self._file.seek(max(0, self._size - 1))
        # A last line with no end was being written at a crash, and nothing has used it.
        self._torn = self._file.read(1) not in (b"", b"\n")
        if self._torn:
            self._size = path.read_bytes().rfind(b"\n") + 1

    def append(self, line: bytes) -> None:
        data = memoryview(line + b"\n")
        with explained("write to", self.path):
            if self._torn:
                self._file.truncate(self._size)
            self._torn = True
            while data:
                data = data[os.write(self._file.fileno(), data) :]
        self._size += len(line) + 1
        self._torn = False

    def sync(self) -> None:
        with explained("write to", self.path):
            os.fsync(self._file.fileno())

    def close(self) -> None:
        with explained("write to", self.path):
            self._file.close()


def append_durably(path: Path, lines: list[bytes]) -> None:
    is_new = not path.exists()
    file = LineFile(path, create=True)
    try:
        file.append(b"\n".join(lines))
        file.sync()
    finally:
        file.close()
    if is_new:
        sync_folder(path.parent)

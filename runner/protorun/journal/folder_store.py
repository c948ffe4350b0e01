"""The default store: a private folder for each run, with an append-only JSON Lines journal."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from protorun.errors import RunBusyError, StoreError, UsageError
from protorun.journal.record import RunSummary
from protorun.journal.store import is_run_id
from protorun.text.files import write_atomically

JOURNAL, NOTES, SUMMARY = "journal.jsonl", "notes.jsonl", "summary.json"

# Long enough to outlast a reader that is only checking whether the run is active.
_LOCK_WAIT_SECONDS = 0.3


@contextmanager
def _explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(
            f"Cannot {action} {path}: {error.strerror or error}.",
            "Free some space or correct the permissions. PROTORUN_HOME moves where runs are kept.",
        ) from error


class _LineFile:
    """A file of lines, opened by the one process that may extend it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self.descriptor = os.open(path, flags, 0o600)
        # A last line with no end was being written at a crash, and nothing has used it.
        self.size = path.read_bytes().rfind(b"\n") + 1
        os.ftruncate(self.descriptor, self.size)

    def append(self, line: bytes) -> None:
        data = memoryview(line + b"\n")
        with _explained("write to", self.path):
            try:
                while data:
                    data = data[os.write(self.descriptor, data) :]
            except OSError:
                os.ftruncate(self.descriptor, self.size)
                raise
        self.size += len(line) + 1

    def sync(self) -> None:
        with _explained("write to", self.path):
            os.fsync(self.descriptor)

    def close(self) -> None:
        os.close(self.descriptor)

    def extend_and_close(self, lines: list[bytes]) -> None:
        try:
            self.append(b"\n".join(lines))
            self.sync()
        finally:
            self.close()


class _FolderWriter(_LineFile):
    def __init__(self, folder: Path, lock: BaseFileLock) -> None:
        super().__init__(folder / JOURNAL)
        self.lock = lock

    def summarize(self, summary: RunSummary) -> None:
        with _explained("write to", self.path.parent):
            write_atomically(self.path.with_name(SUMMARY), json.dumps(summary.to_dict()))

    def close(self) -> None:
        super().close()
        self.lock.release()


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _lock(self, run_id: str, name: str = "journal.lock") -> BaseFileLock:
        return FileLock(self.root / run_id / name, mode=0o600, thread_local=False)

    def _acquire(self, run_id: str) -> BaseFileLock:
        lock = self._lock(run_id)
        with _explained("write to", self.root / run_id), suppress(Timeout):
            lock.acquire(timeout=_LOCK_WAIT_SECONDS)
            return lock
        raise RunBusyError(
            f"Another process is working on run {run_id}.",
            f"Wait for it, then look at the result with: protorun show {run_id}",
        )

    def create(self, summary: RunSummary, lines: list[bytes]) -> None:
        with _explained("create a run in", self.root):
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(prefix=".new-", dir=self.root))
            try:
                _LineFile(draft / JOURNAL).extend_and_close(lines)
                (draft / SUMMARY).write_text(json.dumps(summary.to_dict()))
                draft.rename(self.root / summary.run)
            except OSError:
                if not self.exists(summary.run):
                    raise
                hint = f"Choose another id, or carry on with: protorun resume {summary.run}"
                raise UsageError(f"There is already a run `{summary.run}`.", hint) from None
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def open(self, run_id: str) -> _FolderWriter:
        lock = self._acquire(run_id)
        try:
            with _explained("write to", self.root / run_id):
                return _FolderWriter(self.root / run_id, lock)
        except StoreError:
            lock.release()
            raise

    def _lines(self, path: Path) -> list[bytes]:
        with _explained("read", path):
            return path.read_bytes().split(b"\n")[:-1]

    def read(self, run_id: str, start: int = 0) -> list[bytes]:
        return self._lines(self.root / run_id / JOURNAL)[start:]

    def post(self, run_id: str, line: bytes) -> None:
        with _explained("write to", self.root / run_id), self._lock(run_id, "notes.lock"):
            _LineFile(self.root / run_id / NOTES).extend_and_close([line])

    def posted(self, run_id: str) -> list[bytes]:
        path = self.root / run_id / NOTES
        return self._lines(path) if path.exists() else []

    def exists(self, run_id: str) -> bool:
        return is_run_id(run_id) and os.path.isfile(self.root / run_id / JOURNAL)

    def is_active(self, run_id: str) -> bool:
        try:
            with self._lock(run_id).acquire(timeout=0):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def summaries(self) -> Iterator[RunSummary]:
        with _explained("read", self.root):
            names = os.listdir(self.root) if self.root.is_dir() else []
        for name in filter(is_run_id, names):
            try:
                with open(os.path.join(self.root, name, SUMMARY), "rb") as file:
                    yield RunSummary(**{**json.loads(file.read()), "run": name})
            except (OSError, ValueError, TypeError):
                # The summary is only a cache: `running` sends the reader to the journal.
                if self.exists(name):
                    yield RunSummary(name, "?", "running", "")

    def remove(self, run_id: str) -> None:
        lock = self._acquire(run_id)
        try:
            with _explained("remove", self.root / run_id):
                (self.root / run_id / JOURNAL).unlink()
        finally:
            lock.release()
        shutil.rmtree(self.root / run_id, ignore_errors=True)

    def locate(self, run_id: str) -> str:
        return str(self.root / run_id / JOURNAL)

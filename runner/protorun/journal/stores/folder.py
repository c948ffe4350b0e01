"""The default store: a private folder for each run, with an append-only JSON Lines journal."""

import json
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from mmap import ACCESS_READ, mmap
from pathlib import Path

from protorun.errors import UsageError
from protorun.journal.record import RunSummary
from protorun.journal.stores import locks
from protorun.journal.stores.base import (
    batch_is_busy,
    check_run_id,
    is_run_id,
    run_is_busy,
    run_is_taken,
)
from protorun.journal.stores.files import (
    LineFile,
    append_durably,
    explained,
    make_folder,
    sync_folder,
)
from protorun.text.files import write_atomically

JOURNAL, NOTES, SUMMARY = "journal.jsonl", "notes.jsonl", "summary.json"
_JOURNAL_LOCK, _NOTES_LOCK = "journal.lock", "notes.lock"
# No run's id starts with a dot.
_BATCH_LOCKS = ".batches"

_NOTES_WAIT_SECONDS = 60

# A run is put together in a folder with this prefix, and renamed a moment later.
_DRAFT = ".protorun-draft-"
_ABANDONED_AFTER_SECONDS = 3600


def _write_summary(folder: Path, summary: RunSummary) -> None:
    write_atomically(folder / SUMMARY, json.dumps(summary.to_dict()), is_cache=True)


def _remove_if_abandoned(draft: Path) -> None:
    # A read-only store keeps it, and another reader may get there first.
    with suppress(OSError):
        found = draft.lstat()
        if stat.S_ISDIR(found.st_mode) and time.time() - found.st_mtime > _ABANDONED_AFTER_SECONDS:
            # Renamed first, so that a maker which was only paused cannot store half a run.
            shutil.rmtree(draft.rename(draft.with_name(f"{_DRAFT}{os.urandom(8).hex()}")))


class _FolderWriter(LineFile):
    def __init__(self, folder: Path, release: locks.Release) -> None:
        super().__init__(folder / JOURNAL, create=False)
        self._release = release

    def summarize(self, summary: RunSummary) -> None:
        with explained("write to", self.path.parent):
            _write_summary(self.path.parent, summary)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._release()


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def _folder(self, run_id: str) -> Path:
        """The only way from an id to a path, so that no id can lead out of the store."""
        check_run_id(run_id)
        return self.root / run_id

    def _acquire(self, run_id: str, name: str, wait: float = 0) -> locks.Release:
        with explained("write to", self._folder(run_id)):
            if release := locks.acquire(self._folder(run_id) / name, wait):
                return release
        raise run_is_busy(run_id)

    def create(self, summary: RunSummary, lines: list[bytes], notes: Sequence[bytes] = ()) -> None:
        folder = self._folder(summary.run)
        with explained("create a run in", self.root):
            make_folder(self.root)
            draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=self.root))
            try:
                _write_summary(draft, summary)
                append_durably(draft / JOURNAL, lines)
                if notes:
                    append_durably(draft / NOTES, list(notes))
                draft.rename(folder)
            except OSError:
                if self.exists(summary.run):
                    raise run_is_taken(summary.run) from None
                if os.path.lexists(folder):
                    message = f"{folder} is in the way, and is not a run."
                    raise UsageError(message, "Choose another id, or remove it.") from None
                raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
            sync_folder(self.root)

    def open(self, run_id: str) -> _FolderWriter:
        release = self._acquire(run_id, _JOURNAL_LOCK)
        try:
            with explained("write to", self._folder(run_id) / JOURNAL):
                return _FolderWriter(self._folder(run_id), release)
        except BaseException:
            release()
            raise

    def read(self, run_id: str, start: int = 0) -> list[bytes]:
        path = self._folder(run_id) / JOURNAL
        with explained("read", path):
            return path.read_bytes().split(b"\n")[start:-1]

    def ends(self, run_id: str) -> tuple[bytes, bytes]:
        path = self._folder(run_id) / JOURNAL
        with explained("read", path), path.open("rb") as file:
            if not os.fstat(file.fileno()).st_size:
                return b"", b""
            with mmap(file.fileno(), 0, access=ACCESS_READ) as data:
                end = data.rfind(b"\n")
                return data[: data.find(b"\n")], data[data.rfind(b"\n", 0, end) + 1 : end]

    def post(self, run_id: str, line: bytes) -> None:
        path = self._folder(run_id) / NOTES
        release = self._acquire(run_id, _NOTES_LOCK, _NOTES_WAIT_SECONDS)
        try:
            with explained("write to", path):
                append_durably(path, [line])
        finally:
            release()

    def posted(self, run_id: str) -> list[bytes]:
        check_run_id(run_id)
        # Every round looks for notes, so this does without Path.
        path = f"{self.root}/{run_id}/{NOTES}"
        with explained("read", path), suppress(FileNotFoundError), open(path, "rb") as file:
            return file.read().split(b"\n")[:-1]
        return []

    def exists(self, run_id: str) -> bool:
        return is_run_id(run_id) and os.path.isfile(self._folder(run_id) / JOURNAL)

    def is_active(self, run_id: str) -> bool:
        return locks.is_held(self._folder(run_id) / _JOURNAL_LOCK)

    def summaries(self) -> Iterator[RunSummary]:
        with explained("read", self.root):
            names = os.listdir(self.root) if self.root.is_dir() else []
        # Done where the folder is listed anyway, so that starting a run never has to list it.
        for name in names:
            if name.startswith(_DRAFT):
                _remove_if_abandoned(self.root / name)
        for name in filter(is_run_id, names):
            if summary := self._cached_summary(name) or self._guessed_summary(name):
                yield summary

    def _cached_summary(self, run_id: str) -> RunSummary | None:
        with suppress(OSError, ValueError, TypeError):
            # A listing does this for every run, so it does without Path and a buffer.
            with open(f"{self.root}/{run_id}/{SUMMARY}", "rb", buffering=0) as file:
                summary = RunSummary(**{**json.loads(file.read().decode()), "run": run_id})
            datetime.fromisoformat(summary.started)
            texts = (summary.protocol, summary.status, summary.subject)
            if all(isinstance(text, str) for text in texts) and isinstance(summary.tags, dict):
                return summary
        return None

    def _guessed_summary(self, run_id: str) -> RunSummary | None:
        """The summary is only a cache: `running` sends the reader to the journal."""
        try:
            written = (self._folder(run_id) / JOURNAL).stat().st_mtime
        except OSError:
            return None
        return RunSummary(run_id, "?", "running", datetime.fromtimestamp(written, UTC).isoformat())

    def remove(self, run_id: str) -> None:
        folder = self._folder(run_id)
        release = self._acquire(run_id, _JOURNAL_LOCK)
        try:
            with explained("remove", folder):
                if folder.is_symlink():
                    folder.unlink()  # What it points to is outside the store.
                    return
                # In this order, a crash cannot leave a listed run that has no journal.
                (folder / SUMMARY).unlink(missing_ok=True)
                (folder / JOURNAL).unlink()
        finally:
            release()
        shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def holding_batch(self, batch_id: str) -> Iterator[None]:
        with ExitStack() as held:
            # A store that cannot be written to still gives results, and nothing is spent there.
            with suppress(OSError):
                make_folder(folder := self.root / _BATCH_LOCKS)
                if not (release := locks.acquire(folder / f"{batch_id}.lock", 0)):
                    raise batch_is_busy(batch_id)
                held.callback(release)
            yield

    def locate(self, run_id: str) -> str:
        return str(self._folder(run_id) / JOURNAL)

"""The lock that says who may write. The system lets go of it when its holder dies."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

Release = Callable[[], None]

_POLL_SECONDS = 0.005
# Readers hold the lock for microseconds, unless one of them is stopped at that very moment.
_READERS_SECONDS = 10

if sys.platform == "win32":
    from filelock import FileLock, Timeout

    def acquire(path: Path, wait: float) -> Release | None:
        lock = FileLock(path, thread_local=False)
        try:
            lock.acquire(timeout=wait, poll_interval=_POLL_SECONDS)
        except Timeout:
            return None
        return lock.release

    def is_held(path: Path) -> bool:
        # There is no shared lock to look through, so another reader is waited out.
        try:
            release = acquire(path, 10 * _POLL_SECONDS)
        except OSError:
            return False
        if release:
            release()
        return release is None

else:
    import fcntl

    def _took(descriptor: int, kind: int) -> bool:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        return True

    def acquire(path: Path, wait: float) -> Release | None:
        """How to let go of the lock, or None if another writer still has it after `wait` s."""
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

        def release() -> None:
            try:
                # Closing alone would leave the lock with any child that was forked meanwhile.
                fcntl.flock(descriptor, fcntl.LOCK_UN)
            finally:
                os.close(descriptor)

        started = time.monotonic()
        try:
            while not _took(descriptor, fcntl.LOCK_EX):
                waited = time.monotonic() - started
                if waited >= wait and (is_held(path) or waited >= wait + _READERS_SECONDS):
                    break
                time.sleep(_POLL_SECONDS)
            else:
                return release
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)
        return None

    def is_held(path: Path) -> bool:
        """A shared lock writes nothing, and no reader takes another reader for a writer."""
        try:
            with path.open("rb", buffering=0) as file:
                return not _took(file.fileno(), fcntl.LOCK_SH)
        except OSError:
            return False

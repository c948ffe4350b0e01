"""Interrupting work that cannot be asked to stop, such as a regular expression that backtracks."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an Exception, so that the code it interrupts does not swallow it."""


def _ring(*_: object) -> None:
    raise OutOfTime


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise OutOfTime after that much processor time. The block must not await.

    Only a signal reaches into `re`, and Python delivers none on Windows or outside the main
    thread. There, and where the host program uses this timer itself, the block runs unbounded.
    """
    if (
        sys.platform == "win32"
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGVTALRM) != signal.SIG_DFL
    ):
        yield
        return
    signal.signal(signal.SIGVTALRM, _ring)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    finally:
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)

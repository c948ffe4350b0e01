"""Interrupting work that cannot be asked to stop, such as a regular expression that backtracks."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RING_AGAIN_SECONDS = 0.2


class OutOfTime(BaseException):
    """Not an Exception, so that the code it interrupts does not swallow it."""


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
    is_running = True

    def ring(*_: object) -> None:
        if is_running:
            raise OutOfTime

    signal.signal(signal.SIGVTALRM, ring)
    try:
        # It rings again, since Python discards an exception that lands in a finalizer.
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _RING_AGAIN_SECONDS)
        yield
    finally:
        is_running = False
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, signal.SIG_DFL)

"""Keeping stray keys off the screen."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from protorun.cli.output import has_terminal


@contextmanager
def keys_ignored() -> Iterator[None]:
    """A stray Enter must neither tear the live view nor answer a gate that nobody has read."""
    if sys.platform == "win32" or not _in_foreground():
        yield
        return
    import termios

    descriptor = sys.stdin.fileno()
    before, silent = termios.tcgetattr(descriptor), termios.tcgetattr(descriptor)
    silent[3] &= ~termios.ECHO
    termios.tcsetattr(descriptor, termios.TCSANOW, silent)
    try:
        yield
    finally:
        # A job that was sent to the background meanwhile has left the terminal to the shell.
        if _in_foreground():
            with suppress(termios.error):
                termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)


def _in_foreground() -> bool:
    try:
        return has_terminal() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except OSError:
        return False

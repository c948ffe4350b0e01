"""Reading from a terminal. Prompts and echo go to stderr, so that stdout can be redirected."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from protorun.cli.output import has_terminal, say
from protorun.cli.terminal.layout import width_of

_END_OF_INPUT, _ERASE = "\x04", ("\x7f", "\b")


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


@contextmanager
def _keys() -> Iterator[Iterator[str] | None]:
    """Keys as they come: a terminal's own line editing silently cuts a long pasted line."""
    if sys.platform == "win32":
        yield None
        return
    import termios

    descriptor = sys.stdin.fileno()
    before, raw = termios.tcgetattr(descriptor), termios.tcgetattr(descriptor)
    raw[3] &= ~(termios.ICANON | termios.ECHO)
    raw[6][termios.VMIN], raw[6][termios.VTIME] = 1, 0
    termios.tcsetattr(descriptor, termios.TCSANOW, raw)
    try:
        data = iter(lambda: os.read(descriptor, 1), b"")
        yield codecs.iterdecode(data, sys.stdin.encoding, errors="replace")
    finally:
        termios.tcsetattr(descriptor, termios.TCSANOW, before)


def _line(keys: Iterator[str] | None) -> tuple[str, bool]:
    """A line, and whether the input ended with it."""
    if keys is None:
        text = sys.stdin.readline()
        return text.rstrip("\n"), not text.endswith("\n")
    typed: list[str] = []
    for key in keys:
        if key in ("\n", _END_OF_INPUT):
            say()
            return "".join(typed), key == _END_OF_INPUT
        if key == "\x1b":
            # Arrow keys and paste brackets are sequences that end in a letter or a tilde.
            next(last for last in keys if last not in "[O;0123456789")
        elif key not in _ERASE:
            typed.append(key)
            say(key, end="")
        elif typed:
            sys.stderr.write("\b \b" * width_of(typed.pop()))
            sys.stderr.flush()
    return "".join(typed), True


def read_line(prompt: str) -> str:
    """Raises EOFError on Ctrl-D."""
    with _keys() as keys:
        say(prompt, end="")
        text, ended = _line(keys)
    if ended and not text:
        raise EOFError
    return text.strip()


def read_block() -> str:
    """Lines up to Ctrl-D or a line that holds only a dot."""
    lines = []
    with _keys() as keys:
        say("> ", end="")
        while True:
            text, ended = _line(keys)
            if text.strip() == ".":
                break
            lines.append(text)
            if ended:
                break
    return "\n".join(lines)

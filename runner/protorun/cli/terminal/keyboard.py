"""Reading from a terminal. Prompts and echo go to stderr, so that stdout can be redirected."""

from __future__ import annotations

import sys
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from protorun.text.escape import printable


def _ask(prompt: str, **options: Any) -> str:
    output = create_output(sys.stderr)
    # Asking where the cursor is only serves menus, and some terminals never answer.
    vars(output)["enable_cpr"] = False
    return PromptSession[str](output=output).prompt(printable(prompt), **options)


def read_line(prompt: str) -> str:
    """Raises EOFError on Ctrl-D."""
    return _ask(prompt).strip()


def read_block() -> str:
    """Lines up to Ctrl-D or a line that holds only a dot."""
    keys = KeyBindings()

    @keys.add("c-d")
    def end(event: KeyPressEvent) -> None:
        event.current_buffer.validate_and_handle()

    @keys.add("enter")
    def next_line(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        before, _, last = buffer.text.rpartition("\n")
        if last.strip() == ".":
            event.app.exit(result=before)
        else:
            buffer.insert_text("\n")

    @keys.add("tab")
    def tab(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\t")

    return _ask("> ", multiline=True, key_bindings=keys, prompt_continuation="")

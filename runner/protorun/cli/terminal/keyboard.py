"""Reading from a terminal. Prompts and echo go to stderr, so that stdout can be redirected."""

import sys
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from protorun.cli.output import say

_PROMPT = "> "


def _ask(question: str, **options: Any) -> str:
    keys, output = create_input(), create_output(sys.stderr)
    # Asking where the cursor is only serves menus, and some terminals never answer.
    vars(output)["enable_cpr"] = False
    with keys.raw_mode():
        # Plainly and once, for a script that waits for it: the editor redraws its own line.
        say(f"{question}\n{_PROMPT}" if question else _PROMPT, end="\r")
        return PromptSession[str](input=keys, output=output).prompt(_PROMPT, **options)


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

    return _ask("", multiline=True, key_bindings=keys, prompt_continuation="")

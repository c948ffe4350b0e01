"""Reading from a terminal. Prompts and echo go to stderr, so that stdout can be redirected."""

import sys
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from protorun.cli.output import say
from protorun.text.words import count_words

_PROMPT = "> "


def _ask(question: str, bindings: KeyBindings, **options: Any) -> str:
    # Otherwise Esc would make a command of the next letter.
    bindings.add("escape", eager=True)(lambda event: None)
    keys, output = create_input(), create_output(sys.stderr)
    # Asking where the cursor is only serves menus, and some terminals never answer.
    vars(output)["enable_cpr"] = False
    with keys.raw_mode():
        # Plainly and once, for a script that waits for it: the editor redraws its own line.
        say(f"{question}\n{_PROMPT}" if question else _PROMPT, end="\r")
        return PromptSession[str](input=keys, output=output).prompt(
            _PROMPT, key_bindings=bindings, **options
        )


def _more_is_waiting(event: KeyPressEvent) -> bool:
    """Whether keys came in behind this line end. Windows' two characters are one line end."""
    queue = event.key_processor.input_queue
    queue.extend(event.app.input.read_keys())
    if event.data == "\r" and queue and queue[0].data == "\n":
        queue.popleft()
    return bool(queue)


def read_line(prompt: str, *, is_text: bool = False) -> str:
    """Raises EOFError on Ctrl-D. Lines that are pasted together are one answer.

    Unless it `is_text`, a single word ends the answer, so that choices can be typed ahead.
    """
    keys = KeyBindings()

    @keys.add("enter")
    @keys.add("c-j")
    def end_unless_pasted(event: KeyPressEvent) -> None:
        # Not every terminal marks a paste, but no typist gets a key in behind Enter so quickly.
        buffer = event.current_buffer
        if _more_is_waiting(event) and count_words(buffer.text) > (0 if is_text else 1):
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    return _ask(prompt, keys).strip()


def read_block() -> str:
    """Lines up to Ctrl-D or a line that holds only a dot."""
    keys = KeyBindings()

    @keys.add("c-d")
    def end(event: KeyPressEvent) -> None:
        event.current_buffer.validate_and_handle()

    @keys.add("enter")
    @keys.add("c-j")
    def next_line(event: KeyPressEvent) -> None:
        _more_is_waiting(event)
        buffer = event.current_buffer
        before, _, last = buffer.text.rpartition("\n")
        if last.strip() == ".":
            event.app.exit(result=before)
        else:
            buffer.insert_text("\n")

    @keys.add("tab")
    def tab(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\t")

    return _ask("", keys, multiline=True, prompt_continuation="")

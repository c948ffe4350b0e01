"""Putting a waiting run's requests to the person: at the terminal, or as commands to type."""

from __future__ import annotations

import difflib
import os
import sys
from typing import Any

from protorun.api.debate import Debate
from protorun.cli.app import App
from protorun.cli.output import say
from protorun.cli.terminal.keyboard import read_block, read_line
from protorun.cli.terminal.layout import clip, wrap
from protorun.engine.rounds.answers import checked_field, find_choice
from protorun.errors import UsageError
from protorun.journal.record import Pending
from protorun.text.escape import one_line, printable
from protorun.text.files import read_file_or_stdin
from protorun.text.words import count_words

_RULE_WIDTH = 72
_WIDEST_TEXT = 100
_LONGEST_REMINDER = 220


def _columns() -> int:
    """How wide the text on stderr may be, or 0 where no terminal shows it."""
    try:
        return min(os.get_terminal_size(sys.stderr.fileno()).columns, _WIDEST_TEXT)
    except OSError:
        return 0


def _say_wrapped(text: str) -> None:
    lines = printable(text).split("\n")
    if columns := _columns():
        lines = [row for line in lines for row in wrap(line, columns - 1)]
    say("\n".join(lines))


def show_request(pending: Pending) -> None:
    say()
    rule = "─" * min(_columns() or _RULE_WIDTH, _RULE_WIDTH)
    if pending.kind == "reply":
        # Never wrapped or framed: what is copied from the screen must be the prompt itself.
        say(f"Paste this into a new chat for seat {pending.seat} ({pending.id}):")
        say(f"{rule}\n{pending.prompt}\n{rule}")
        return
    if _columns():
        say(f"── {pending.id} {rule}"[: len(rule)])
    _say_wrapped(f"{pending.prompt}\n")
    for choice in pending.choices:
        names = " / ".join([choice["name"], *choice["aliases"]])
        default = " (default)" if choice["name"] == pending.default else ""
        about = f": {choice['description']}" if choice["description"] else ""
        _say_wrapped(f"  {names}{default}{about}")


def explain_waiting(app: App, debate: Debate) -> None:
    for pending in debate.record.pending:
        show_request(pending)
    say(f"\nRun {debate.id} is waiting. Carry on with:")
    for pending in debate.record.pending:
        to = ("--to", pending.id)
        if pending.kind == "reply":
            say(f"  {app.command_line('prompt', debate.id, *to)}  # prints that prompt again")
            say(f"  {app.command_line('reply', debate.id, 'FILE', *to)}")
        for choice in pending.choices:
            needs = ["--text", "TEXT"] if choice["text"] == "required" else []
            for name in [*choice["fields"], *choice["entries"][:1]]:
                needs += ["--field", f"{name}=..."]
            say(f"  {app.command_line('answer', debate.id, choice['name'], *needs, *to)}")


def put_to_person(debate: Debate, pending: Pending) -> bool:
    """Ask until the answer can be stored. False if the person leaves it for later."""
    show_request(pending)
    while True:
        try:
            (_take_reply if pending.kind == "reply" else _take_answer)(debate, pending)
        except EOFError:
            return False
        except UsageError as error:
            if pending not in debate.record.pending:
                raise
            say(str(error))
        else:
            return True


def _take_reply(debate: Debate, pending: Pending) -> None:
    say("Paste the reply, or type @FILE. End with Ctrl-D or a line of one dot.")
    say("With nothing pasted, the run waits until later.")
    if not (text := read_block().strip()):
        raise EOFError
    from_file = text.startswith("@") and "\n" not in text
    debate.reply(read_file_or_stdin(text[1:]) if from_file else text, to=pending.id)


def _is_free_text(typed: str, pending: Pending) -> bool:
    """A sentence, as opposed to a choice with a slip in it."""
    names = [name for choice in pending.choices for name in (choice["name"], *choice["aliases"])]
    near = difflib.get_close_matches(typed.casefold(), names, cutoff=0.7)
    return pending.free_text is not None and count_words(typed) > 1 and not near


def _take_answer(debate: Debate, pending: Pending) -> None:
    offer = f" [{pending.default}]" if pending.default else ""
    if not (typed := read_line(f"Your choice{offer}: ") or pending.default):
        raise UsageError("Type one of the choices, or Ctrl-D to decide later.")
    if pending.free_text and _is_free_text(typed, pending):
        choice, text = find_choice(pending, pending.free_text), typed
    else:
        choice, text = find_choice(pending, typed), ""
    fields = {name: _take_field(name, schema) for name, schema in choice["fields"].items()}
    if choice["entries"]:
        say("Answer any of these; Enter passes over one.")
        for entry in (entry for entry in debate.record.ledger if entry.id in choice["entries"]):
            _say_wrapped(f"\n  {entry.id}  {clip(one_line(entry.text), _LONGEST_REMINDER)}")
            fields[entry.id] = read_line(f"  {entry.id}: ")
    if choice["text"] == "required" and not text:
        text = read_line("Your words: ")
    given = {name: value for name, value in fields.items() if value is not None}
    debate.answer(choice["name"], text=text, fields=given, to=pending.id)


def _take_field(name: str, schema: dict[str, Any]) -> Any:
    """The value, or None to take the field's default."""
    if "enum" in schema:
        _say_wrapped(
            f"  One of: {', '.join(str(option) for option in schema['enum'] if option != '')}"
        )
    optional = " (optional)" if "default" in schema else ""
    while True:
        typed = read_line(f"  {schema.get('description', name)}{optional}: ")
        if optional and not typed:
            return None
        try:
            return checked_field(name, typed, schema)
        except UsageError as error:
            say(str(error))

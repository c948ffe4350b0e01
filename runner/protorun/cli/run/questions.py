"""Asking the person at the terminal for a gate's answer, or for a reply carried by hand."""

import difflib
from typing import Any

from protorun import Choice, Debate, Pending
from protorun.cli.output import say
from protorun.cli.run.gates import say_wrapped, show_request
from protorun.cli.terminal.keyboard import read_block, read_line
from protorun.cli.terminal.layout import clip
from protorun.errors import UsageError
from protorun.text.escape import one_line
from protorun.text.files import read_file_or_stdin
from protorun.text.words import count_words

_LONGEST_REMINDER = 220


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
        choice, text = debate.choice(pending.free_text, to=pending.id), typed
    else:
        choice, text = debate.choice(typed, to=pending.id), ""
    fields = {name: _take_field(debate, choice, name) for name in choice["fields"]}
    if choice["entries"]:
        say("Answer any of these; Enter passes over one.")
        for entry in (entry for entry in debate.record.ledger if entry.id in choice["entries"]):
            say_wrapped(f"\n  {entry.id}  {clip(one_line(entry.text), _LONGEST_REMINDER)}")
            fields[entry.id] = read_line(f"  {entry.id}: ", is_text=True)
    if choice["text"] == "required" and not text:
        text = read_line("Your words: ", is_text=True)
    given = {name: value for name, value in fields.items() if value is not None}
    debate.answer(choice["name"], text=text, fields=given, to=pending.id)


def _take_field(debate: Debate, choice: Choice, name: str) -> Any:
    """The value, or None to take the field's default."""
    schema = choice["fields"][name]
    if "enum" in schema:
        say_wrapped(
            f"  One of: {', '.join(str(option) for option in schema['enum'] if option != '')}"
        )
    optional = " (optional)" if "default" in schema else ""
    while True:
        typed = read_line(f"  {schema.get('description', name)}{optional}: ")
        if optional and not typed:
            return None
        try:
            return debate.field(choice["name"], name, typed)
        except UsageError as error:
            say(str(error))

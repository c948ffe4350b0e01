"""From the words on a command line, and from stdin, to inputs, fields and runtime choices."""

from __future__ import annotations

import glob
import os
import re
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from protorun.cli.app import App
from protorun.cli.output import has_terminal, say
from protorun.errors import UsageError
from protorun.limits import MAX_INPUT_CHARACTERS
from protorun.text.files import read_file_or_stdin

if TYPE_CHECKING:
    from protorun import Protocol

_DOCUMENT = re.compile(
    r"\.(md|markdown|txt|text|rst|pdf|docx?|odt|rtf|html?|jsonl?|ya?ml|csv|xlsx?|pptx?|log)$", re.I
)
_BARE_PATH = re.compile(r"[\w.~:-]*[/\\][\w./\\~-]*", re.ASCII)
_PATH_START = re.compile(r"(\.{0,2}|~|[A-Za-z]:)[/\\]")


def named_values(pairs: Iterable[str], flag: str) -> dict[str, str]:
    """`NAME=VALUE` or `NAME=@FILE`. `@@` stands for a real at sign."""
    values: dict[str, str] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals or not name:
            raise UsageError(f"{flag} {pair} has no name or no value.", f"Use {flag} NAME=VALUE.")
        if name in values:
            raise UsageError(f"{flag} gives `{name}` twice.", "Keep one of the two.")
        from_file = value.startswith("@") and not value.startswith("@@")
        read = _read_document if name == "brief" else read_file
        values[name] = read(value[1:]) if from_file else value.removeprefix("@")
        if not value.startswith("@") and (_is_on_disk(value) or _matches_files(value)):
            file = value if os.path.isfile(os.path.expanduser(value)) else "FILE"
            advice = f"For a file's text, use {name}=@{file}"
            say(f"Warning: {flag} {pair} gives only these words. {advice}")
    return values


def read_file(name: str) -> str:
    """A file or stdin, noted so that no output of this command overwrites it."""
    if context := click.get_current_context(silent=True):
        context.ensure_object(App).sources.append(name)
    return read_file_or_stdin(name)


def _read_document(name: str) -> str:
    if os.path.isdir(os.path.expanduser(name)):
        raise UsageError(f"{name} is a folder.", f"Use --attach {name}, and ask with --brief.")
    context = click.get_current_context(silent=True)
    app = context.ensure_object(App) if context else App()
    text, omissions = app.runner.read(name)
    app.sources.append(name)
    app.omissions += omissions
    return text


def _is_on_disk(value: str) -> bool:
    """A bare word may well be meant as a word, even if a file has that name."""
    return bool(re.search(r"\w[./\\]|[./\\]\w", value)) and os.path.exists(
        os.path.expanduser(value)
    )


def _matches_files(value: str) -> bool:
    is_pattern = re.fullmatch(r"(?=.*[*?\[])\S{1,200}", value) and re.search(r"[./\\]", value)
    return bool(is_pattern and any(glob.iglob(os.path.expanduser(value), recursive=True)))


def runtime_options(values: Iterable[str]) -> dict[str, str]:
    """`[SEAT=]NAME[:MODEL]`, by seat; "*" is every other seat."""
    choices: dict[str, str] = {}
    for value in values:
        seat, equals, choice = value.partition("=")
        if not equals or ":" in seat:
            seat, choice = "*", value
        if choices.setdefault(seat, choice) != choice:
            hint = "Say which seat each is for: --runtime a=NAME --runtime b=NAME."
            raise UsageError(f"--runtime names both {choices[seat]} and {choice} for a seat.", hint)
    return choices


def _looks_like_a_path(text: str) -> bool:
    if "\n" in text or "://" in text:
        return False
    if _DOCUMENT.search(text):
        return len(text.split()) <= 3 or bool(_PATH_START.match(text))
    return bool(_BARE_PATH.fullmatch(text))


def _as_dropped(value: str) -> str:
    """A file dragged into a terminal arrives in quotes, or with its spaces escaped."""
    quoted = re.fullmatch(r"""(["'])(.*)\1""", value)
    return quoted[2] if quoted else re.sub(r"\\([ ()&'])", r"\1", value)


def text_or_file(value: str) -> str:
    for name in (value, _as_dropped(value)):
        if name == "-" or os.path.exists(os.path.expanduser(name)):
            text = _read_document(name)
            if not text.strip():
                source = "stdin" if name == "-" else name
                raise UsageError(f"The brief is empty: {source} has no text.", "Check the file.")
            return text
    if _matches_files(value):
        hint = "Give it to --attach, and ask your question with --brief."
        raise UsageError(f"{value} is a pattern. Its files would not be read.", hint)
    if _looks_like_a_path(_as_dropped(value)):
        hint = "Check the path. If these words are the brief itself, use --input brief=TEXT."
        raise UsageError(f"There is no file {value}.", hint)
    return value


def _joined(briefs: Iterable[str]) -> str:
    parts: list[str] = []
    for brief in briefs:
        parts.append(text_or_file(brief))
        if sum(map(len, parts)) > MAX_INPUT_CHARACTERS:
            message = f"The brief is over {MAX_INPUT_CHARACTERS:,} characters long."
            raise UsageError(message, "Give only the parts that bear on the question.")
    return "\n\n".join(parts)


def _stdin_has_content() -> bool:
    try:
        mode = os.fstat(sys.stdin.fileno()).st_mode
    except (OSError, AttributeError, ValueError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISSOCK(mode)


def warn_of_unread_stdin() -> None:
    """It stays unread, since a script may be looping over its lines."""

    def warned() -> bool:
        if waiting := _stdin_has_content() and _bytes_waiting():
            say("Warning: stdin was left unread. To add it to the brief, use --brief -")
        return bool(waiting)

    # What writes to the pipe may be slower to start than this program.
    if not warned():
        click.get_current_context().call_on_close(warned)


def _bytes_waiting() -> int:
    with suppress(ImportError, OSError):
        import fcntl
        import termios

        return int.from_bytes(fcntl.ioctl(sys.stdin, termios.FIONREAD, bytes(4)), sys.byteorder)
    return 0


def given_inputs(briefs: tuple[str, ...], pairs: Iterable[str]) -> dict[str, str]:
    inputs = named_values(pairs, "--input")
    if briefs and "brief" in inputs:
        raise UsageError("The brief is given by both --brief and --input.", "Keep one of the two.")
    return {**inputs, "brief": _joined(briefs)} if briefs else inputs


def gather_inputs(
    protocol: Protocol, briefs: tuple[str, ...], pairs: Iterable[str], has_attachments: bool
) -> tuple[dict[str, str], bool]:
    """The inputs, and whether the protocol's example stands in for a brief."""
    inputs, spec = given_inputs(briefs, pairs), protocol.inputs.get("brief")
    if "brief" in inputs or spec is None or not spec.required:
        return inputs, False
    if has_attachments and spec.default_if_attached:
        return inputs, False
    if has_terminal():
        from protorun.cli.terminal.keyboard import read_block

        say(f"{spec.schema.get('description', 'What should be debated?')}")
        say("Type or paste the brief, or give a file's path. End with Ctrl-D or a line of one dot.")
        return {**inputs, "brief": text_or_file(read_block().strip())}, False
    if _stdin_has_content():
        say("Reading the brief from stdin.")
        return {**inputs, "brief": _read_document("-")}, False
    if (examples := spec.schema.get("examples")) and not has_attachments:
        say("No brief was given, so the protocol's example brief runs, with each gate's default.")
        return {**inputs, "brief": examples[0]}, True
    return inputs, False

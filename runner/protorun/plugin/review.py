"""The contracts of validators, judges and exporters.

Each is built with its settings, and may declare `settings_schema` for them. The methods of
validators and judges may be plain or `async`.
"""

from __future__ import annotations

import typing
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from protorun.journal.attachment import Attachment
from protorun.journal.record import Absence, Record, Turn
from protorun.text.paths import Path


@dataclass(frozen=True)
class Item:
    """A value that `at` selected, and its path in the output."""

    path: Path
    value: Any


@dataclass(frozen=True)
class Draft:
    """A reply that fits its schema, with only what its seat could see."""

    items: Sequence[Item]
    output: Any
    inputs: Mapping[str, Any]
    _: KW_ONLY
    views: Mapping[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    seat: str = ""
    round: str = ""
    iteration: int = 1
    attachments: Sequence[Attachment] = ()


@dataclass(frozen=True)
class Fault:
    """Something wrong, worded for the model and the reader alike.

    `on_fail` decides what follows, except that an advisory fault is only ever flagged.
    `status` is all that other seats are shown of a flag. `path` is a tuple of keys and indexes,
    or the same as text: `angles.0`.
    """

    message: str
    path: Path | str = ()
    _: KW_ONLY
    advisory: bool = False
    status: str = "flagged"
    data: Any = None


@dataclass(frozen=True)
class Mark:
    """A finding that is no fault, such as `verified`. `data` is any JSON value.

    For a quote, `source` is the path of the text that holds it, from the name of an input or a
    view, and `span` its first character and the one after its last. Words in a file have one of
    the draft's `attachments` as their `source`.
    """

    status: str
    path: Path | str = ()
    _: KW_ONLY
    message: str = ""
    data: Any = None
    source: Path | Attachment = field(default=(), compare=False)
    span: tuple[int, int] = field(default=(0, 0), compare=False)


@dataclass(frozen=True)
class Poll:
    """The turns that a judge counts. `asked` includes those that never came."""

    turns: Sequence[Turn]
    asked: int
    _: KW_ONLY
    absences: Sequence[Absence] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)
    # The earlier passes of the same rounds, oldest first: for comparing, never for counting.
    earlier: Sequence[Poll] = ()


class Context(typing.Protocol):
    """A validator's or judge's way to a model. Its calls are journalled and counted."""

    @property
    def can_ask(self) -> bool:
        """False where there is no model to ask, as for a seat played by hand."""

    async def ask(
        self, prompt: str, *, system: str = "", schema: Mapping[str, Any] | None = None
    ) -> Any:
        """The reply: text, or a value that fits `schema`.

        Raises UnreadableReplyError once repairs are used up, and CallError if the call fails.
        The same question from the same turn is paid for once.
        """


Findings = Iterable[Fault | Mark] | None


class Validator(typing.Protocol):
    """`calls`, the most questions that it puts to a model about one reply, goes into estimates."""

    def validate(
        self, draft: Draft, context: Context
    ) -> Findings | Awaitable[Findings] | AsyncIterator[Fault | Mark]: ...


class Judge(typing.Protocol):
    """`calls` is as for a validator."""

    def judge(
        self, poll: Poll, context: Context
    ) -> Mapping[str, Any] | Awaitable[Mapping[str, Any]]:
        """JSON data, which conditions read as `verdicts.ROUND`.

        A list of sentences under `warnings` is also put among the run's warnings.
        """


class Exporter(typing.Protocol):
    """`extensions`, such as `(".html",)`, lets `-o FILE` choose it.

    A method `share`, like `export`, gives the form that leaves out prompts, replies and inputs.
    """

    def export(self, record: Record) -> str | bytes: ...

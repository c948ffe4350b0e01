"""Structured debates between language models, run from a YAML file.

The names below are the whole public API. Each is imported on first use, to keep start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from protorun.api.debate import Debate
    from protorun.api.runner import Runner
    from protorun.api.shortcuts import arun, run
    from protorun.engine.budget import Budget
    from protorun.errors import (
        CallError,
        InvalidFileError,
        ProtorunError,
        RunBusyError,
        StoreError,
        UnreadableReplyError,
        UsageError,
    )
    from protorun.journal.record import Annotation, Call, LedgerEntry, Record, Turn, Usage
    from protorun.language.quoting import quote
    from protorun.plugin.hooks import hookimpl
    from protorun.plugin.review import Context, Draft, Fault, Item, Mark, Poll
    from protorun.plugin.runtime import AwaitingPerson, Message, Reply, Request
    from protorun.text.escape import printable
    from protorun.text.files import read_file_or_stdin, read_text
    from protorun.text.outline import outline
    from protorun.text.paths import select
    from protorun.text.words import count_words, similarity, terms

_MODULES = {
    "api.debate": "Debate",
    "api.runner": "Runner",
    "api.shortcuts": "arun run",
    "engine.budget": "Budget",
    "errors": "CallError InvalidFileError ProtorunError RunBusyError "
    "StoreError UnreadableReplyError UsageError",
    "journal.record": "Annotation Call LedgerEntry Record Turn Usage",
    "language.quoting": "quote",
    "plugin.hooks": "hookimpl",
    "plugin.review": "Context Draft Fault Item Mark Poll",
    "plugin.runtime": "AwaitingPerson Message Reply Request",
    "text.escape": "printable",
    "text.files": "read_file_or_stdin read_text",
    "text.outline": "outline",
    "text.paths": "select",
    "text.words": "count_words similarity terms",
}

__all__ = [
    "Annotation",
    "AwaitingPerson",
    "Budget",
    "Call",
    "CallError",
    "Context",
    "Debate",
    "Draft",
    "Fault",
    "InvalidFileError",
    "Item",
    "LedgerEntry",
    "Mark",
    "Message",
    "Poll",
    "ProtorunError",
    "Record",
    "Reply",
    "Request",
    "RunBusyError",
    "Runner",
    "StoreError",
    "Turn",
    "UnreadableReplyError",
    "Usage",
    "UsageError",
    "arun",
    "count_words",
    "hookimpl",
    "outline",
    "printable",
    "quote",
    "read_file_or_stdin",
    "read_text",
    "run",
    "select",
    "similarity",
    "terms",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"protorun.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'protorun' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Structured debates between language models, run from a YAML file.

The names below are the whole public API. Each is imported on first use, to keep start-up short.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from protorun.api.debate import Debate
    from protorun.api.runner import Runner
    from protorun.api.shortcuts import arun, run
    from protorun.engine.calls.budget import Budget
    from protorun.errors import (
        CallError,
        InvalidFileError,
        Location,
        Problem,
        ProtorunError,
        RunBusyError,
        StoreError,
        UnreadableReplyError,
        UsageError,
    )
    from protorun.journal.record import (
        Absence,
        Account,
        Annotation,
        Call,
        GateAnswer,
        LedgerEntry,
        Note,
        Notice,
        Pending,
        Record,
        RoundPass,
        RunSummary,
        Seat,
        Turn,
        Usage,
        Verdict,
    )
    from protorun.language.model import Protocol, Role
    from protorun.language.templates.quoting import quote
    from protorun.plugin.hooks import hookimpl
    from protorun.plugin.review import Context, Draft, Fault, Item, Mark, Poll
    from protorun.plugin.runtime import AwaitingPerson, Message, Reply, Request
    from protorun.text.escape import printable
    from protorun.text.files import read_file_or_stdin, write_atomically
    from protorun.text.outline import outline
    from protorun.text.paths import select
    from protorun.text.streaming import json_so_far
    from protorun.text.words import count_words, similarity

_MODULES = {
    "api.debate": "Debate",
    "api.runner": "Runner",
    "api.shortcuts": "arun run",
    "engine.calls.budget": "Budget",
    "errors": "CallError InvalidFileError Location Problem ProtorunError RunBusyError "
    "StoreError UnreadableReplyError UsageError",
    "journal.record": "Absence Account Annotation Call GateAnswer LedgerEntry Note Notice Pending "
    "Record RoundPass RunSummary Seat Turn Usage Verdict",
    "language.model": "Protocol Role",
    "language.templates.quoting": "quote",
    "plugin.hooks": "hookimpl",
    "plugin.review": "Context Draft Fault Item Mark Poll",
    "plugin.runtime": "AwaitingPerson Message Reply Request",
    "text.escape": "printable",
    "text.files": "read_file_or_stdin write_atomically",
    "text.streaming": "json_so_far",
    "text.outline": "outline",
    "text.paths": "select",
    "text.words": "count_words similarity",
}

__all__ = [
    "Absence",
    "Account",
    "Annotation",
    "AwaitingPerson",
    "Budget",
    "Call",
    "CallError",
    "Context",
    "Debate",
    "Draft",
    "Fault",
    "GateAnswer",
    "InvalidFileError",
    "Item",
    "LedgerEntry",
    "Location",
    "Mark",
    "Message",
    "Note",
    "Notice",
    "Pending",
    "Poll",
    "Problem",
    "Protocol",
    "ProtorunError",
    "Record",
    "Reply",
    "Request",
    "Role",
    "RoundPass",
    "RunBusyError",
    "RunSummary",
    "Runner",
    "Seat",
    "StoreError",
    "Turn",
    "UnreadableReplyError",
    "Usage",
    "UsageError",
    "Verdict",
    "arun",
    "count_words",
    "hookimpl",
    "json_so_far",
    "outline",
    "printable",
    "quote",
    "read_file_or_stdin",
    "run",
    "select",
    "similarity",
    "write_atomically",
]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"protorun.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module 'protorun' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""What a run gains once it is over: questions about it, and the decision that was taken.

Both are posted beside its notes, so that its journal stays as it was. A question is a run of its
own, to which the posted line points.
"""

from dataclasses import dataclass
from typing import Any

from protorun.journal.lines import decode, encode
from protorun.journal.part import Part

# The key that tells such a line from a note.
_KIND = "afterwards"


@dataclass
class Decision(Part):
    text: str
    decided: str


@dataclass
class Question(Part):
    """`seat` is None for one that is put to the whole debate."""

    run: str
    question: str
    seat: str | None


_KINDS: dict[str, type[Decision | Question]] = {"decision": Decision, "question": Question}


def as_line(posted: Decision | Question) -> bytes:
    kind = next(name for name, one in _KINDS.items() if type(posted) is one)
    return encode({_KIND: kind, **posted.to_dict()})


def is_note(fields: dict[str, Any] | None) -> bool:
    """A damaged line counts as one."""
    return not fields or _KIND not in fields


def from_fields(fields: dict[str, Any]) -> Decision | Question:
    return _KINDS[fields.pop(_KIND)](**fields)


def questions_among(lines: list[bytes]) -> list[str]:
    """The ids of their runs."""
    posted = filter(None, map(decode, lines))
    return [one["run"] for one in posted if one.get(_KIND) == "question"]

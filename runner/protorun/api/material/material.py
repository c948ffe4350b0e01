"""What was gathered for a run: what goes in, and what was left out."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from protorun.journal.attachment import Attachment, size_of
from protorun.journal.record import Record

# The kind of notice that tells of an omission.
LEFT_OUT = "left_out"


@dataclass(frozen=True)
class Omission:
    """A file, or a part of one, that no seat will read."""

    name: str
    # A sentence that does not name the file, so that files can be listed under it.
    reason: str
    # Whether the user probably meant it to be read. A run with a gap passes no `fail_when`.
    is_gap: bool = False


@dataclass
class Material:
    attachments: list[Attachment] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    # The paths of the files that were read, which no output may overwrite.
    files: list[str] = field(default_factory=list)

    @classmethod
    def of_run(cls, record: Record, further: Iterable[Omission] = ()) -> Self:
        omissions = [
            Omission(one.where or "", one.message, is_gap)
            for is_gap, told in ((False, record.notices), (True, record.warnings))
            for one in told
            if one.kind == LEFT_OUT
        ]
        return cls(record.attachments, [*omissions, *further])

    def size(self) -> str:
        images = sum(one.kind == "image" for one in self.attachments)
        text = size_of(self.attachments)
        pictures = f" Images: {images}." if images else ""
        return f"Files: {len(self.attachments):,}. Text: {_amount(text)}.{pictures}"

    def listing(self, most: int | None = None) -> str:
        """What goes in, and what does not and why. A list names its `most` largest or first."""
        lines = [f"Attached. {self.size()}"] if self.attachments else []
        largest = {*map(id, sorted(self.attachments, key=lambda one: -len(one.text))[:most])}
        lines += [f"  {_entry(one)}" for one in self.attachments if id(one) in largest]
        if more := len(self.attachments) - len(largest):
            lines.append(f"  and {more:,} smaller files")
        by_reason: dict[tuple[str, str], list[str]] = {}
        attached = {one.name for one in self.attachments}
        for one in sorted(self.omissions, key=lambda one: one.is_gap):
            heading = "Warning: not read" if one.is_gap else "Left out"
            heading += " in part" * (one.name in attached)
            by_reason.setdefault((heading, one.reason), []).append(one.name)
        for (heading, reason), names in by_reason.items():
            rest = f", and {more:,} more" if (more := len(names) - len(names[:most])) else ""
            lines.append(f"{heading}: {', '.join(names[:most])}{rest}. {reason}")
        return "\n".join(lines)


Attach = Material | str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def _amount(size: int) -> str:
    if size < 1000:
        return f"{size} B"
    return f"{size / 1e3:.0f} kB" if size < 999_500 else f"{size / 1e6:.1f} MB"


def _entry(file: Attachment) -> str:
    about = ["image" if file.kind == "image" else _amount(size_of([file]))]
    about += ["changed"] if file.kind == "change" else []
    about += [f"only for {', '.join(file.private_to)}"] if file.private_to else []
    return f"{file.name} ({', '.join(about)})"

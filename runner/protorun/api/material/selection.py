"""What one `[SEAT=]FILE|FOLDER|GLOB` names."""

import os
import re
import stat
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from protorun.api.material.names import readable
from protorun.errors import UsageError, near_miss

_SEATS = re.compile(r"([^=/\\*?\[~]+)=(.*)", re.DOTALL)
_ADDRESS = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_WILDCARD = re.compile(r"[*?]|\[.+\]")


@dataclass(frozen=True)
class Selection:
    said: str
    seats: tuple[str, ...]
    # The file or folder, or where a pattern begins: as it was reached, and with links followed.
    path: Path
    real: Path
    pattern: tuple[str, ...] = ()
    is_file: bool = False

    def holds(self, real: Path) -> bool:
        return real.is_relative_to(self.real) and len(self.pattern) in self._reached(real)

    def may_hold_within(self, real: Path) -> bool:
        return bool(self._reached(real))

    def _reached(self, real: Path) -> set[int]:
        """How many of the pattern's parts the path may have used. A folder brings all it holds."""
        pattern, reached = self.pattern, self._past_stars({0})
        for name in real.parts[len(self.real.parts) :] if pattern else ():
            staying = {at for at in reached if at == len(pattern) or pattern[at] == "**"}
            moving = {at + 1 for at in reached - staying if fnmatchcase(name, pattern[at])}
            reached = self._past_stars(staying | moving)
        return reached

    def _past_stars(self, reached: set[int]) -> set[int]:
        for at, part in enumerate(self.pattern):
            if part == "**" and at in reached:
                reached.add(at + 1)
        return reached


def select(name: str | os.PathLike[str], folder: Path, is_confined: bool) -> Selection:
    text = os.fspath(name)
    seats: tuple[str, ...] = ()
    # A folder such as `year=2026` may begin a pattern.
    is_path = not isinstance(name, str) or os.path.lexists(folder / text.partition("/")[0])
    if not is_path and (private := _SEATS.fullmatch(text)):
        seats, text = _seats(private[1]), private[2]
    said = readable(text)
    if not text or "\0" in text:
        raise UsageError(f"`{readable(os.fspath(name))}` names no file.", "Give a path to attach.")
    path = folder / (text if os.path.lexists(folder / text) else os.path.expanduser(text))
    base = next((one for one in path.parents if os.path.isdir(one)), folder)
    if is_confined:  # Before any message can tell what lies outside.
        _require_within(folder, path if os.path.lexists(path) else base, said)
    if not os.path.lexists(path):
        if _ADDRESS.match(text):
            hint = "Download it, or clone the repository, and attach the copy."
            raise UsageError(f"{said} is an address, and protorun fetches nothing.", hint)
        pattern = path.parts[len(base.parts) :]
        if isinstance(name, str) and any(map(_WILDCARD.search, pattern)):
            pattern += ("*",) * text.endswith("/")
            return Selection(said, seats, base, base.resolve(), pattern)
    is_file = _is_file(path, said)
    return Selection(said, seats, path, path.resolve(), is_file=is_file)


def _require_within(folder: Path, path: Path, said: str) -> None:
    if not Path(os.path.realpath(path)).is_relative_to(folder.resolve()):
        message = f"{said} is outside {folder}, and only files below that can be attached."
        raise UsageError(
            message, "Name another file, or ask its owner to put it there.", code="outside_folder"
        )


def _seats(text: str) -> tuple[str, ...]:
    seats = tuple(seat.strip() for seat in text.split(","))
    if not all(seats):
        hint = "Write SEAT=PATH, or SEAT,SEAT=PATH."
        raise UsageError(f"A seat's name is missing in `{readable(text)}=`.", hint)
    return seats


def _is_file(path: Path, said: str) -> bool:
    try:
        mode = path.stat().st_mode
    except OSError as error:
        beside = os.listdir(path.parent) if _can_list(path.parent) else []
        near = near_miss(path.name, set(beside[:2000]) - {path.name}, 0.8)
        hint = f"Did you mean `{readable(near)}`?" if near else "Check the path."
        raise UsageError(f"Cannot attach {said}: {error.strerror}.", hint) from None
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        hint = "Save what it gives in a file, and attach that."
        raise UsageError(f"{said} is a device or a pipe, not a file.", hint)
    return stat.S_ISREG(mode)


def _can_list(folder: Path) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.R_OK)

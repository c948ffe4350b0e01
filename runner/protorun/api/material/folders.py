"""The files of a folder, or of a pattern."""

import os
from collections.abc import Iterator
from pathlib import Path

from protorun.api.material.ignores import Ignores, enter, ignores_for, is_ignored
from protorun.api.material.screening import LeftOut, unreadable
from protorun.api.material.selection import Selection

IGNORED = "Git ignores it."
OUTSIDE = "It is a link that leads outside the folder."


def walk(selection: Selection) -> Iterator[tuple[Path, LeftOut | None]]:
    """Each file, and each path that is left out with the reason. It enters no link."""
    top, top_rules = selection.real, ignores_for(selection.real)
    waiting = [(top, top_rules)]
    while waiting:
        folder, rules = waiting.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
                    leads_on = is_folder or (entry.is_symlink() and os.path.isdir(path))
                    is_meant = selection.may_hold_within if leads_on else selection.holds
                    if entry.name == ".git" or not is_meant(path):
                        continue
                    if not (is_folder or entry.is_symlink() or entry.is_file()):
                        yield path, LeftOut("It is a device, a pipe or a socket.")
                    elif rules.ignores(path, is_folder):
                        yield path, LeftOut(IGNORED)
                    elif is_folder:
                        waiting.append((path, enter(rules, path)))
                    else:
                        yield path, _fault(path, top, top_rules) if entry.is_symlink() else None
        except OSError as error:
            yield folder, unreadable(error)


def _fault(link: Path, top: Path, rules: Ignores) -> LeftOut | None:
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(top):
        return LeftOut(OUTSIDE)
    if os.path.isdir(target):
        return LeftOut("It is a link to a folder.")
    # Asked of the link: past a loop of links, `realpath` goes by the spelling alone.
    if not os.path.isfile(link):
        return LeftOut("It is a link that leads to no file.")
    if is_ignored(target, top, rules):
        return LeftOut("It is a link to a file that git ignores.")
    return None

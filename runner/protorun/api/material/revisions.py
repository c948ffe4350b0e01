"""Which files differ between the revisions that a user names."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from protorun.api.material.git import Repository, program, root_of
from protorun.api.material.names import readable
from protorun.api.material.size import too_many
from protorun.errors import UsageError
from protorun.limits import MAX_ATTACHED_FILES

PLAIN, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"

_SHALLOW = (
    "A shallow clone lacks older commits and other branches: run `git fetch --unshallow`, "
    "or set `fetch-depth: 0` on actions/checkout."
)
# A submodule's own files are not looked at, since that would run git under its configuration.
_RAW = ("--raw", "-z", "-M", f"-l{MAX_ATTACHED_FILES}", "--ignore-submodules=dirty")


class Version(NamedTuple):
    path: str
    mode: str
    # None for a file that must be read from the working tree.
    blob: str | None


class Change(NamedTuple):
    """In the working tree, a file that was only touched is listed too."""

    path: str
    old: Version | None
    new: Version | None


def open_repository(folder: Path) -> Repository:
    program()
    root = root_of(folder.resolve())
    if root is None:
        hint = "Run this inside the repository, or attach the files instead."
        raise UsageError(f"There is no diff to take: {folder} is not in a git repository.", hint)
    repository = Repository(root)
    repository.fields("rev-parse", "--git-dir")
    repository.disable_filters()
    return repository


def require_own_history(repository: Repository, folder: Path) -> None:
    """A `.git` file or link can lead to any repository on the machine."""
    top = folder.resolve()
    own, common = (
        (repository.root / (repository.answer("rev-parse", option) or os.sep)).resolve()
        for option in ("--git-dir", "--git-common-dir")
    )
    if own.is_relative_to(top):
        objects = (common / "objects").resolve()
        is_own = objects.is_relative_to(top) and not os.path.lexists(objects / "info/alternates")
    elif own != common and os.path.isfile(own / "gitdir"):  # A linked worktree is named there.
        is_own = (own / os.fsdecode((own / "gitdir").read_bytes()).strip()).resolve().parent == top
    else:  # So is a submodule, in its configuration.
        is_own = (own / (repository.answer("config", "core.worktree") or ".")).resolve() == top
    if repository.root != top or not is_own:
        message = f"The git repository reaches outside {folder}, so its diff cannot be attached."
        raise UsageError(message, "Attach the changed files instead.", code="outside_folder")


def list_changes(repository: Repository, diff: str) -> list[Change]:
    if not diff.strip():
        hint = "Give HEAD for what is not committed yet, or main...HEAD for a branch."
        raise UsageError("The diff names no revision.", hint)
    first, dots, second = (*re.split(r"(\.\.\.?)", diff, maxsplit=1), "", "")[:3]
    kind = "commit" if dots == "..." else "tree"
    old = _resolve(repository, first or "HEAD", kind)
    if not dots:
        changes = _parse(repository.fields("diff-index", *_RAW, old, "--"))
        changes = {path: _on_disk(repository, one) for path, one in changes.items()}
        _add_untracked(repository, changes)
    else:
        new = _resolve(repository, second or "HEAD", kind)
        base = repository.answer("merge-base", old, new) if dots == "..." else old
        if not base:
            message = f"The two sides of `{readable(diff)}` have no commit in common."
            raise UsageError(message, _SHALLOW)
        changes = _parse(repository.fields("diff-tree", "-r", *_RAW, base, new, "--"))
    return [changes[path] for path in sorted(changes)]


def _resolve(repository: Repository, revision: str, kind: str) -> str:
    """Only the object's id goes any further, so no revision is taken as an option or a path."""
    is_plain = revision.isprintable() and not revision.startswith(("-", "^", ":"))
    verify = ("rev-parse", "--verify", "--quiet")
    if is_plain and (found := repository.answer(*verify, f"{revision}^{{{kind}}}")):
        return found
    if not repository.answer("rev-list", "--all", "-1"):
        hint = "Make a first commit, or attach the folder instead."
        raise UsageError("The repository has no commits yet.", hint)
    hint = f"Give REV, A..B or A...B, such as HEAD or main...HEAD. {_SHALLOW}"
    raise UsageError(f"Git knows no revision `{readable(revision)}`.", hint)


def _parse(fields: list[str]) -> dict[str, Change]:
    changes, rest = {}, iter(fields)
    for header in rest:
        old_mode, new_mode, old_blob, new_blob, status = header.removeprefix(":").split()
        old_path = next(rest)
        path = next(rest) if status.startswith("R") else old_path
        old, new = _version(old_path, old_mode, old_blob), _version(path, new_mode, new_blob)
        changes[path] = Change(path, old, new)
    return changes


def _version(path: str, mode: str, blob: str) -> Version | None:
    return Version(path, mode, blob if blob.strip("0") else None) if mode.strip("0") else None


def _on_disk(repository: Repository, change: Change) -> Change:
    """In looking for renames, git gives files ids under which it has stored nothing."""
    path, old, new = change
    is_added = not old or (new and old.path != path and old.blob != new.blob)
    if new and is_added and new.mode != SUBMODULE and os.path.lexists(repository.root / path):
        return Change(path, old, new._replace(blob=None))
    return change


def _add_untracked(repository: Repository, changes: dict[str, Change]) -> None:
    untracked = repository.fields("ls-files", "-z", "-o", "--exclude-standard")
    if len(untracked) > MAX_ATTACHED_FILES:
        raise too_many(map(readable, untracked))
    for listed in untracked:
        path = listed.removesuffix("/")
        # After `git rm --cached`, a file is both deleted and untracked.
        old = changes[path].old if path in changes else None
        changes[path] = Change(path, old, Version(path, _mode(repository.root / path), None))


def _mode(path: Path) -> str:
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return PLAIN  # Reading it will say what is wrong.
    if stat.S_ISREG(mode):
        return EXECUTABLE if mode & stat.S_IXUSR else PLAIN
    return LINK if stat.S_ISLNK(mode) else SUBMODULE

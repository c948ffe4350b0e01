"""From what the user names to the material of a run."""

import os
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from protorun.api.material import screening
from protorun.api.material.candidates import Candidate, candidates_of
from protorun.api.material.changes import ChangeReader
from protorun.api.material.material import Material, Omission
from protorun.api.material.names import readable, unique
from protorun.api.material.privacy import Privacy
from protorun.api.material.revisions import list_changes, open_repository, require_own_history
from protorun.api.material.screening import LeftOut
from protorun.api.material.selection import Selection, select
from protorun.api.material.size import too_long, too_many
from protorun.errors import UsageError
from protorun.journal.attachment import Attachment
from protorun.limits import MAX_ATTACHED_CHARACTERS, MAX_ATTACHED_FILES
from protorun.plugin.registry import Registry

_REASONS_SHOWN = 5


def gather(
    names: Sequence[str | os.PathLike[str]],
    diff: str | None,
    registry: Registry,
    folder: Path | None = None,
    is_confined: bool = False,
) -> Material:
    """Read each `[SEAT[,SEAT]=]FILE|FOLDER|GLOB`, and the diff, as seen from `folder`.

    If `is_confined`, nothing outside the folder is read.

    Raises:
        UsageError: A name or the diff gives nothing, or the whole is past a limit.
    """
    folder = (folder or Path()).absolute()
    selections = [select(name, folder, is_confined) for name in names]
    found = [(selection, candidates_of(selection, folder)) for selection in selections]
    gathering = _Gathering(found, registry)
    if diff is not None:
        gathering.add_diff(diff, folder, is_confined)
    gathering.add_files()
    for selection, candidates in found:
        gathering.require_some(selection, candidates)
    return gathering.finished()


class _Gathering:
    def __init__(self, found: list[tuple[Selection, list[Candidate]]], registry: Registry) -> None:
        self._registry = registry
        self._material = Material()
        self._privacy = Privacy()
        self._files: dict[Path, Candidate] = {}
        # The files that went in, and their names.
        self._done: dict[Path, str] = {}
        self._omitted: dict[Path, Omission] = {}
        self._names: set[str] = set()
        self._characters = 0
        for selection, candidates in found:
            self._privacy.add(selection, (one.real for one in candidates))
            for one in candidates:
                # It keeps its first place, and the rules of the route that asks for it most.
                first = self._files.setdefault(one.real, one)
                self._files[one.real] = max(first, one, key=_insistence)

    def add_diff(self, diff: str, folder: Path, is_confined: bool) -> None:
        with closing(open_repository(folder)) as repository:
            if is_confined:
                require_own_history(repository, folder)
            changes = list_changes(repository, diff)
            certain = [one.path for one in changes if not (one.old and one.new) or one.new.blob]
            if len(certain) > MAX_ATTACHED_FILES:
                raise too_many(map(readable, certain))
            reader = ChangeReader(repository, self._registry)
            for change in changes:
                path = repository.root / change.path
                name = unique(readable(change.path), self._names)
                # A file that is attached as well goes in once, as a change that shows all of it.
                attached = self._files.get(path)
                whole = bool(attached and not attached.left_out and change.new)
                whole = whole and reader.is_as_on_disk(change)
                try:
                    read = reader.read(change, name, whole=whole)
                except LeftOut as left_out:
                    self._omitted[path] = left_out.omission(name)
                    self._names.remove(name)
                    continue
                if read is None:
                    self._names.remove(name)
                    continue
                if change.old:
                    self._privacy.follow_rename(repository.root / change.old.path, path)
                self._add(*read, path, is_whole=whole)
        if not self._material.attachments:
            raise _empty_diff(diff, [*self._omitted.values()])

    def add_files(self) -> None:
        waiting = [one for one in self._files.values() if one.real not in self._done]
        # A file below the working folder keeps its name, by which other tools find it.
        for one in sorted(waiting, key=lambda one: not one.is_inside):
            one.name = one.name if one.left_out else unique(one.name, self._names)
        for one in waiting:
            try:
                self._add(*self._read(one), one.real, is_whole=True)
            except LeftOut as left_out:
                if one.is_named:
                    raise _refusal(one.name, left_out) from None
                earlier = self._omitted.get(one.real)
                if not (earlier and earlier.is_gap):
                    self._omitted[one.real] = left_out.omission(one.name)

    def _read(self, file: Candidate) -> tuple[Attachment, list[Omission]]:
        if file.left_out:
            raise file.left_out
        screening.refuse_secret_name(file.path, file.real)
        if not file.is_named:
            screening.refuse_generated(file.path)
        if not file.may_be_picture:
            screening.refuse_picture(file.path)
        loaded = screening.load_path(file.real, file.name, self._registry)
        attachment, omissions = screening.screened(loaded, self._registry)
        if attachment.kind == "image" and not file.may_be_picture:
            raise LeftOut(screening.PICTURE)
        return attachment, omissions

    def _add(
        self, attachment: Attachment, omissions: list[Omission], path: Path, *, is_whole: bool
    ) -> None:
        material = self._material
        material.attachments.append(replace(attachment, private_to=self._privacy.seats(path)))
        material.omissions += omissions
        if os.path.isfile(path):
            material.files.append(str(path))
        if is_whole:
            self._done[path] = attachment.name
        self._characters += len(attachment.text)
        if len(material.attachments) > MAX_ATTACHED_FILES:
            raise too_many(self._sizes())
        if self._characters > MAX_ATTACHED_CHARACTERS:
            raise too_long(self._sizes())

    def _sizes(self) -> dict[str, int]:
        """Of all that may go in, since the largest part may be one that was not reached."""
        sizes = {}
        for one in self._files.values():
            if not one.left_out and one.real not in self._omitted:
                with suppress(OSError):
                    sizes[one.name] = one.real.stat().st_size
        return sizes | {one.name: len(one.text) for one in self._material.attachments}

    def require_some(self, selection: Selection, candidates: list[Candidate]) -> None:
        if any(one.real in self._done for one in candidates):
            return
        if not candidates:
            message, hint = f"The folder {selection.said} holds no files.", "Check the path."
        else:
            message = f"Nothing in {selection.said} can be attached."
            reasons = _reasons([self._omitted[one.real] for one in candidates])
            hint = f"{reasons}\nName a file by itself to attach it even if git ignores it."
        raise UsageError(message, hint, code="nothing_to_attach")

    def finished(self) -> Material:
        # What the diff left out, such as a picture, may have gone in by its name.
        omitted = self._omitted.items()
        self._material.omissions += [o for path, o in omitted if o.is_gap or path not in self._done]
        self._material.files = list(dict.fromkeys(self._material.files))
        return self._material


def _insistence(candidate: Candidate) -> tuple[bool, ...]:
    return candidate.is_named, not candidate.left_out, candidate.may_be_picture


def _refusal(name: str, left_out: LeftOut) -> UsageError:
    if isinstance(left_out.__cause__, UsageError):
        return left_out.__cause__
    return UsageError(f"Cannot attach {name}. {left_out.reason}", left_out.hint)


def _empty_diff(diff: str, omissions: list[Omission]) -> UsageError:
    if omissions:
        message = f"Nothing in the diff `{readable(diff)}` can be attached."
        hint = f"{_reasons(omissions)}\nName other revisions, or attach a file by its name."
    else:
        message = f"The diff `{readable(diff)}` is empty."
        hint = "HEAD is what is not committed yet, HEAD~1..HEAD the last commit, "
        hint += "and main...HEAD a branch."
    return UsageError(message, hint, code="nothing_to_attach")


def _reasons(omissions: list[Omission]) -> str:
    lines = [f"{one.name}: {one.reason}" for one in omissions[:_REASONS_SHOWN]]
    more = len(omissions) - len(lines)
    return "\n".join(lines + [f"And {more:,} more."] * bool(more))

"""Finding test files and running them."""

import os
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from protorun.api.scripted.expectations import Outcome
from protorun.api.scripted.rehearsal import Rehearsal
from protorun.api.scripted.suite import SUFFIXES, Suite
from protorun.api.workspace import Workspace
from protorun.errors import Problem, UsageError
from protorun.language.loading.library import Library

_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__")


@dataclass(frozen=True)
class ScriptedResult:
    """One test, which passed if it has no problems. A file that cannot run gives one, unnamed."""

    file: Path
    name: str | None
    problems: list[Problem]
    transcript: str = ""


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in _NOT_SEARCHED)
        yield from (Path(parent, name) for name in sorted(files) if name.endswith(SUFFIXES))


def _test_files(library: Library, reference: str) -> list[Path]:
    path = Path(reference).expanduser()
    if path.is_dir():
        if found := list(_files_under(path)):
            return found
        # A protocol's includes are often in a folder of its own name.
        if not path.name or not path.with_name(f"{path.name}.yaml").is_file():
            message = f"There is no NAME.test.yaml in or below {path.absolute()}."
            raise UsageError(message, code="no_tests")
        path = path.with_name(f"{path.name}.yaml")
    if reference.endswith(SUFFIXES):
        return [path]
    protocol = library.protocol_path(str(path))
    folders = (protocol.parent, protocol.parent / "tests")
    places = [folder / f"{protocol.stem}{suffix}" for folder in folders for suffix in SUFFIXES]
    if found := [place for place in places if place.is_file()]:
        return found
    raise UsageError(f"{reference} has no test file.", f"Write {places[0]} or {places[2]}.")


def _transcript(outcome: Outcome) -> str:
    replies = {call.id: call.text for call in outcome.record.calls}
    parts = [
        f"--- {request.id}: prompt\n{request.as_text()}\n"
        f"--- {request.id}: reply\n{replies.get(request.id, '(the call failed)')}"
        for request in outcome.requests
    ]
    return "\n".join([*parts, f"--- report\n{outcome.report}"])


async def run_tests(
    workspace: Workspace, references: Iterable[str]
) -> AsyncIterator[ScriptedResult]:
    rehearsal = Rehearsal(workspace.config.path, workspace.plugins)
    library = workspace.library
    for file in dict.fromkeys(file for one in references for file in _test_files(library, one)):
        try:
            results = await Suite(file, rehearsal).run()
        except UsageError as error:
            yield ScriptedResult(file, None, getattr(error, "problems", [Problem(str(error))]))
            continue
        for result in results:
            transcript = _transcript(result.outcome) if result.outcome else ""
            yield ScriptedResult(file, result.name, result.problems, transcript)
    known = workspace.registry.problems
    known += [problem for problem in rehearsal.workspace.registry.problems if problem not in known]

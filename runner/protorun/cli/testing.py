"""Finding test files, running them, and showing how each test went."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from protorun.api.scripted.expectations import Outcome
from protorun.api.scripted.rehearsal import Rehearsal
from protorun.api.scripted.suite import SUFFIXES, Suite
from protorun.cli.app import App
from protorun.cli.output import emit, say
from protorun.errors import UsageError
from protorun.language.loading.library import Library

_NOT_SEARCHED = ("node_modules", "site-packages", "__pycache__")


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
            raise UsageError(
                message, "`protorun new protocol NAME` writes a protocol with its test."
            )
        path = path.with_name(f"{path.name}.yaml")
    if reference.endswith(SUFFIXES):
        return [path]
    protocol = library.protocol_path(str(path))
    folders = (protocol.parent, protocol.parent / "tests")
    places = [folder / f"{protocol.stem}{suffix}" for folder in folders for suffix in SUFFIXES]
    if found := [place for place in places if place.is_file()]:
        return found
    raise UsageError(f"{reference} has no test file.", f"Write {places[0]} or {places[2]}.")


def _indented(text: object) -> str:
    return textwrap.indent(str(text), "    ")


def _transcript(outcome: Outcome) -> str:
    replies = {call.id: call.text for call in outcome.record.calls}
    parts = [
        f"--- {request.id}: prompt\n{request.as_text()}\n"
        f"--- {request.id}: reply\n{replies.get(request.id, '(the call failed)')}"
        for request in outcome.requests
    ]
    return "\n".join([*parts, f"--- report\n{outcome.report}"])


def run_tests(app: App, references: Iterable[str], *, verbose: bool) -> int:
    rehearsal = Rehearsal(app.config, app.plugin)
    library = rehearsal.runner._library
    files = dict.fromkeys(file for one in references for file in _test_files(library, one))
    passed = failed = unreadable = 0
    for file in files:
        try:
            results = Suite(file, rehearsal).run()
        except UsageError as error:
            emit(f"ERROR {file}\n{_indented(error)}\n\n")
            unreadable += 1
            continue
        for result in results:
            emit(f"{'FAIL ' if result.problems else 'ok   '} {file}: {result.name}")
            if verbose and result.outcome:
                emit(_indented(_transcript(result.outcome)) + "\n")
            for problem in result.problems:
                emit(_indented(problem) + "\n\n")
            passed, failed = passed + (not result.problems), failed + bool(result.problems)
    for trouble in rehearsal.runner._registry.problems:
        say(f"Warning: {trouble}")
    faulty = f", {unreadable} of {len(files)} files could not run" if unreadable else ""
    emit(f"{passed} passed, {failed} failed{faulty}")
    return UsageError.exit_code if unreadable else 1 if failed else 0

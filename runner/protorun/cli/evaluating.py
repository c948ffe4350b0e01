"""`protorun eval`."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from protorun.api.batch.data_set import Row
from protorun.api.evaluation.comparison import Baselines, Comparison
from protorun.api.evaluation.findings import Findings, Table
from protorun.api.evaluation.page import render_page
from protorun.cli.app import App
from protorun.cli.batch.options import BatchOptions
from protorun.cli.batch.progress import BatchProgress
from protorun.cli.batch.session import BatchSession
from protorun.cli.output import emit, emit_json, say
from protorun.cli.output_file import STANDARD_OUTPUT, check_destination
from protorun.errors import ProtorunError, UsageError
from protorun.language.model import Protocol
from protorun.locations import bundled_library
from protorun.text.escape import printable
from protorun.text.files import write_atomically

_WIDTH = 100


def bundled_baselines(app: App) -> Baselines:
    """By path, so that a user's file of the same name cannot stand in for one."""
    single, vote = (
        app.runner.protocol(bundled_library() / "protocols" / f"{name}.yaml")
        for name in ("single-answer", "self-consistency")
    )
    return Baselines(single, vote, "samples")


def run_evaluation(
    app: App,
    references: Sequence[str],
    path: str,
    options: BatchOptions,
    *,
    as_json: bool,
    output: Path | None,
) -> int:
    baselines = bundled_baselines(app)
    protocols = _load(app, references, baselines)
    session = BatchSession(app, [baselines.single, *protocols.values()], path, options)
    session.require("expected", "Give each row its right answer.")
    data, page = session.data, output or Path(f"eval-{session.id}.html")
    if page == STANDARD_OUTPUT or page.suffix.lower() not in (".html", ".htm"):
        hint = "Name a file that ends in .html. --json prints the figures."
        raise UsageError(f"-o {page} is not a name for an HTML page.", hint)
    session.check_output(page)
    check_destination(app, page)
    comparison = Comparison(
        app.runner, session.id, protocols, baselines, session.inputs, session.runtime
    )
    comparison.check_runtimes(data)
    progress = BatchProgress(data.name, len(data))

    async def handle(row: Row) -> None:
        progress.add(*await comparison.try_row(row, session.budget, progress.observe))

    session.advance(handle, progress)
    remarks = list(_unseen_by_baselines(protocols, baselines, {*data.columns, *session.inputs}))
    findings = Findings(
        session.id, os.path.basename(data.name), len(data), comparison.scores, remarks
    )
    if as_json:
        emit_json(findings.to_dict())
    elif findings.scored:
        emit(printable(_as_text(findings)))
    code = session.conclude(progress)
    if findings.scored:
        _save(findings, page)
    return code


def _load(app: App, references: Sequence[str], baselines: Baselines) -> dict[str, Protocol]:
    """By file name, since an edited copy often keeps the original's `name`."""
    protocols: dict[str, Protocol] = {}
    for reference in references:
        protocol, name = app.runner.protocol(reference), Path(reference).stem
        if name in protocols:
            raise UsageError(f"Two of the protocols are `{name}`.", "Rename or leave out one.")
        if protocol.snapshot != baselines.single.snapshot:
            protocols[name] = protocol
    return protocols


def _unseen_by_baselines(
    protocols: Mapping[str, Protocol], baselines: Baselines, given: set[str]
) -> Iterator[str]:
    for name, protocol in protocols.items():
        for column in sorted(given & protocol.inputs.keys() - baselines.single.inputs.keys()):
            if protocol.inputs[column].schema.get("type") not in ("integer", "number", "boolean"):
                yield f"{name} is given `{column}`, which the baselines do not see."


def _as_text(findings: Findings) -> str:
    sentences = [
        f"Rows scored: {findings.scored:,}.",
        *findings.conclusions(),
        *(f"Warning: {warning}" for warning in findings.warnings()),
    ]
    closing = "\n".join(textwrap.fill(sentence, _WIDTH) for sentence in sentences)
    return "\n\n".join([*map(_table_text, findings.tables()), closing])


def _table_text(table: Table) -> str:
    rows = [[table.title.upper(), *table.header[1:]], *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([*lines, textwrap.fill(table.legend, _WIDTH)])


def _save(findings: Findings, page: Path) -> None:
    try:
        write_atomically(page, render_page(findings))
    except OSError as error:
        hint = f"The runs are intact. Repeat the command with --batch-id {findings.batch}"
        raise ProtorunError(f"Cannot write {page}: {error.strerror}.", hint) from None
    say(f"Wrote {page}")

"""`protorun batch`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from protorun.api.batch.data_set import Row
from protorun.api.batch.ordering import InRowOrder
from protorun.api.batch.outcomes import finish_row
from protorun.api.batch.row_runs import Batch
from protorun.api.queue.rows import queue_row
from protorun.cli.app import App
from protorun.cli.batch.options import BatchOptions
from protorun.cli.batch.progress import BatchProgress
from protorun.cli.batch.session import BatchSession
from protorun.cli.output import emit, say
from protorun.cli.output_file import STANDARD_OUTPUT
from protorun.cli.run.queue import queue_for_batch
from protorun.errors import ProtorunError, UsageError


def run_batch(
    app: App,
    reference: str,
    path: str,
    options: BatchOptions,
    *,
    yes: bool,
    queued: bool,
    output: Path | None,
) -> int:
    queue = queue_for_batch(app, options) if queued else None
    protocol = app.runner.protocol(reference)
    session = BatchSession(app, [protocol], path, options)
    batch = Batch(
        app.runner, protocol, session.id, inputs=session.inputs, runtime=session.runtime, yes=yes
    )
    if not queue:
        batch.check_runtimes(session.data)
    if output:
        session.check_output(output)
    if not yes and any(step.kind == "gate" for step in protocol.by_id.values()):
        say("A run that meets a gate will wait there. --yes takes each gate's default.")
    progress = BatchProgress(session.data.name, len(session.data))
    with _json_lines(output) as write, closing(InRowOrder(write)) as results:

        async def handle(row: Row) -> None:
            if queue:
                outcome = queue_row(queue, batch, row)
            else:
                outcome = await finish_row(batch, row, session.budget, progress.observe)
            results.add(row.number, outcome.to_dict())
            progress.add(outcome, [outcome.record])

        session.advance(handle, progress)
    return session.conclude(progress)


@contextmanager
def _json_lines(path: Path | None) -> Iterator[Callable[[Any], None]]:
    if path is None or path == STANDARD_OUTPUT:
        yield lambda result: emit(json.dumps(result, ensure_ascii=False))
        return
    try:
        file = path.open("wb", buffering=0)
    except OSError as error:
        hint = "Create the folder, or choose another place with -o."
        raise UsageError(f"Cannot write {path}: {error.strerror}.", hint) from None

    def write(result: Any) -> None:
        line = json.dumps(result, ensure_ascii=False) + "\n"
        data = memoryview(line.encode(errors="backslashreplace"))
        try:
            while data:
                data = data[file.write(data) :]
        except OSError as error:
            hint = "The runs are intact. Repeat the command with this batch's --batch-id."
            raise ProtorunError(f"Cannot write {path}: {error.strerror}.", hint) from None

    with file:
        yield write

"""What `batch --queue`, `answer`, `reply` and `resume` do in place of advancing a run."""

from __future__ import annotations

from protorun.api.debate import Debate
from protorun.cli.app import App
from protorun.cli.batch.options import BatchOptions
from protorun.cli.inputs import runtime_options
from protorun.cli.output import emit_json, say
from protorun.cli.run.gates import explain_waiting
from protorun.cli.run.options import Driving
from protorun.errors import RunBusyError, UsageError
from protorun.journal.stores.postgres.queue import Queue, advance_options, needs_a_person

_WAITING = 3


def _refuse(options: BatchOptions | Driving, what: str, flags: dict[str, object]) -> None:
    limits = {
        "--max-calls": options.max_calls,
        "--max-tokens": options.max_tokens,
        "--max-cost": options.max_cost,
    }
    for flag, value in {**limits, **flags}.items():
        if value is not None:
            message = f"{flag} cannot be used with {what}, which workers advance."
            raise UsageError(message, f"Leave out {flag}.")


def queue_for_batch(app: App, options: BatchOptions) -> Queue:
    _refuse(options, "queued runs", {})
    return Queue.required(app.runner, "--queue")


def _queue_of(app: App, debate: Debate) -> Queue | None:
    queue = Queue.of(app.runner)
    is_unfinished = debate.record.status != "completed"
    return queue if queue and is_unfinished and queue.entry(debate.id) else None


def check_driving(app: App, debate: Debate, driving: Driving) -> None:
    """Comes before an answer is recorded, since the workers go on from there regardless."""
    if _queue_of(app, debate):
        flags = {"-o": driving.output, "--events": driving.events, "--strict": driving.strict}
        runtime_options(driving.runtime)
        _refuse(driving, "a queued run", {flag: value or None for flag, value in flags.items()})


def hand_to_workers(app: App, debate: Debate, driving: Driving) -> int | None:
    """The exit code, or None if the run is this process's to advance."""
    queue = _queue_of(app, debate)
    entry = queue and queue.entry(debate.id)
    if not (queue and entry):
        return None
    check_driving(app, debate, driving)
    options = advance_options(runtime_options(driving.runtime), driving.yes)
    show = app.command_line("show", debate.id)
    if entry.held and options:
        message = f"A worker has run {debate.id}, so --runtime and --yes cannot take effect."
        raise RunBusyError(message, f"Look at it with: {show}")
    if driving.as_json:
        emit_json(debate.record.to_dict())
    if not (entry.due or driving.runtime) and needs_a_person(debate.record, driving.yes):
        explain_waiting(app, debate)
        return _WAITING
    if not entry.held:
        queue.add(debate.id, options)
    if not driving.quiet:
        say(f"Run {debate.id} is queued for a worker. Look at it with: {show}")
    return 0

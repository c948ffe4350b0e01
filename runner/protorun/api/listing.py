"""The list of stored runs."""

from collections.abc import Collection
from datetime import UTC, datetime

from protorun.api.workspace import Workspace
from protorun.errors import StoreError, UsageError
from protorun.journal.journal import Journal, summary_of
from protorun.journal.record import RunStatus, RunSummary


def stored_runs(
    workspace: Workspace,
    status: Collection[RunStatus],
    protocol: str | None,
    since: datetime | None,
    before: datetime | None,
    search: str,
) -> list[RunSummary]:
    if not all(isinstance(moment, datetime | None) for moment in (since, before)):
        raise UsageError("`since` and `before` must be datetimes.")
    statuses = [status] if isinstance(status, str) else status
    stored = [_corrected(workspace, summary) for summary in list(workspace.store.summaries())]
    runs = [
        run
        for run in stored
        if run.is_listed
        and (not statuses or run.status in statuses)
        and protocol in (None, run.protocol)
        and (since is None or run.started >= _stamp(since))
        and (before is None or "" < run.started < _stamp(before))
    ]
    if search.strip():
        from protorun.api.search import matching

        owners = {run.asked_of or run.run for run in runs}
        read = [run for run in stored if (run.asked_of or run.run) in owners]
        found = matching(workspace.store, read, search)
        runs = [run for run in runs if (run.asked_of or run.run) in found]
    return sorted(runs, key=lambda run: run.started, reverse=True)


def _stamp(moment: datetime) -> str:
    """As runs' own time stamps write it, which sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def _corrected(workspace: Workspace, run: RunSummary) -> RunSummary:
    """A summary that says `running` is trusted only while a living process has the run."""
    if run.status == "running" and not workspace.store.is_active(run.run):
        try:
            return summary_of(Journal.load(workspace.store, run.run).state.record)
        except StoreError:
            run.status = "failed"
    return run

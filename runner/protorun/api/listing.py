"""The list of stored runs."""

from collections.abc import Collection
from datetime import UTC, datetime

from protorun.api.workspace import Workspace
from protorun.errors import StoreError, UsageError
from protorun.journal.journal import Journal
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
    runs = [
        run
        for run in (_corrected(workspace, summary) for summary in list(workspace.store.summaries()))
        if (not statuses or run.status in statuses)
        and protocol in (None, run.protocol)
        and (since is None or run.started >= _stamp(since))
        and (before is None or "" < run.started < _stamp(before))
        and search.casefold() in f"{run.run}\n{run.subject}".casefold()
    ]
    return sorted(runs, key=lambda run: run.started, reverse=True)


def _stamp(moment: datetime) -> str:
    """As runs' own time stamps write it, which sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def _corrected(workspace: Workspace, run: RunSummary) -> RunSummary:
    """A summary that says `running` is trusted only while a living process has the run."""
    if run.status == "running" and not workspace.store.is_active(run.run):
        try:
            record = Journal.load(workspace.store, run.run).state.record
        except StoreError:
            run.status = "failed"
        else:
            run.status, run.started, run.protocol = record.status, record.started, record.protocol
    return run

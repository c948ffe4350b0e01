"""Limits stay with a run. They end when the user replaces one, or resumes a run that it stopped."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from protorun.api.spending.batch_budget import BatchBudget
from protorun.engine.calls.budget import STOPPED_AT, AllOf, Budget, Ceiling, Limits, subject, used
from protorun.errors import RunBusyError
from protorun.journal.events import StoredNotice, notice
from protorun.journal.journal import Journal
from protorun.journal.record import Usage


@dataclass(frozen=True)
class Spending:
    """One walk's budget, and what the run is to remember and say of it."""

    budget: Budget
    limits: Limits | None
    batch_limits: Limits | None
    notices: list[StoredNotice] | None = None


@contextmanager
def spending(journal: Journal, given: Budget, default: Limits) -> Iterator[Spending]:
    """A run that is advanced alone under its batch's limits keeps others off that batch."""
    with ExitStack() as held:
        if journal.state.options.batch_limits and not isinstance(given, BatchBudget):
            batch_id = journal.state.record.tags["batch"]
            try:
                held.enter_context(journal.store.holding_batch(batch_id))
            except RunBusyError as error:
                hint = "Its runs share a budget. Resume this one once that is done."
                raise RunBusyError(
                    error.message, hint, code=error.code, run=journal.run_id
                ) from None
        yield _spending(journal, given, default)


def _spending(journal: Journal, given: Budget, default: Limits) -> Spending:
    state, options = journal.state, journal.state.options
    own = dict(default if options.limits is None else options.limits)
    if isinstance(given, BatchBudget):
        # Repeating a batch is no decision about any one run, so it lifts nothing.
        own |= default
        return Spending(AllOf(Budget()._set(own), given), _kept(own), _kept(given._limits))
    new = {} if given.ceiling else given._limits
    of_batch = {k: v for k, v in (options.batch_limits or {}).items() if k not in new}
    own = {name: limit for name, limit in own.items() if name not in new}
    batch, notices = BatchBudget(), list[StoredNotice]()
    batch.take_up(journal.store, state.record.tags.get("batch", ""), of_batch)
    if given.ceiling:
        given = Ceiling(given)
    elif stopped_at := STOPPED_AT.get(state.stopped_by or ""):
        notices += _lift(own, state.paid, stopped_at - of_batch.keys())
        notices += _lift(of_batch, batch.spent, stopped_at)
    budget = AllOf(Budget()._set(own), given, *([batch._set(of_batch)] if of_batch else []))
    # Once a run has had limits, having none is a choice that the default must not undo.
    had_limits = bool(default) or options.limits is not None
    limits = _kept({**own, **new}) or ({} if had_limits else None)
    return Spending(budget, limits, _kept(of_batch), notices or None)


def _kept(limits: Limits) -> Limits | None:
    return {name: float(limit) for name, limit in limits.items() if limit < math.inf} or None


def _lift(limits: dict[str, float], spent: Usage, named: set[str]) -> Iterator[StoredNotice]:
    for name, amount in used(spent).items():
        if name in limits and (name in named or amount is None or amount >= limits[name]):
            was = f"{limits.pop(name):.12g} on {subject(name)}"
            yield notice("limit", f"The run was resumed without its limit of {was}.")

"""Each row put to every protocol and to its baselines, and scored for all of them or for none."""

import random
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from protorun.api.batch.data_set import Row
from protorun.api.batch.outcomes import BatchBudget, RowOutcome, finish_row, refused
from protorun.api.batch.row_runs import RowRuns
from protorun.api.evaluation.marking import Key, Mark, failed_on_its_replies, mark
from protorun.api.evaluation.scores import Score
from protorun.api.workspace import Workspace
from protorun.engine.seating import EVERY_SEAT
from protorun.errors import ProtorunError, UsageError, suggest
from protorun.journal.observers import Observer
from protorun.journal.record import Record
from protorun.language.model import Protocol

OPTIONS = "options"


@dataclass(frozen=True)
class Baselines:
    """`size` is the input of `vote` that sets how many seats answer."""

    single: Protocol
    vote: Protocol
    size: str


class _Unscored(Exception):
    def __init__(self, outcome: RowOutcome) -> None:
        self.outcome = outcome


class Comparison:
    def __init__(
        self,
        workspace: Workspace,
        batch_id: str,
        protocols: Mapping[str, Protocol],
        baselines: Baselines,
        inputs: Mapping[str, str],
        runtime: Mapping[str, str],
    ) -> None:
        self._workspace, self._id = workspace, batch_id
        self._inputs, self._runtime = inputs, runtime
        self._baselines = baselines
        everyone = [baselines.single, baselines.vote, *protocols.values()]
        for seat in runtime:
            if not any(_has_seat(protocol, seat) for protocol in everyone):
                seats = {name for protocol in everyone for name in protocol.seats}
                message = f"`runtime` names the seat `{seat}`, which no protocol has."
                raise UsageError(message, suggest(seat, seats))
        for name, protocol in protocols.items():
            if not any(step.kind == "judge" for step in protocol.by_id.values()):
                hint = "End it with a `judge` round, whose winner is the answer."
                raise UsageError(f"`{name}` gives no answer that can be marked.", hint)
        self._single = self._batch(baselines.single, "single")
        self._batches = {name: self._batch(protocol, name) for name, protocol in protocols.items()}
        self._scored: set[int] = set()
        self._single_score = Score(baselines.single.name, "single")
        self._scores = {name: (Score(name, "protocol"), Score(name, "vote")) for name in protocols}

    @property
    def scores(self) -> list[Score]:
        return [self._single_score, *(score for pair in self._scores.values() for score in pair)]

    def _batch(self, protocol: Protocol, part: str) -> RowRuns:
        runtime = {seat: one for seat, one in self._runtime.items() if _has_seat(protocol, seat)}
        return RowRuns(
            self._workspace,
            protocol,
            self._id,
            part=part,
            inputs=self._inputs,
            runtime=runtime,
            yes=True,
        )

    def _vote(self, row: Row, calls: int) -> tuple[RowRuns, Row]:
        """Protocols that made as many calls on a row share its vote."""
        # A seat that only a larger vote has cannot be named in this one.
        batch = self._batch(self._baselines.vote, f"vote-{calls}")
        for seat in list(batch.runtime):
            if (number := re.search(r"-([0-9]+)$", seat)) and int(number[1]) > calls:
                del batch.runtime[seat]
        return batch, replace(row, inputs={**row.inputs, self._baselines.size: calls})

    def check_runtimes(self, rows: Iterable[Row]) -> None:
        for batch in (self._single, *self._batches.values()):
            batch.check_runtimes(rows)
        self._batch(self._baselines.vote, "vote").check_runtimes(rows)

    def _prepare(self, row: Row) -> tuple[Row, Key]:
        """The row with its options shuffled, so that where the right one stands is chance."""
        options = list(self._single.inputs_of(row).get(OPTIONS, ()))
        if options:
            random.Random(f"order {row.id}").shuffle(options)
            row = replace(row, inputs={**row.inputs, OPTIONS: options})
        key = Key(row.expected, options)
        # Nothing is spent on a row that one of the protocols would refuse.
        for batch in (self._single, *self._batches.values()):
            batch.find(row)
        return row, key

    async def try_row(
        self, row: Row, budget: BatchBudget, observer: Observer | None = None
    ) -> tuple[RowOutcome, list[Record | None]]:
        """How the row ended, which is `completed` if it was scored, and its runs."""
        try:
            row, key = self._prepare(row)
        except ProtorunError as error:
            return refused(row, error), []
        outcomes: list[RowOutcome] = []

        async def marked(name: str, batch: RowRuns, row: Row) -> Mark:
            # Fresh attempts at unusable replies would raise the score with each invocation.
            outcome = await finish_row(batch, row, budget, observer, failed_on_its_replies)
            outcomes.append(outcome)
            if outcome.status == "completed" or (
                outcome.record and failed_on_its_replies(outcome.record)
            ):
                return mark(outcome, batch.protocol, key)
            raise _Unscored(replace(outcome, error=outcome.error and f"{name}: {outcome.error}"))

        try:
            single = await marked(self._single_score.name, self._single, row)
            marks = {name: await marked(name, one, row) for name, one in self._batches.items()}
            calls = {name: max(1, one.record.usage.calls) for name, one in marks.items()}
            votes = {
                size: await marked(f"the vote of {size}", *self._vote(row, size))
                for size in sorted(set(calls.values()))
            }
        except _Unscored as stop:
            return stop.outcome, [outcome.record for outcome in outcomes]
        # A second `advance` meets the same rows again.
        if row.number not in self._scored:
            self._scored.add(row.number)
            self._add(key, single, marks, {name: votes[calls[name]] for name in marks})
        reused = all(outcome.reused for outcome in outcomes)
        return RowOutcome(row, "completed", reused=reused), [outcome.record for outcome in outcomes]

    def _add(self, key: Key, single: Mark, marks: dict[str, Mark], votes: dict[str, Mark]) -> None:
        self._single_score.add(single, key, single)
        for name, (own, matched) in self._scores.items():
            own.add(marks[name], key, single, votes[name])
            matched.add(votes[name], key, single)


def _has_seat(protocol: Protocol, name: str) -> bool:
    known = {EVERY_SEAT, *protocol.seats, *protocol.roles, *protocol.plugins_used}
    return name in known or re.sub(r"-[0-9]+$", "", name) in protocol.seats

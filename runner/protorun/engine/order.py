"""The order of a run's passes. The walk follows it, and so does a fork's replay."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from protorun.engine.context import Walk
from protorun.engine.seating import members, whole_count
from protorun.ids import PassId
from protorun.journal.events import RoundClosed
from protorun.journal.record import RoundPass
from protorun.language.model import AskRound, RepeatRound, Round


@dataclass(frozen=True)
class Step:
    """A pass to open or skip, and to hold. A loop comes a second time, with its `ending`."""

    round: Round
    key: PassId
    ending: RoundClosed | None = None


@dataclass(frozen=True)
class Iteration:
    """One that is over. `at` is the loop's id with the path of the passes inside."""

    loop: RepeatRound
    opened: RoundPass
    at: PassId

    @property
    def decision(self) -> str:
        return f"{self.opened.id}/until/{self.at.iteration}"


def steps(walk: Walk, ended: Callable[[Iteration], None] = lambda _: None) -> Iterator[Step]:
    """Each follows from what the caller has journalled of the one before.

    `ended` is called after each iteration, before the loop's `until` is read.
    """

    def of_rounds(rounds: tuple[Round, ...], path: tuple[int, ...]) -> Iterator[Step]:
        for round_ in rounds:
            yield Step(round_, key := PassId(round_.id, path))
            if isinstance(round_, RepeatRound):
                yield from of_loop(round_, walk.state.rounds[key.id])

    def of_loop(loop: RepeatRound, opened: RoundPass) -> Iterator[Step]:
        where = f"`max` of `{loop.id}`"
        most = whole_count(walk.from_inputs(loop.max, where), where)
        for number in range(1, most + 1):
            iteration = Iteration(loop, opened, PassId(loop.id, (*opened.loop_path, number)))
            inner = of_rounds(loop.rounds, iteration.at.loop_path)
            while opened.status == "open" and (step := next(inner, None)):
                yield step
            if opened.status == "open":
                ended(iteration)
            # It was over before this walk, or its caller has ended it.
            if opened.status != "open":
                return
            if _is_last(walk, iteration):
                yield Step(
                    loop, opened.key, RoundClosed(opened.id, reason="until", iterations=number)
                )
                return
        yield Step(loop, opened.key, RoundClosed(opened.id, reason="max", iterations=most))

    return of_rounds(walk.protocol.rounds, ())


def _is_last(walk: Walk, iteration: Iteration) -> bool:
    until, where = iteration.loop.until, f"`until` of `{iteration.loop.id}`"
    return until is not None and bool(
        walk.journal.decide(iteration.decision, lambda: walk.holds(until, iteration.at, where))
    )


def is_wanted(walk: Walk, key: PassId) -> bool:
    """Whether the round's `when` holds."""
    return walk.holds(walk.protocol.by_id[key.round].when, key, f"`when` of `{key.round}`")


def seats_asked(walk: Walk, round_: Round) -> list[str]:
    names = round_.seats if isinstance(round_, AskRound) else ()
    return [seat.id for seat in members(walk.state.record.seats, names)]

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from protorun import Context, Poll, Turn
from protorun_plugins.judges import shapes
from protorun_plugins.judges.ballots import (
    Ballot,
    Choice,
    InvalidBallotError,
    exact,
    named,
    plain,
    values_at,
)
from protorun_plugins.judges.counting import Counting, Result

_NUMBER = {"type": "number"}
_WEIGHT = {"type": "number", "minimum": 0}
_SETTINGS = {
    **shapes.CHOICE_SETTINGS,
    "weight": shapes.path_to("each vote's weight. Default: 1 each."),
    "scale": shapes.described(
        "array",
        "Steps that turn the stated weight into the counted one. The first that fits applies.",
        items=shapes.record_of({"below": _NUMBER, "up_to": _NUMBER, "weight": _WEIGHT}, "weight"),
    ),
    "seats": shapes.described(
        "object", "A factor for each seat's votes. Default: 1.", additionalProperties=_WEIGHT
    ),
    "points": shapes.described(
        "number", "Lets a ballot spread this much weight over several choices.", exclusiveMinimum=0
    ),
}


class Weighted(Counting):
    """Votes weigh by confidence, by seat or by points given. The heaviest choice wins."""

    settings_schema = {
        **shapes.record_of(_SETTINGS),
        "dependentRequired": {"scale": ["weight"], "points": ["weight"]},
    }

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.weight: str | None = settings.get("weight")
        self.scale: Sequence[Mapping[str, float]] = settings.get("scale", ())
        self.factors: Mapping[str, float] = settings.get("seats", {})
        self.points: float | None = settings.get("points")

    def judge(self, poll: Poll, context: Context) -> Result:
        result = super().judge(poll, context)
        asked = {turn.seat for turn in poll.turns} | {gap.seat for gap in poll.absences}
        for seat in sorted(self.factors.keys() - asked):
            result["warnings"].append(f"`seats` gives a weight to `{seat}`, which was not asked.")
        return result

    def read(self, turn: Turn) -> Ballot:
        if self.points is None:
            choices = list(super().read(turn).choices)
        else:
            choices = [self.choice(turn, value) for value in values_at(turn, self.field)]
        stated = self._stated(turn, len(choices))
        factor = Fraction(str(self.factors.get(turn.seat, 1)))
        given: dict[Choice, Fraction] = defaultdict(Fraction)
        for choice, weight in zip(choices, stated, strict=True):
            if not self.barred(turn, choice) and (weight or self.points is None):
                given[choice] += self._scaled(weight) * factor
        return Ballot(turn, tuple(sorted(given)), tuple(given[key] for key in sorted(given)))

    def _stated(self, turn: Turn, votes: int) -> list[Fraction]:
        if self.weight is None:
            return [Fraction(1)]
        stated = [exact(value, self.weight) for value in values_at(turn, self.weight)]
        if not stated or len(stated) != votes:
            raise InvalidBallotError(f"{named(self.weight)} must give one number for each vote")
        if min(stated) < 0:
            raise InvalidBallotError(f"{named(self.weight)} is negative")
        if self.points is not None and sum(stated) > Fraction(str(self.points)):
            raise InvalidBallotError(f"it gives more than {self.points} points")
        return stated

    def _scaled(self, stated: Fraction) -> Fraction:
        endless = float("inf")
        for step in self.scale:
            if step.get("below", endless) > float(stated) <= step.get("up_to", endless):
                return Fraction(str(step["weight"]))
        if self.scale:
            raise InvalidBallotError(f"a weight of {plain(stated)} is off the scale")
        return stated

    def score(self, ballots: Sequence[Ballot]) -> Mapping[Choice, Fraction]:
        totals: dict[Choice, Fraction] = defaultdict(Fraction)
        for ballot in ballots:
            for choice, weight in zip(ballot.choices, ballot.weights, strict=True):
                totals[choice] += weight
        return totals

    def vote(self, ballot: Ballot) -> Any:
        if self.points is None:
            return super().vote(ballot)
        pairs = zip(ballot.choices, ballot.weights, strict=True)
        return [{"choice": choice.value, "points": plain(weight)} for choice, weight in pairs]

    def same(self, first: Ballot, second: Ballot) -> bool:
        moved_points = self.points is not None and first.weights != second.weights
        return super().same(first, second) and not moved_points

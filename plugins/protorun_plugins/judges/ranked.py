from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from protorun import Turn
from protorun_plugins.judges.ballots import Ballot, Choice, InvalidBallotError, named, values_at
from protorun_plugins.judges.counting import Counting


class Ranked(Counting):
    """Each ballot lists choices, best first. The best mean place wins, as in a Borda count."""

    lowest_wins = True

    def read(self, turn: Turn) -> Ballot:
        choices = [self.choice(turn, value) for value in values_at(turn, self.field)]
        if len(set(choices)) < len(choices):
            raise InvalidBallotError(f"{named(self.field)} ranks a choice twice")
        if not (counted := tuple(choice for choice in choices if not self.barred(turn, choice))):
            raise InvalidBallotError(f"{named(self.field)} ranks nothing that can be counted")
        return Ballot(turn, counted)

    def score(self, ballots: Sequence[Ballot]) -> Mapping[Choice, Fraction]:
        places: dict[Choice, list[Fraction]] = {c: [] for b in ballots for c in b.choices}
        for ballot in ballots:
            for place, choice in enumerate(ballot.choices, 1):
                places[choice].append(Fraction(place))
            # What a ballot leaves out shares its last places. A seat that leaves itself out
            # was barred or not shown its own answer, and must not lose by voting.
            left = [c for c in places if c not in ballot.choices and not c.names(ballot.turn.seat)]
            for choice in left:
                places[choice].append(len(ballot.choices) + Fraction(len(left) + 1, 2))
        return {choice: Fraction(sum(own), len(own)) for choice, own in places.items()}

    def backed(self, ballot: Ballot) -> Sequence[Choice]:
        return ballot.choices[:1]

    def vote(self, ballot: Ballot) -> Any:
        return [choice.value for choice in ballot.choices]

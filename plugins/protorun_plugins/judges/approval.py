from collections.abc import Mapping
from typing import Any

from protorun import Turn
from protorun_plugins.judges.ballots import Ballot, InvalidBallotError, named, values_at
from protorun_plugins.judges.counting import Counting


class Approval(Counting):
    """Each ballot lists all that it accepts, which may be nothing. The most accepted wins."""

    def read(self, turn: Turn) -> Ballot:
        values = values_at(turn, self.field)
        if not values and not _ends_at_empty_list(turn.output, self.field):
            raise InvalidBallotError(f"{named(self.field)} is missing")
        choices = {self.choice(turn, value) for value in values}
        return Ballot(turn, tuple(sorted(c for c in choices if not self.barred(turn, c))))

    def vote(self, ballot: Ballot) -> Any:
        return [choice.value for choice in ballot.choices]


def _ends_at_empty_list(value: Any, path: str) -> bool:
    for key in path.split("."):
        if isinstance(value, Mapping):
            value = value.get(key)
    return bool(value == [])

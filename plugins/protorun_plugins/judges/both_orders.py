from collections.abc import Sequence

from protorun_plugins.judges import shapes
from protorun_plugins.judges.ballots import Ballot, Choice
from protorun_plugins.judges.counting import Counting, Result

# From worst to best. Several items have the outcome of the worst.
_OUTCOMES = ["incomplete", "inconsistent", "no_winner", "winner"]
_WARNINGS = {
    "incomplete": "The judge did not give a readable choice in both orders, so there is no winner.",
    "inconsistent": "The verdict changed with the order of reading, so there is no winner.",
}


class BothOrders(Counting):
    """A model judge's choice stands only if it is the same in both orders of reading."""

    settings_schema = shapes.record_of(
        {name: shapes.CHOICE_SETTINGS[name] for name in ("field", "options")}
    )
    result_schema = shapes.result_schema(
        consistent=shapes.described("boolean", "Every judge made one choice in both orders."),
        choices=shapes.described("array", "The choice of each valid reading, labels as seats."),
        outcome=shapes.described("string", "How it ended.", enum=_OUTCOMES),
    )

    def conclude(self, result: Result, ballots: Sequence[Ballot]) -> Result:
        readings: dict[str, list[Choice]] = {}
        for ballot in ballots:
            readings.setdefault(ballot.turn.seat, []).extend(ballot.choices)
        # A choice such as "neither" is a verdict, but no side wins by it.
        sides = [*self.options, *(seat for b in ballots for seat in b.turn.aliases.values())]
        if len(ballots) < result["asked"] or {len(own) for own in readings.values()} != {2}:
            outcome = "incomplete"
        elif any(first != second for first, second in readings.values()):
            outcome = "inconsistent"
        else:
            outcome = "winner" if result["winner"] in sides else "no_winner"
        consistent = outcome not in _WARNINGS
        return {
            "winner": result["winner"] if outcome == "winner" else None,
            "tie": result["tie"] and consistent,
            "leaders": result["leaders"] if consistent else [],
            "consistent": consistent,
            "choices": [ballot["vote"] for ballot in result["ballots"]],
            "outcome": outcome,
        }

    def conclude_items(self, items: Sequence[Result], whole: bool) -> Result:
        worst = min((item["outcome"] for item in items), key=_OUTCOMES.index)
        outcome = worst if whole else "incomplete"
        return {"outcome": outcome, "consistent": outcome not in _WARNINGS}

    def warnings(self, result: Result) -> list[str]:
        own = _WARNINGS.get(result["outcome"])
        return [*super().warnings(result), *filter(None, [own])]

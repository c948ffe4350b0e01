import statistics
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from protorun import Turn
from protorun_plugins.judges import shapes
from protorun_plugins.judges.ballots import Ballot, Choice, exact, only_value, plain
from protorun_plugins.judges.counting import Counting, Result, share_from

_FIGURES = {
    "median": "The middle number.",
    "low": "The smallest.",
    "q1": "The first quartile.",
    "q3": "The third quartile.",
    "high": "The largest.",
    "spread": "The interquartile range.",
}


class Median(Counting):
    """The median of numbers, with their spread. Among items, the highest median wins."""

    settings_schema = shapes.record_of(
        {
            "field": {**shapes.FIELD["field"], "format": "output-number", "default": ""},
            "within": shapes.described(
                "number", "How far from the median a number still agrees. Default: 0.", minimum=0
            ),
            "share": shapes.SHARE,
        }
    )
    result_schema = shapes.result_schema(
        **{name: shapes.described(["number", "null"], text) for name, text in _FIGURES.items()},
        agreement=shapes.described("number", "The share of those asked who are near the median."),
        consensus=shapes.described("boolean", "Two or more seats agree, and reach `share`."),
    )

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.within = Fraction(str(settings.get("within", 0)))
        self.share = share_from(settings.get("share", 0.75))

    def read(self, turn: Turn) -> Ballot:
        number = exact(only_value(turn, self.field), self.field)
        return Ballot(turn, (Choice(str(number), plain(number)),), (number,))

    def conclude(self, result: Result, ballots: Sequence[Ballot]) -> Result:
        if not ballots:
            return {**dict.fromkeys(_FIGURES), "agreement": 0, "consensus": False}
        numbers = sorted(ballot.weights[0] for ballot in ballots)
        # One number is its own quartiles, but `quantiles` wants two.
        sample = numbers if len(numbers) > 1 else numbers * 2
        q1, median, q3 = statistics.quantiles(sample, method="inclusive")
        near = [b.turn.seat for b in ballots if abs(b.weights[0] - median) <= self.within]
        figures = (median, numbers[0], q1, q3, numbers[-1], q3 - q1)
        return {
            **dict(zip(_FIGURES, map(plain, figures), strict=True)),
            **_led_by([plain(median)]),
            "agreement": len(near) / result["asked"],
            "consensus": len(set(near)) > 1 and len(near) >= self.share * result["asked"],
        }

    def conclude_items(self, items: Sequence[Result], whole: bool) -> Result:
        best = max((item["median"] for item in items if item["decided"]), default=None)
        return {
            **_led_by([one["item"] for one in items if one["decided"] and one["median"] == best]),
            "agreement": min(item["agreement"] for item in items),
            "consensus": whole and all(item["consensus"] for item in items),
        }


def _led_by(leaders: list[Any]) -> Result:
    alone = len(leaders) == 1
    winner = leaders[0] if alone else None
    return {"winner": winner, "decided": alone, "tie": len(leaders) > 1, "leaders": leaders}

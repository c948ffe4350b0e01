"""The scores as tables and sentences, worded once for the terminal and the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from protorun.api.evaluation.intervals import Estimate
from protorun.api.evaluation.scores import Score, Share

NOT_APPLICABLE = "–"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    legend: str


def label(score: Score) -> str:
    return f"vote, calls of {score.name}" if score.kind == "vote" else score.name


def percent(estimate: Estimate) -> str:
    return f"{estimate.value:.1%} [{100 * estimate.low:.0f}, {100 * estimate.high:.0f}]"


def _points(estimate: Estimate | None) -> str:
    if estimate is None:
        return NOT_APPLICABLE
    return f"{100 * estimate.value:+.1f} [{100 * estimate.low:+.1f}, {100 * estimate.high:+.1f}]"


def _share(share: Share) -> str:
    return f"{share.count:,}/{share.of:,}" if share.of else NOT_APPLICABLE


def amount(value: float | None) -> str:
    if value is None:
        return "unknown"
    return (
        f"{value:,.0f}" if value >= 100 else f"{float(f'{value:.3g}'):.10f}".rstrip("0").rstrip(".")
    )


@dataclass(frozen=True)
class Findings:
    batch: str
    data: str
    rows: int
    scores: Sequence[Score]
    # What the caller knows that the reader must be told.
    remarks: Sequence[str] = ()

    @property
    def scored(self) -> int:
        return self.scores[0].correct.of

    def to_dict(self) -> dict[str, Any]:
        return {
            "batch": self.batch,
            "data": self.data,
            "rows": self.rows,
            "scored": self.scored,
            "methods": [score.to_dict() for score in self.scores] if self.scored else [],
            "warnings": self.warnings(),
        }

    def conclusions(self) -> list[str]:
        return [
            f"{score.name} is {_standing(score.against_vote.difference())} a vote with as many "
            f"calls, and {_standing(score.against_single.difference())} a single answer."
            for score in self.scores
            if score.kind == "protocol"
        ]

    def warnings(self) -> list[str]:
        found = list(self.remarks)
        if left := self.rows - self.scored:
            found.append(
                f"Left out for every method, as bad or unfinished: {left:,} of {self.rows:,} rows."
            )
        if len({frozenset(score.models) for score in self.scores}) > 1:
            found.append("The methods used different models, which may explain a difference.")
        return found

    def tables(self) -> list[Table]:
        def table(title: str, columns: dict[str, Any], legend: str) -> Table:
            rows = [[label(one), *(cell(one) for cell in columns.values())] for one in self.scores]
            return Table(title, ["Method", *columns], rows, legend)

        return [
            table(
                "Accuracy",
                {
                    "Correct": lambda s: percent(s.accuracy),
                    "Against single": lambda s: _points(s.against_single.difference()),
                    "Against vote": lambda s: _points(s.against_vote.difference()),
                },
                "Brackets hold 95% intervals. Differences are in points, paired on the same rows.",
            ),
            table(
                "Cost per row",
                {
                    "Calls": lambda s: amount(s.per_row("calls")),
                    "Tokens": lambda s: amount(s.per_row("tokens")),
                    "Cost": lambda s: amount(s.per_row("cost")),
                    "Models": lambda s: ", ".join(sorted(s.models)),
                },
                "On each row, a vote has as many seats as its protocol made calls.",
            ),
            table(
                "Changes of mind",
                {
                    "First vote right": lambda s: _share(s.opening_correct),
                    "Right to wrong": lambda s: _share(s.right_to_wrong),
                    "Wrong to right": lambda s: _share(s.wrong_to_right),
                },
                "Changes count seats, out of those that began right or wrong and voted again.",
            ),
            table(
                "Reliability",
                {
                    "Order bias": lambda s: _points(s.first_option.difference()),
                    "Reversals": lambda s: _share(s.reversals),
                    "Invalid replies": lambda s: _share(s.invalid_replies),
                    "No answer": lambda s: f"{s.unanswered:,}",
                    "Ties": lambda s: f"{s.ties:,}",
                },
                "Options are shuffled; order bias is how much more often the first is chosen than "
                "is right, in points. A reversal is a verdict that changed with the order of "
                "reading. No answer counts as wrong, and a tie is drawn by lot.",
            ),
        ]


def _standing(difference: Estimate | None) -> str:
    if difference and difference.low > 0:
        return "more accurate than"
    if difference and difference.high < 0:
        return "less accurate than"
    return "not shown to differ from"

"""What runs are likely to use, and the most that they may, as one line."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from protorun.engine.forecast import NEVER, Span


@dataclass(frozen=True)
class Estimate:
    """`usual_cost` and `most_cost` cover only the models that have a price."""

    calls: Span = NEVER
    tokens: Span = NEVER
    # The most calls if no reply is sent back.
    unrepaired: int = 0
    usual_cost: float = 0
    most_cost: float = 0
    # Each model, and whether its price is known.
    models: dict[str, bool] = field(default_factory=dict)
    # The day of the list, if any price comes from one.
    dated: str | None = None
    remarks: frozenset[str] = frozenset()

    def __add__(self, other: Estimate) -> Estimate:
        return Estimate(
            self.calls + other.calls,
            self.tokens + other.tokens,
            self.unrepaired + other.unrepaired,
            self.usual_cost + other.usual_cost,
            self.most_cost + other.most_cost,
            self.models | other.models,
            self.dated or other.dated,
            self.remarks | other.remarks,
        )

    def __mul__(self, runs: Span) -> Estimate:
        most = runs.most or 0
        counts = (self.calls * runs, self.tokens * runs, self.unrepaired * most)
        costs = (self.usual_cost * runs.usual, self.most_cost * most)
        return Estimate(*counts, *costs, self.models, self.dated, self.remarks)

    def up_to(self, worst: Estimate) -> Estimate:
        """With the most of `worst`, for work whose own size depends on how it goes."""
        calls, tokens = (
            Span(own.least, other.most, own.usual)
            for own, other in ((self.calls, worst.calls), (self.tokens, worst.tokens))
        )
        return replace(self, calls=calls, tokens=tokens, most_cost=worst.most_cost)

    def __str__(self) -> str:
        return " ".join([self._line(), *sorted(self.remarks)])

    def _line(self) -> str:
        calls, tokens = self.calls, self.tokens
        usual = self._figures(calls.usual, tokens.usual, self.usual_cost)
        if calls.most is None:
            most = "the most is not known before a run"
        else:
            most = f"at most {self._figures(calls.most, tokens.most, self.most_cost)}"
        models = [*self.models][:3] + ["others"] * (len(self.models) > 3)
        heading = f"Estimate for {_listed(models)}" if any(models) else "Estimate"
        line = f"{heading}: usually {usual}; {most}."
        if unpriced := [model for model, is_priced in self.models.items() if not is_priced]:
            lacking = f"no price for {_listed(unpriced)}" if all(unpriced) else "no model is chosen"
            return f"{line} The cost is unknown: {lacking}."
        return f"{line} List prices of {self.dated}, in US dollars." if self.dated else line

    def _figures(self, calls: int, tokens: int | None, cost: float) -> str:
        counted = f"{calls:,} call{'s' * (calls != 1)}"
        money = f", cost {_rounded(cost)}" if all(self.models.values()) else ""
        return f"{counted} (about {_rounded(tokens)} tokens{money})" if tokens else counted


def _listed(names: list[str]) -> str:
    *others, last = filter(None, names)
    return f"{', '.join(others)} and {last}" if others else last


def _rounded(amount: float) -> str:
    """Two digits are more than a guess deserves."""
    return f"{float(f'{amount:.2g}'):,.10f}".rstrip("0").rstrip(".")

"""Limits on what may be spent."""

from __future__ import annotations

from dataclasses import dataclass, field

from protorun.errors import ProtorunError
from protorun.journal.record import Record, Usage


class BudgetError(ProtorunError):
    """A limit was reached. No seat is absent for it, and the run can be resumed."""


@dataclass
class Budget:
    """Counts all that its runs have spent, before a resume too. Runs may share one.

    Tokens and cost are known only after a call, so calls under way can pass those limits.
    """

    max_calls: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    spent: Usage = field(default_factory=Usage, init=False)
    _under_way: int = field(default=0, init=False)
    _runs: set[str] = field(default_factory=set, init=False)

    def include(self, record: Record) -> None:
        if record.run not in self._runs:
            self._runs.add(record.run)
            for call in record.calls:
                # A reply carried by hand has no duration, and costs nothing here.
                if call.seconds is not None:
                    self.spent.add(call.usage)

    def reserve(self) -> None:
        spent = self.spent
        unknown = spent.input_tokens is None or spent.output_tokens is None
        tokens = None if unknown else (spent.input_tokens or 0) + (spent.output_tokens or 0)
        for flag, used, limit in (
            ("--max-calls", spent.calls + self._under_way, self.max_calls),
            ("--max-tokens", tokens, self.max_tokens),
            ("--max-cost", spent.cost, self.max_cost),
        ):
            if limit is not None and used is None:
                raise BudgetError(
                    f"{flag} cannot be kept, since a call's figure is unknown.",
                    "Resume without it. A cost needs `prices` in the runtime's configuration.",
                )
            if limit is not None and used is not None and used >= limit:
                message = f"The budget is spent: {used:g} against {flag} {limit:g}."
                raise BudgetError(message, "Resume with a higher limit, or with none.")
        self._under_way += 1

    def release(self, usage: Usage | None) -> None:
        self._under_way -= 1
        if usage:
            self.spent.add(usage)

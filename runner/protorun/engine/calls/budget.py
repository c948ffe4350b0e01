"""Limits on what may be spent."""

import asyncio
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

from protorun.errors import ProtorunError, UsageError
from protorun.journal.record import Usage
from protorun.journal.state import RunState

# Those that are set, of `max_calls`, `max_tokens` and `max_cost`.
Limits = Mapping[str, float]
# An amount of each of those three things. Infinite where nothing is known.
Amounts = Mapping[str, float]
# Among them, where a price is in doubt: the least part of a limit on cost to set aside.
SHARE = "share"
_NAMES = ("max_calls", "max_tokens", "max_cost")
# By the code of the error that stopped a run: the limits that it could not go on under.
STOPPED_AT = {
    "max_calls": {"max_calls"},
    "max_tokens": {"max_tokens"},
    "max_cost": {"max_cost"},
    "unknown_cost": {"max_cost"},
    "unknown_tokens": {"max_tokens", "max_cost"},
}


class BudgetError(ProtorunError):
    """A limit was reached. No seat is absent for it, and the run can be resumed."""


class Claim:
    """The most that one attempt is likely to use. It is guessed anew each time that it waits."""

    def __init__(self, guess: Callable[[], Amounts]) -> None:
        self._guess = guess
        self.amounts: Amounts = {}

    def renew(self) -> None:
        self.amounts = self._guess()


@dataclass
class Budget:
    """Counts all that its runs have spent, before a resume too. Runs may share one.

    A call starts only if those under way, each at its own estimate, leave something over. So a
    limit on tokens or cost is passed by the last call alone.

    A `ceiling` holds beside each run's own limits. It replaces and lifts none of them, no run
    remembers it, and it counts only what is spent under it.
    """

    _: KW_ONLY
    max_calls: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    ceiling: bool = False
    spent: Usage = field(default_factory=Usage, init=False)
    _under_way: set[Claim] = field(default_factory=set, init=False, repr=False)
    _waiting: list[asyncio.Future[None]] = field(default_factory=list, init=False, repr=False)
    _runs: set[str] = field(default_factory=set, init=False, repr=False)

    def __post_init__(self) -> None:
        for name, limit in self._limits.items():
            if math.isnan(limit):
                raise UsageError(f"The limit on {subject(name)} is not a number.", code=name)

    @property
    def _limits(self) -> Limits:
        return {name: limit for name in _NAMES if (limit := getattr(self, name)) is not None}

    def _set(self, limits: Limits) -> Self:
        for name in _NAMES:
            setattr(self, name, limits.get(name))
        return self

    def _include(self, state: RunState) -> None:
        if state.record.run not in self._runs:
            self._runs.add(state.record.run)
            self.spent.add(state.paid)

    async def _reserve(self, claim: Claim) -> None:
        """Wait while the calls under way may use up what is left, and stop if they did."""
        while (limits := self._limits) and not has_room(
            limits, self.spent, [one.amounts for one in self._under_way]
        ):
            waiter = asyncio.get_running_loop().create_future()
            self._waiting.append(waiter)
            await waiter
        claim.renew()
        self._under_way.add(claim)

    def _release(self, claim: Claim, usage: Usage | None) -> list[str]:
        """Gives what the record must say of the limits that this attempt passed."""
        self._under_way.discard(claim)
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            if not waiter.done():
                waiter.set_result(None)
        if usage is None:
            return []
        self.spent.add(usage)
        return passed(self._limits, self.spent)

    def _met(self, fault: ProtorunError) -> None:
        """Told of a fault that every run would meet. Only a batch's budget acts on it."""


class AllOf(Budget):
    """A run's own budget first, and then those that it shares with other runs."""

    def __init__(self, *budgets: Budget) -> None:
        super().__init__()
        self._budgets = budgets

    def _include(self, state: RunState) -> None:
        for budget in self._budgets:
            budget._include(state)

    async def _reserve(self, claim: Claim) -> None:
        for index, budget in enumerate(self._budgets):
            try:
                await budget._reserve(claim)
            except BaseException:
                for earlier in self._budgets[:index]:
                    earlier._release(claim, None)
                raise

    def _release(self, claim: Claim, usage: Usage | None) -> list[str]:
        return [told for budget in self._budgets for told in budget._release(claim, usage)]

    def _met(self, fault: ProtorunError) -> None:
        for budget in self._budgets:
            budget._met(fault)


class Ceiling(AllOf):
    """A stop here has a code of its own, so that a resume lifts none of the run's limits."""

    def _include(self, state: RunState) -> None:
        pass

    async def _reserve(self, claim: Claim) -> None:
        try:
            await super()._reserve(claim)
        except BudgetError as error:
            hint = "That limit is shared with other runs. This run does not keep it."
            raise BudgetError(error.message, hint, code="ceiling") from None


def subject(name: str) -> str:
    return name.removeprefix("max_")


def used(spent: Usage) -> dict[str, float | None]:
    read, written = spent.input_tokens, spent.output_tokens
    tokens = None if read is None or written is None else read + written
    # Rounded, so that ten calls at 0.1 do reach a limit of 1.
    cost = spent.cost and round(spent.cost, 9)
    return {"max_calls": spent.calls, "max_tokens": tokens, "max_cost": cost}


def has_room(limits: Limits, spent: Usage, under_way: Collection[Amounts]) -> bool:
    """Whether another call may start now. A BudgetError if none ever may."""
    amounts, room = used(spent), True
    for name, limit in limits.items():
        if (amount := amounts[name]) is None:
            raise _cannot_keep(subject(name), tokens_known=amounts["max_tokens"] is not None)
        if amount >= limit:
            message = f"The budget is spent: {_against(amount, limit, name)}."
            raise BudgetError(message, "Resume with a higher limit, or with none.", code=name)
        doubt = limit if name == "max_cost" and limit < math.inf else 0
        claimed = (max(claim[name], doubt * claim.get(SHARE, 0)) for claim in under_way)
        room &= amount + sum(claimed) < limit
    return room


def passed(limits: Limits, spent: Usage) -> list[str]:
    amounts = used(spent)
    return [
        f"This call passed a limit: {_against(amount, limit, name)}."
        for name, limit in limits.items()
        if (amount := amounts[name] or 0) > limit
    ]


def _against(amount: float, limit: float, name: str) -> str:
    return f"{amount:.12g} against a limit of {limit:.12g} on {subject(name)}"


def _cannot_keep(what: str, *, tokens_known: bool) -> BudgetError:
    unknown = "cost" if tokens_known else "token count"
    message = f"The limit on {what} cannot be kept: a call's {unknown} is unknown."
    if not tokens_known:
        return BudgetError(message, "Limit the calls instead.", code="unknown_tokens")
    hint = "Limit the tokens or calls instead, or set `prices` in the runtime's configuration."
    return BudgetError(message, hint, code="unknown_cost")

"""Limits on what may be spent."""

import asyncio
from dataclasses import KW_ONLY, dataclass, field

from protorun.errors import ProtorunError
from protorun.journal.record import Record, Usage


class BudgetError(ProtorunError):
    """A limit was reached. No seat is absent for it, and the run can be resumed."""


@dataclass
class Budget:
    """Counts all that its runs have spent, before a resume too. Runs may share one.

    Tokens and cost are known only after a call. Calls under way are reckoned at the average so
    far, so those limits can be passed, usually by less than one call.
    """

    _: KW_ONLY
    max_calls: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    spent: Usage = field(default_factory=Usage, init=False)
    _under_way: int = field(default=0, init=False)
    _waiting: list[asyncio.Future[None]] = field(default_factory=list, init=False, repr=False)
    _runs: set[str] = field(default_factory=set, init=False)

    @property
    def _has_limits(self) -> bool:
        return (self.max_calls, self.max_tokens, self.max_cost) != (None, None, None)

    def _include(self, record: Record) -> None:
        if record.run not in self._runs:
            self._runs.add(record.run)
            for call in record.calls:
                # A reply carried by hand has no duration, and costs nothing here.
                if call.seconds is not None and not call.reused:
                    self.spent.add(call.usage)

    async def _reserve(self) -> None:
        """Wait while the calls under way may use up what is left, and stop if they did."""
        while not self._has_room():
            waiter = asyncio.get_running_loop().create_future()
            self._waiting.append(waiter)
            await waiter
        self._under_way += 1

    def _release(self, usage: Usage | None) -> None:
        self._under_way -= 1
        if usage:
            self.spent.add(usage)
        waiting, self._waiting = self._waiting, []
        for waiter in waiting:
            if not waiter.done():
                waiter.set_result(None)

    def _has_room(self) -> bool:
        spent = self.spent
        unknown = spent.input_tokens is None or spent.output_tokens is None
        tokens = None if unknown else (spent.input_tokens or 0) + (spent.output_tokens or 0)
        room = True
        for what, used, limit in (
            ("calls", spent.calls, self.max_calls),
            ("tokens", tokens, self.max_tokens),
            # Rounded, so that ten calls at 0.1 do reach a limit of 1.
            ("cost", spent.cost and round(spent.cost, 9), self.max_cost),
        ):
            if limit is None:
                continue
            if used is None:
                raise _cannot_keep(what, tokens_known=not unknown)
            if used >= limit:
                message = (
                    f"The budget is spent: {used:.12g} against a limit of {limit:.12g} on {what}."
                )
                raise BudgetError(
                    message, "Resume with a higher limit, or with none.", code=f"max_{what}"
                )
            # Before any call has finished, one alone could cost the whole limit.
            each = used / spent.calls if spent.calls else 1 if what == "calls" else limit
            room &= not self._under_way or used + each * self._under_way < limit
        return room


def _cannot_keep(what: str, *, tokens_known: bool) -> BudgetError:
    unknown = "cost" if tokens_known else "token count"
    message = f"The limit on {what} cannot be kept: a call's {unknown} is unknown."
    if not tokens_known:
        return BudgetError(message, "Limit the calls instead.", code="unknown_tokens")
    hint = "Limit the tokens or calls instead, or set `prices` in the runtime's configuration."
    return BudgetError(message, hint, code="unknown_cost")

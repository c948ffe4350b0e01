"""What every runtime gets from the runner: a queue, time-outs, retries, prices and redaction."""

import asyncio
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from protorun.engine.calls.budget import Budget
from protorun.engine.calls.redaction import Redactor
from protorun.errors import CallError, ProtorunError, describe_crash
from protorun.journal.record import Usage
from protorun.limits import MAX_REPLY_CHARACTERS
from protorun.plugin.runtime import AwaitingPerson, Listener, Reply, Request, Runtime

Figure = TypeVar("Figure", int, float)

_LONGEST_BACKOFF = 30.0
_LONGEST_WAIT = 300.0
_LONGEST_MESSAGE = 1500


@dataclass(frozen=True)
class Policy:
    """The settings of a runtime that the runner applies itself."""

    model: str | None = None
    timeout: float = 900
    stall_timeout: float = 300
    retries: int = 4
    concurrency: int = 16
    prices: Mapping[str, Mapping[str, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Exchange:
    reply: Reply
    usage: Usage
    seconds: float
    retries: list[str]


class Channel:
    def __init__(self, runtime: Runtime, policy: Policy) -> None:
        self.runtime = runtime
        self.policy = policy
        self.by_hand = bool(getattr(runtime, "by_hand", False))
        self._slots = asyncio.Semaphore(policy.concurrency)

    def redact(self, text: str) -> str:
        return self._redactor()(text)

    def _redactor(self) -> Redactor:
        # Read each time, since a runtime may fetch a token as it goes.
        return Redactor(getattr(self.runtime, "secrets", ()))

    async def call(self, request: Request, budget: Budget, listener: Listener) -> Exchange:
        # The slot is kept through a back-off, so that a rate limit slows every caller.
        async with self._slots:
            budget = Budget() if self.by_hand else budget
            await budget._reserve()
            exchange = None
            try:
                listener({"type": "call.started"})
                exchange = await self._with_retries(request, listener)
                return exchange
            finally:
                budget._release(exchange.usage if exchange else None)

    async def _with_retries(self, request: Request, listener: Listener) -> Exchange:
        clock = asyncio.get_running_loop().time
        started = clock()
        retries: list[str] = []
        while True:
            try:
                reply = await self._attempt(request, listener)
            except CallError as error:
                message = _shortened(self.redact(error.message))
                wait = self._wait(error, len(retries))
                if wait is None:
                    tries = f" (tried {len(retries) + 1} times)" if retries else ""
                    if error.retryable and (error.retry_after or 0) > _LONGEST_WAIT:
                        tries += f" The service asks for a wait of {error.retry_after:,.0f} s."
                    raise CallError(
                        message + tries, self.redact(error.hint), code=error.code
                    ) from None
                retries.append(message)
                listener({"type": "call.retry", "message": message, "wait": wait})
                await asyncio.sleep(wait)
            else:
                reply = self._fit_to_record(reply)
                usage = self._usage(request, reply)
                return Exchange(reply, usage, round(clock() - started, 3), retries)

    def _fit_to_record(self, reply: Reply) -> Reply:
        """With no secret in it, and a figure that is not a sound number made unknown."""
        names = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")
        counts: dict[str, Any] = {name: _figure(getattr(reply, name), int) for name in names}
        model = self.redact(reply.model) if isinstance(reply.model, str) else None
        # A stream can split an emoji into its two surrogates, or end between them.
        text = reply.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        cost = _figure(reply.cost, float)
        return Reply(self.redact(text), reply.finish, model=model, cost=cost, **counts)

    def _wait(self, error: CallError, retried: int) -> float | None:
        if not error.retryable or retried >= self.policy.retries:
            return None
        if error.retry_after is None:
            return min(_LONGEST_BACKOFF, 2.0 ** min(retried, 10)) * random.uniform(0.5, 1)
        if error.retry_after > _LONGEST_WAIT:
            return None
        return max(0, error.retry_after) + random.uniform(0, 0.25)

    async def _attempt(self, request: Request, listener: Listener) -> Reply:
        clock, policy = asyncio.get_running_loop().time, self.policy
        deadline = clock() + policy.timeout
        timer = asyncio.timeout_at(deadline)
        running = True
        streamed = 0
        shown = self._redactor()

        def listen(event: Mapping[str, Any]) -> None:
            nonlocal deadline, streamed
            if not running or timer.expired():
                return
            if event["type"] == "call.progress":
                deadline = clock() + policy.timeout
                timer.reschedule(deadline)
            elif event["type"] == "call.text":
                if (streamed := streamed + len(event["text"])) > MAX_REPLY_CHARACTERS:
                    raise _too_long()
                # Set a little late, so that it need not be set again for every piece.
                due, slack = clock() + policy.stall_timeout, policy.stall_timeout / 100
                if not due <= (timer.when() or 0) <= due + slack:
                    timer.reschedule(min(deadline, due + slack))
                if text := shown.feed(event["text"]):
                    listener({**event, "text": text})
                return
            listener({**event, "message": _shortened(self.redact(event["message"]))})

        try:
            async with timer:
                reply = await self.runtime.complete(replace(request, listener=listen))
        except (CallError, AwaitingPerson):
            raise
        except ProtorunError as error:
            raise CallError(error.message, error.hint, code=error.code) from None
        except Exception as error:
            if timer.expired():
                raise self._timed_out(stalled=timer.when() != deadline) from None
            hint = "This is a fault in the runtime's plugin. Tell its author."
            raise CallError(describe_crash(error), hint) from None
        finally:
            running = False
        if not isinstance(reply, Reply) or not isinstance(reply.text, str):
            raise CallError("The runtime did not return a Reply.", "Return Reply(text=...).")
        if len(reply.text) > MAX_REPLY_CHARACTERS:
            raise _too_long()
        if reply.finish not in ("stop", "truncated", "refused"):
            hint = "A Reply's `finish` is stop, truncated or refused."
            raise CallError(f"The runtime returned the finish {reply.finish!r}.", hint)
        if shown.held:
            listener({"type": "call.text", "text": shown.held})
        return reply

    def _timed_out(self, *, stalled: bool) -> CallError:
        if stalled:
            message = f"The stream was silent for {self.policy.stall_timeout:g} s."
        else:
            message = f"There was no whole reply within {self.policy.timeout:g} s."
        setting = "stall_timeout" if stalled else "timeout"
        hint = f"If the model is only slow, raise `{setting}` in the runtime's configuration."
        return CallError(message, hint, retryable=True)

    def _usage(self, request: Request, reply: Reply) -> Usage:
        prices, cost = self.policy.prices, reply.cost
        models = (reply.model, request.model, "default")
        price = next((prices[model] for model in models if model and model in prices), None)
        if price and reply.input_tokens is not None and reply.output_tokens is not None:
            cached, written = reply.cached_tokens or 0, reply.cache_write_tokens or 0
            cost = (
                max(0, reply.input_tokens - cached - written) * price["input"]
                + written * price.get("cache_write", price["input"])
                + cached * price.get("cached", price["input"])
                + reply.output_tokens * price["output"]
            ) / 1_000_000
        return Usage(1, reply.input_tokens, reply.output_tokens, reply.cached_tokens, cost)


def _too_long() -> CallError:
    message = f"The reply is over {MAX_REPLY_CHARACTERS:,} characters long."
    return CallError(message, "The model may be looping. Set `max_tokens`, or use another model.")


def _figure(value: object, kind: type[Figure]) -> Figure | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return kind(value) if 0 <= value < math.inf else None


def _shortened(message: str) -> str:
    """Only after redaction, or the cut could leave half of a key."""
    return message if len(message) <= _LONGEST_MESSAGE else message[:_LONGEST_MESSAGE] + "…"

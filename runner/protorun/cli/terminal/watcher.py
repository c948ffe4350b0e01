"""Watching a run that another process advances. What is watched goes to stdout."""

import asyncio
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime
from functools import partial

from protorun import Debate, LiveState
from protorun.api.live_state import EventData, Observer
from protorun.cli.output import can_draw, emit, say, write_event
from protorun.cli.terminal.progress import PlainProgress
from protorun.cli.terminal.transcript import Transcript

_IDLE_SECONDS = 0.2


class Watcher:
    def __init__(self, debate: Debate, seat: str | None, as_events: bool) -> None:
        self.debate, self.seat, self.record = debate, seat, debate.record
        self.view = None
        self.observe: Observer
        if as_events:
            self.observe = partial(write_event, sys.stdout)
        elif seat:
            self.observe = Transcript(self.record, self._seats())
        elif can_draw(sys.stdout):
            from protorun.cli.terminal.live_view import LiveView

            age = datetime.now(UTC) - datetime.fromisoformat(self.record.started)
            self.observe = self.view = LiveView(self.record, sys.stdout, age.total_seconds())
            self.view.state.catching_up = True
        else:
            self.observe = plain = PlainProgress(self.record, emit)
            if opened := LiveState(self.record).current:
                plain.announce(opened.id, opened.round)

    def _seats(self) -> list[str]:
        return [one.id for one in self.record.seats if self.seat in (one.id, one.group)]

    def _concerns_seat(self, event: EventData) -> bool:
        seat = event.get("seat")
        if event["type"] == "reply.rejected":
            seat = next(c.seat for c in reversed(self.record.calls) if c.id == event["call"])
        return seat in self._seats()

    async def follow(self) -> None:
        """A person at a terminal stays through a gate; a script is told that the run waits."""
        while True:
            await self._until_it_stops()
            if self.record.status == "waiting" and sys.stdout.isatty():
                waits = ", ".join(pending.id for pending in self.record.pending)
                say(f"\nWaiting for {waits or 'its caller'}. Ctrl-C ends the watching.")
                await self._until_it_goes_on()
            elif self.record.status != "running":
                return

    async def _until_it_stops(self) -> None:
        showing: AbstractAsyncContextManager[None] = nullcontext()
        if self.view:
            showing = self.view.showing()
            # The calls in flight come first, all at once, and how old they are is not known.
            caught_up = partial(setattr, self.view.state, "catching_up", False)
            asyncio.get_running_loop().call_soon(caught_up)
        async with showing:
            await self._pass_on(wait=True)

    async def _until_it_goes_on(self) -> None:
        # A hand-carried reply can take the run straight on to its next wait.
        waits = list(self.record.pending)
        while self.record.status == "waiting" and self.record.pending in (waits, []):
            await asyncio.sleep(_IDLE_SECONDS)
            await self._pass_on(wait=False, recorded_only=True)

    async def _pass_on(self, *, wait: bool, recorded_only: bool = False) -> None:
        async for event in self.debate.follow(wait=wait):
            # Live events are given again to the next follower, from the start of their calls.
            if (not recorded_only or "seq" in event) and (
                not self.seat or self._concerns_seat(event)
            ):
                self.observe(event)

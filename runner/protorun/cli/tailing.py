"""`protorun tail`: watching a run that another process advances. What is watched goes to stdout."""

from __future__ import annotations

import asyncio
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from datetime import UTC, datetime
from functools import partial

from protorun.api.debate import Debate
from protorun.cli.app import App
from protorun.cli.output import can_draw, emit, say
from protorun.cli.run.advance import EXIT_CODES
from protorun.cli.run.event_log import write_event
from protorun.cli.terminal.progress import PlainProgress, open_pass
from protorun.cli.terminal.transcript import Transcript
from protorun.errors import UsageError, suggest
from protorun.journal.journal import Observer
from protorun.journal.record import Record
from protorun.journal.state import Event
from protorun.report.sections import usage_line

_IDLE_SECONDS = 0.2


def tail(app: App, debate: Debate, seat: str | None, *, as_events: bool) -> int:
    record = debate.record
    names = {*debate.protocol.seats, *debate.protocol.roles, *(one.id for one in record.seats)}
    if seat and seat not in names:
        seats = [one.id for one in record.seats]
        raise UsageError(f"Run {debate.id} has no seat `{seat}`.", suggest(seat, seats))
    say(f"Run {debate.id}: {record.protocol}")
    watcher = _Watcher(debate, seat, as_events)
    asyncio.run(watcher.follow())
    say(_last_words(app, record))
    return EXIT_CODES[record.status]


def _last_words(app: App, record: Record) -> str:
    if record.status == "completed":
        report = app.command_line("show", record.run)
        return f"Run {record.run} is finished. {usage_line(record.usage)}.\nRead it with: {report}"
    state = f"has failed: {record.error}" if record.error else f"is {record.status}."
    return f"Run {record.run} {state}\nCarry on with: {app.command_line('resume', record.run)}"


class _Watcher:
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
            self.view.board.catching_up = True
        else:
            self.observe = plain = PlainProgress(self.record, emit)
            if opened := open_pass(self.record):
                plain.announce(opened.id, opened.round)

    def _seats(self) -> list[str]:
        return [one.id for one in self.record.seats if self.seat in (one.id, one.group)]

    def _concerns_seat(self, event: Event) -> bool:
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
            caught_up = partial(setattr, self.view.board, "catching_up", False)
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

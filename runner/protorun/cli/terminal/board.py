"""What a run is doing at this moment, kept from its events. It draws nothing."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from protorun.cli.terminal.progress import open_pass, preparation
from protorun.journal.record import Record, RoundPass
from protorun.journal.state import Event
from protorun.text.streaming import readable


@dataclass
class Flight:
    """A call that is under way."""

    purpose: str
    # None where the call began before the watching did.
    started: float | None
    reply: str = ""
    preparing: str = ""
    fraction: float | None = None
    retries: int = 0
    retry_at: float = 0

    @property
    def text(self) -> str:
        return readable(self.reply)


@dataclass
class Lane:
    """One seat in the pass under way. A judge's calls have a lane with no seat."""

    seat: str | None
    flights: dict[str, Flight] = field(default_factory=dict)
    failed: bool = False


class Board:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.current: RoundPass | None = None
        self.lanes: dict[str | None, Lane] = {}
        self.catching_up = False
        self._turns: dict[str, str | None] = {}
        self.begin(open_pass(record))

    def begin(self, opened: RoundPass | None) -> None:
        self.current, self._turns = opened, {}
        self.lanes = {seat: Lane(seat) for seat in (opened.seats if opened else ())}

    def __call__(self, event: Event) -> None:
        kind = event["type"]
        if kind == "round.opened" and event["kind"] in ("ask", "judge"):
            passes = reversed(self.record.passes[event["round"]])
            self.begin(next(one for one in passes if one.id == event["id"]))
        elif kind in ("round.closed", "round.skipped") and self.current:
            self.begin(None)
        elif kind == "run.advanced":
            self.begin(self.current)
        elif kind.startswith("call."):
            self._on_call(event, self.lanes.setdefault(event["seat"], Lane(event["seat"])))
        elif kind in ("turn.failed", "request.opened") and event.get("seat") in self.lanes:
            lane = self.lanes[event["seat"]]
            turn = event["id"] if kind == "turn.failed" else event["call"]["turn"]
            lane.failed |= kind == "turn.failed"
            lane.flights = {k: f for k, f in lane.flights.items() if self._turns[k] != turn}

    def _on_call(self, event: Event, lane: Lane) -> None:
        kind, call = event["type"], event["id"]
        if kind == "call.started":
            started = None if self.catching_up else time.monotonic()
            lane.flights[call], self._turns[call] = Flight(event["purpose"], started), event["turn"]
        elif kind == "call.finished":
            lane.flights.pop(call, None)
        elif flight := lane.flights.get(call):
            if kind == "call.text":
                flight.preparing, flight.fraction = "", None
                flight.reply += event["text"]
            elif kind == "call.retry":
                flight.reply = ""
                flight.retries += 1
                flight.retry_at = time.monotonic() + event["wait"]
            elif kind == "call.progress":
                flight.preparing = preparation(event)
                flight.fraction = (event["done"] or 0) / event["total"] if event["total"] else None

"""What a run is doing at this moment, kept from its events. It draws nothing."""

import time
from dataclasses import dataclass, field

from protorun.journal.observers import EventData as EventData, Observer as Observer
from protorun.journal.record import Record, RoundPass
from protorun.text.escape import one_line
from protorun.text.streaming import readable

_WORKING = ("ask", "judge")


def preparation(event: EventData) -> str:
    done, total = event["done"] or 0, event["total"]
    size = f": {done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total else ""
    return one_line(event["message"]) + size


@dataclass
class Flight:
    """A call that is under way."""

    purpose: str
    # By `time.monotonic`, as `retry_at` is. None where the call began before the watching did.
    started: float | None
    reply: str = ""
    preparing: str = ""
    fraction: float | None = None
    retries: int = 0
    retry_at: float = 0

    @property
    def text(self) -> str:
        """The reply so far, with its JSON as an outline."""
        return readable(self.reply)


@dataclass
class Lane:
    """One seat in the pass under way. A judge's calls have a lane with no seat."""

    seat: str | None
    flights: dict[str, Flight] = field(default_factory=dict)
    failed: bool = False


class LiveState:
    """The pass in which models are working, and a lane for each seat. Call it with each event."""

    def __init__(self, record: Record, *, catching_up: bool = False) -> None:
        self.record = record
        self.current: RoundPass | None = None
        self.lanes: dict[str | None, Lane] = {}
        self.catching_up = catching_up
        self._turns: dict[str, str | None] = {}
        last = record.rounds[-1] if record.rounds else None
        self._begin(last if last and last.status == "open" and last.kind in _WORKING else None)
        for failure in record.failures:
            self.lanes.setdefault(failure.seat, Lane(failure.seat)).failed = True

    def _begin(self, opened: RoundPass | None) -> None:
        self.current, self._turns = opened, {}
        self.lanes = {seat: Lane(seat) for seat in (opened.seats if opened else ())}

    def __call__(self, event: EventData) -> None:
        kind = event["type"]
        if kind == "round.opened" and event["kind"] in _WORKING:
            passes = reversed(self.record.passes[event["round"]])
            self._begin(next(one for one in passes if one.id == event["id"]))
        elif kind in ("round.closed", "round.skipped") and self.current:
            self._begin(None)
        elif kind == "run.advanced":
            self._begin(self.current)
        elif kind.startswith("call."):
            self._on_call(event, self.lanes.setdefault(event["seat"], Lane(event["seat"])))
        elif kind in ("turn.failed", "request.opened") and event.get("seat") in self.lanes:
            lane = self.lanes[event["seat"]]
            turn = event["id"] if kind == "turn.failed" else event["call"]["turn"]
            lane.failed |= kind == "turn.failed"
            lane.flights = {k: f for k, f in lane.flights.items() if self._turns[k] != turn}

    def _on_call(self, event: EventData, lane: Lane) -> None:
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

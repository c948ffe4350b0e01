"""A round's speeches as they are written, from outside the process that asks for them."""

import asyncio
from collections.abc import Mapping
from typing import Any

from protorun import Turn, json_so_far
from protorun_plugins.commands.round_table import readings
from protorun_plugins.commands.round_table.output import emit
from protorun_plugins.commands.round_table.session import Session

# Several speakers' words, printed as they come, would be shuffled past reading.
_SECONDS_PER_TURN = 0.7


def speech_so_far(reply: str) -> str:
    """The prose in the start of a reply, without the JSON around it."""
    if isinstance(found := json_so_far(reply), dict):
        return str(found.get("speech", ""))
    return "" if reply.lstrip().startswith(("{", "`")) else reply


class _Screen:
    def __init__(self, session: Session, only: str | None) -> None:
        self.session, self.only = session, only
        self.replies: dict[str, str] = {}
        self.printed: dict[str, str] = {}
        self.speaking: str | None = None

    def _write(self, seat: str, text: str) -> None:
        if text and self.only in (None, seat):
            if seat != self.speaking:
                self.end_line()
                emit(f"[{seat}] ", end="")
            # Indented, so that no speaker can start a line in another's name.
            emit(text.replace("\n", "\n  "), end="")
            self.speaking = seat

    def end_line(self) -> None:
        if self.speaking:
            emit("")
        self.speaking = None

    def _catch_up(self, seat: str, text: str) -> None:
        before = self.printed.get(seat, "")
        if not text.startswith(before):
            self.end_line()
        self._write(seat, text.removeprefix(before))
        self.printed[seat] = text

    def flush(self) -> None:
        for seat, reply in self.replies.items():
            self._catch_up(seat, speech_so_far(reply))

    def _line(self, seat: str, text: str) -> None:
        self.replies.pop(seat, None)
        self.printed.pop(seat, None)
        if self.only in (None, seat):
            self.end_line()
            self._write(seat, text)
            self.end_line()

    def finished(self, turn: Turn) -> None:
        said, words = readings.speech(self.session, turn), self.session.labels
        self._catch_up(turn.seat, said["text"])
        self._line(
            turn.seat, f"{said['action']} · {words['in_short']}{words['colon']}{said['summary']}"
        )

    def absent(self, seat: str, reason: str) -> None:
        self._line(seat, f"{self.session.labels['absent']}{self.session.labels['colon']}{reason}")

    def take(self, event: Mapping[str, Any]) -> None:
        match event["type"]:
            case "call.started":
                self.replies[event["seat"]] = ""
            case "call.text":
                self.replies[event["seat"]] = self.replies.get(event["seat"], "") + event["text"]
            case "call.retry":
                self._line(event["seat"], f"{event['message']} Trying again.")
            case "turn.failed":
                self.absent(event["seat"], event["reason"])
            case "turn.accepted":
                self.finished(next(t for t in self.session.record.turns if t.id == event["id"]))


async def show_round(session: Session, only: str | None, *, follow: bool) -> None:
    screen, latest = _Screen(session, only), session.rounds[-1]
    emit(f"== {session.labels['round'].format(latest.iteration)} ==")
    for turn in latest.turns:
        screen.finished(turn)
    if session.state != "speaking":
        for failed in readings.outcome(session, latest)["failed"]:
            screen.absent(failed["role_id"], failed["error"])
        return

    async def keep_flushing() -> None:
        while True:
            await asyncio.sleep(_SECONDS_PER_TURN / (7 if only else 1))
            screen.flush()

    flushing = asyncio.create_task(keep_flushing())
    try:
        async for event in session.debate.follow(wait=follow):
            screen.take(event)
    finally:
        flushing.cancel()
    screen.flush()
    screen.end_line()

"""All that a seat says, printed as it is said."""

import shutil
import sys
from collections.abc import Collection
from dataclasses import dataclass

from protorun import Record
from protorun.api.live_state import EventData
from protorun.cli.output import can_draw
from protorun.cli.terminal.layout import wrap
from protorun.cli.terminal.progress import remarks
from protorun.text.escape import one_line
from protorun.text.streaming import readable

_OWN_WORDS = ("turn", "repair")
_CLEAR_ROW = "\r\x1b[K"


@dataclass
class _Said:
    heading: str
    unprinted: str = ""
    over: bool = False
    reply: str = ""
    shown: str = ""

    def catch_up(self) -> None:
        text = readable(self.reply, is_whole=self.over)
        if not self.shown.startswith(text):
            # What is printed cannot be taken back, so a text that has changed is printed again.
            if text.startswith(self.shown):
                self.unprinted += text[len(self.shown) :]
            else:
                self.unprinted += "\n" + text
            self.shown = text


class Transcript:
    """Prints whole replies as they stream. One that overlaps another waits for its turn."""

    def __init__(self, record: Record, seats: Collection[str]) -> None:
        self.record = record
        self._row = ""
        self._queue: list[_Said] = []
        self._calls: dict[str, tuple[str, _Said]] = {}
        own = (c for c in record.calls if c.seat in seats and c.purpose in _OWN_WORDS)
        for call in {call.seat: call for call in own}.values():
            self({"type": "call.finished", **call.to_dict()})

    def __call__(self, event: EventData) -> None:
        kind = event["type"]
        if kind.startswith("call.") and event["purpose"] in _OWN_WORDS:
            said = self._said(event)
            if kind == "call.text":
                said.reply += event["text"]
            elif kind in ("call.finished", "call.retry"):
                said.reply, said.over = said.reply or event.get("text", ""), True
                del self._calls[event["id"]]
        elif kind == "turn.failed":
            for turn, said in self._calls.values():
                said.over |= turn == event["id"]
        if told := [remark.text for remark in remarks(event)]:
            self._queue.append(_Said("", "\n".join(told), over=True))
        self._print()

    def _said(self, event: EventData) -> _Said:
        known = self._calls.get(event["id"])
        if known is None or known[1].over:
            name = next(seat.name for seat in self.record.seats if seat.id == event["seat"])
            repair = ", repair" if event["purpose"] == "repair" else ""
            self._queue.append(_Said(f"== {one_line(name)} ({event['turn']}{repair}) ==\n"))
            self._calls[event["id"]] = (event["turn"], self._queue[-1])
        return self._calls[event["id"]][1]

    def _print(self) -> None:
        while self._queue:
            said = self._queue[0]
            said.catch_up()
            # Indented, so that no reply can pass for a heading.
            text = said.unprinted.replace("\n", "\n  ")
            self._write(f"{said.heading}  {text}" if said.heading else text)
            said.heading = said.unprinted = ""
            if not said.over:
                break
            self._write("\n\n")
            self._queue.pop(0)
        sys.stdout.flush()

    def _write(self, text: str) -> None:
        """A terminal's last row is written again as it grows, so that it breaks between words."""
        if not can_draw(sys.stdout):
            sys.stdout.write(text)
        elif text:
            width, lines = shutil.get_terminal_size().columns - 2, (self._row + text).split("\n")
            rows = [row for line in lines for row in wrap(line, width)]
            sys.stdout.write(_CLEAR_ROW + "\n".join(rows))
            self._row = rows[-1] + " " * (lines[-1].endswith(" ") and not rows[-1].endswith(" "))

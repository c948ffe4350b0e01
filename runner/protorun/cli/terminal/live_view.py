"""The live view: what is over scrolls up and stays, and what is under way moves beneath it.

Only a terminal imports this module, and with it rich.
"""

import asyncio
import select
import sys
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import TextIO

from rich.console import Console
from rich.live import Live
from rich.text import Text

from protorun import Record
from protorun.api.live_state import EventData, LiveState
from protorun.cli.terminal.drawing import Drawing
from protorun.cli.terminal.echo import keys_ignored
from protorun.cli.terminal.progress import remarks

_FRAME_SECONDS = 0.1
# The heading of the round, the blank line above it, and the cursor's own line.
_ROWS_LEFT_FREE = 3


def _block(lines: Iterable[Text]) -> Text:
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


class LiveView:
    def __init__(self, record: Record, stream: TextIO, elapsed: float = 0) -> None:
        self.record = record
        self.state = LiveState(record)
        self._stream = stream
        self._console = Console(file=stream, force_terminal=True, markup=False, highlight=False)
        self._settled: list[Text] = []
        self._headed: str | None = None
        self._elapsed = elapsed

    def _drawing(self) -> Drawing:
        # A terminal that takes a sign for wider than it is must not wrap the line.
        return Drawing(self.record, self._console.width - 2)

    def __call__(self, event: EventData) -> None:
        before = self.state.current
        if event["type"] != "call.text":
            self._head()
            drawing = self._drawing()
            ended = event["type"] == "run.stopped" and event["status"] != "waiting"
            if before and (ended or event["type"] == "round.closed"):
                self._settled += drawing.outcome(before)
            for remark in remarks(event):
                self._settled += drawing.remark(remark)
        self.state(event)

    def _head(self) -> None:
        if (opened := self.state.current) and opened.id != self._headed:
            self._headed = opened.id
            self._settled += self._drawing().heading(opened.id, opened.round)

    def _print_settled(self) -> None:
        self._head()
        if self._settled:
            self._console.print(_block(self._settled), no_wrap=True, overflow="ellipsis")
            self._settled.clear()

    def _terminal_has_room(self) -> bool:
        """Ctrl-S or a stalled connection must hold up only the picture, and not the calls."""
        return sys.platform == "win32" or bool(select.select([], [self._stream], [], 0)[1])

    def _draw_frame(self, live: Live, elapsed: float) -> None:
        self._head()
        lines = self._drawing().moment(self.state, self._console.height - _ROWS_LEFT_FREE, elapsed)
        # One write for the whole frame, so that it does not flicker.
        with self._console:
            live.update(_block(lines), refresh=not self._settled)
            self._print_settled()

    @asynccontextmanager
    async def showing(self) -> AsyncIterator[None]:
        """Draw on the event loop, between events, so that no thread sees half a change."""
        began = time.monotonic() - self._elapsed
        live = Live(
            console=self._console,
            auto_refresh=False,
            transient=True,
            vertical_overflow="crop",
            redirect_stdout=False,
        )

        async def draw() -> None:
            with suppress(OSError):
                while True:
                    if self._terminal_has_room():
                        self._draw_frame(live, time.monotonic() - began)
                    await asyncio.sleep(_FRAME_SECONDS)

        with keys_ignored():
            live.start()
            drawing = asyncio.create_task(draw())
            try:
                yield
            finally:
                drawing.cancel()
                self._elapsed = time.monotonic() - began
                # After a hang-up there is no terminal left to tidy.
                with suppress(OSError):
                    live.update(Text())
                    live.stop()
                    self._print_settled()

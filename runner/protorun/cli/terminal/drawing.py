"""The lines of the live view. Others' text only ever enters as rich Text, which reads no markup."""

import math
import time
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from protorun import Call, Record, RoundPass, Usage
from protorun.api.live_state import Flight, Lane, LiveState
from protorun.cli.terminal.layout import clip, pad, wrap
from protorun.cli.terminal.progress import Remark, title_of
from protorun.ids import PassId
from protorun.text.escape import one_line
from protorun.text.outline import outline

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_SEAT_COLOURS = ("cyan", "magenta", "green", "blue", "bright_magenta", "bright_cyan")
_TONES = {
    "note": (" ", "dim"),
    "mending": ("↻", "yellow"),
    "warning": ("!", "yellow"),
    "failure": ("✗", "red"),
}
_DOING = {"turn": "writing", "repair": "repairing", "validator": "checking", "judge": "judging"}
_LONGEST_NAME = 24
_MOST_TEXT_ROWS = 8
_MOST_SEATS_QUOTED = 8
_BAR = 30


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )


def _count(number: int) -> str:
    if number < 1000:
        return str(number)
    return f"{number / 1e3:.1f}k" if number < 999_950 else f"{number / 1e6:.1f}M"


def _cost(cost: float) -> str:
    return f"cost {cost:,.2f}" if cost >= 1 else f"cost {round(cost, 4):g}"


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def _spinner() -> str:
    return _SPINNER[int(time.monotonic() * 10) % len(_SPINNER)]


def _gist(output: Any) -> str:
    """The first of the output's texts that is more than a label."""
    waiting = [output]
    while waiting:
        value = waiting.pop(0)
        if isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str) and cell_len(value) > 30:
            return one_line(value[:1000])
    return one_line(" · ".join(map(str.strip, outline(output)[:1000].split("\n"))))


def _findings(verdict: dict[str, Any]) -> Iterator[str]:
    """The plain facts of a verdict, without the flags that are off."""
    for key, value in verdict.items():
        if isinstance(value, bool) and key != "winner":
            yield from [key] * value
        elif isinstance(value, str | int | float):
            shown = round(value, 3) if isinstance(value, float) else value
            yield f"{key}: {outline(shown)}"


class Drawing:
    """Lines for one width of terminal."""

    def __init__(self, record: Record, width: int) -> None:
        self.record, self.width = record, width
        self.seats = {seat.id: (index, seat) for index, seat in enumerate(record.seats)}

    def heading(self, pass_id: str, round_id: str) -> list[Text]:
        title = title_of(self.record, round_id)
        named = (f"  {pass_id}", "dim") if title else ""
        return [Text(), Text.assemble((title or pass_id, "bold"), named)]

    def remark(self, remark: Remark) -> Iterator[Text]:
        sign, style = _TONES[remark.tone]
        for row in wrap(remark.text, self.width - 4):
            yield Text(f"  {sign} {row}", style)
            sign = " "

    def outcome(self, done: RoundPass) -> Iterator[Text]:
        """What stays on the screen of a pass that is over, or that the run stopped in."""
        names = self._name_width(done)
        for seat in done.seats:
            if any(turn.seat == seat for turn in done.turns):
                yield self._answered(done, seat, names)
                if len(done.seats) <= _MOST_SEATS_QUOTED:
                    yield from self._excerpt(done, seat, 2)
            elif done.status == "closed":
                yield self._seat_line(("✗", "red"), seat, names, ("absent", "red"))
        if done.verdict:
            told = one_line(" · ".join(_findings(done.verdict.result)))
            for index, row in enumerate(wrap(told or done.verdict.judge, self.width - 4)[:3]):
                yield Text.assemble("  ", (" " if index else "✓", "green"), " ", row)
        if done.entries:
            kinds: dict[str, list[str]] = {}
            for entry in done.entries:
                kinds.setdefault(entry.kind, []).append(entry.id)
            spans = (
                f"{kind} {ids[0]}" + (f"–{ids[-1]}" if ids[1:] else "")
                for kind, ids in kinds.items()
            )
            yield from self.remark(Remark("note", f"Ledger: {', '.join(spans)}"))

    def moment(self, state: LiveState, height: int, elapsed: float) -> list[Text]:
        """The part that moves: the seats, the rounds and the totals, within `height` rows."""
        footer = [Text(), self._trail(state.current), self._totals(state, elapsed)]
        if (opened := state.current) is None:
            return footer
        lanes, room = list(state.lanes.values()), max(1, height - len(footer))
        if len(lanes) > room:
            lanes = sorted(lanes, key=lambda lane: not lane.flights)[: room - 1]
            footer.insert(0, Text(f"    and {len(state.lanes) - len(lanes)} more", "dim"))
        # An equal share for each, so that nothing jumps as seats start and finish.
        rows = min(_MOST_TEXT_ROWS, room // max(1, len(state.lanes)) - 1)
        names = self._name_width(opened)
        lines = [line for lane in lanes for line in self._lane(opened, lane, names, max(0, rows))]
        return [*lines, *footer]

    def _name(self, seat: str | None) -> str:
        return one_line(self.seats[seat][1].name) if seat in self.seats else "judge"

    def _colour(self, seat: str | None) -> str:
        return _SEAT_COLOURS[self.seats[seat][0] % len(_SEAT_COLOURS) if seat in self.seats else 0]

    def _name_width(self, opened: RoundPass) -> int:
        widest = max((cell_len(self._name(seat)) for seat in opened.seats), default=len("judge"))
        return min(widest, _LONGEST_NAME)

    def _seat_line(
        self, sign: tuple[str, str], seat: str | None, names: int, state: tuple[str, str]
    ) -> Text:
        name = (pad(self._name(seat), names), f"bold {self._colour(seat)}")
        line = Text.assemble("  ", sign, " ", name, "  ", state)
        if seat in self.seats and (player := self.seats[seat][1]).runtime:
            model = one_line(":".join(filter(None, (player.runtime, player.model))))
            if (room := self.width - cell_len(line.plain) - 2) >= 8:
                model = model if cell_len(model) <= room else one_line(player.model or model)
                model = clip(model, room)
                line.append(" " * (room + 2 - cell_len(model)) + model, "dim")
        return line

    def _quoted(self, seat: str | None, rows: list[str], style: str = "") -> Iterator[Text]:
        return (Text.assemble(("  │ ", self._colour(seat)), (row, style)) for row in rows)

    def _answered(self, opened: RoundPass, seat: str, names: int) -> Text:
        turns = [turn for turn in opened.turns if turn.seat == seat]
        usage = Usage()
        for turn in turns:
            usage.add(turn.usage)
        facts = [f"{len(turns)} replies"] if turns[1:] else []
        if seconds := self._seconds(opened, {turn.id for turn in turns}):
            facts.append(f"{seconds:.1f} s")
        if usage.output_tokens:
            facts.append(f"{_count(usage.output_tokens)} tokens")
        if usage.cost:
            facts.append(_cost(usage.cost))
        if repairs := sum(turn.repairs for turn in turns):
            facts.append(_plural(repairs, "repair"))
        return self._seat_line(("✓", "green"), seat, names, (" · ".join(facts) or "done", ""))

    def _seconds(self, opened: RoundPass, turns: set[str]) -> float:
        """The longest that one of the turns took, its repairs and checks included."""
        taken = dict.fromkeys(turns, 0.0)

        def is_inside(call: Call) -> bool:
            return PassId.of_turn(call.id) == opened.key

        # A follower's record can be ahead of the pass that is being drawn.
        recent = dropwhile(lambda call: not is_inside(call), reversed(self.record.calls))
        for call in takewhile(is_inside, recent):
            if call.turn in taken:
                taken[call.turn] += call.seconds or 0
        return max(taken.values())

    def _excerpt(self, opened: RoundPass, seat: str, most: int) -> Iterator[Text]:
        turn = next(turn for turn in reversed(opened.turns) if turn.seat == seat)
        rows = wrap(_gist(turn.output), self.width - 5)
        if rows[most:] and most:
            rows[most - 1] += "…"
        return self._quoted(seat, rows[:most], "dim")

    def _lane(self, opened: RoundPass, lane: Lane, names: int, rows: int) -> Iterator[Text]:
        seat = lane.seat
        if lane.flights:
            flight = next(iter(lane.flights.values()))
            state, style = self._state(flight)
            if len(lane.flights) > 1:
                state += f" · {len(lane.flights)} calls"
            yield self._seat_line((_spinner(), self._colour(seat)), seat, names, (state, style))
            yield from self._quoted(seat, self._streamed(flight, rows))
        elif lane.failed:
            yield self._seat_line(("✗", "red"), seat, names, ("failed", "red"))
        elif seat and any(turn.seat == seat for turn in opened.turns):
            yield self._answered(opened, seat, names)
            yield from self._excerpt(opened, seat, min(rows, 2))
        elif seat:
            by_hand = any(pending.seat == seat for pending in self.record.pending)
            state = "needs a reply from you" if by_hand else "waiting"
            yield self._seat_line(("·", "dim"), seat, names, (state, "dim"))

    def _state(self, flight: Flight) -> tuple[str, str]:
        now = time.monotonic()
        if flight.retry_at > now:
            return f"retry {flight.retries} in {math.ceil(flight.retry_at - now)} s", "yellow"
        doing = _DOING.get(flight.purpose, "writing")
        if flight.preparing:
            doing = "preparing"
        elif doing == "writing" and not flight.text:
            doing = "thinking"
        took = "" if flight.started is None else f" {now - flight.started:.0f} s"
        again = f" · try {flight.retries + 1}" if flight.retries else ""
        return doing + took + again, "yellow" if flight.purpose == "repair" else ""

    def _streamed(self, flight: Flight, rows: int) -> list[str]:
        lines = flight.text.splitlines()
        if flight.preparing:
            lines = [flight.preparing]
            if flight.fraction is not None:
                filled = round(_BAR * min(1, flight.fraction))
                lines.append(f"{'━' * filled}{'╌' * (_BAR - filled)} {flight.fraction:.0%}")
        said = [line for line in lines if line.strip()][-rows:]
        return [row for line in said for row in wrap(line, self.width - 4)][-rows:] if rows else []

    def _trail(self, opened: RoundPass | None) -> Text:
        """The rounds in order, with the one under way marked, cut to the width around it."""
        record = self.record
        here = opened or (record.rounds[-1] if record.rounds else None)
        steps: list[Text] = []
        at = None
        for step in record.plan:
            passes = record.passes[step["id"]]
            if here and here.round == step["id"]:
                at = len(steps)
                if step["kind"] not in ("cast", "repeat"):
                    steps.append(Text(f"[{here.id}]", "bold"))
            elif step["kind"] in ("cast", "repeat"):
                continue
            elif at is not None or here is None:
                steps.append(Text(step["id"], "dim"))
            elif passes and passes[-1].status == "closed":
                steps.append(Text(step["id"], "green"))
        first, last, at = 0, len(steps), at or 0
        while True:
            cut = [Text("…", "dim")]
            shown = [*cut[:first], *steps[first:last], *cut[: len(steps) - last]]
            line = Text(" › ", "dim").join(shown)
            line.style = ""
            if len(line) <= self.width or last - first <= 1:
                return line
            first, last = (first + 1, last) if at - first >= last - 1 - at else (first, last - 1)

    def _totals(self, state: LiveState, elapsed: float) -> Text:
        usage, opened = self.record.usage, state.current
        facts = [_clock(elapsed)]
        if opened and len(opened.seats) > 1:
            busy = {lane.seat for lane in state.lanes.values() if lane.flights}
            answered = {turn.seat for turn in opened.turns} - busy
            facts.append(f"{len(answered)}/{len(opened.seats)} answered")
        facts.append(_plural(usage.calls, "call"))
        if usage.calls and usage.input_tokens is not None and usage.output_tokens is not None:
            facts.append(
                f"tokens {_count(usage.input_tokens)} in, {_count(usage.output_tokens)} out"
            )
        if usage.calls:
            facts.append("cost unknown" if usage.cost is None else _cost(usage.cost))
        return Text(" · ".join(facts), "dim")

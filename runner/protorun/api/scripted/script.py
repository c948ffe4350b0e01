"""A script: what is said at which call or gate, and which of its lines were never reached."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from protorun.errors import UsageError, suggest
from protorun.ids import PassId
from protorun.journal.record import Record
from protorun.text.paths import Path, dotted


class ScriptError(UsageError):
    """A fault in the script itself, at `path`, such as ("replies", "opening", "answer")."""

    def __init__(self, path: Path, message: str, hint: str = "", *, key: bool = False) -> None:
        super().__init__(f"{dotted(path)}: {message}", hint)
        self.path, self.bare_message, self.key = path, message, key


def names_of_call(call_id: str, seat_id: str | None, record: Record) -> list[str]:
    """Every name that selects the call, the most specific first."""
    turn, _, rest = call_id.partition("/")
    within = PassId.of_turn(turn)
    places = list(dict.fromkeys([within.id, within.round]))
    group = next((seat.group for seat in record.seats if seat.id == seat_id), None)
    speakers = [name for name in (seat_id, group) if name]
    # What follows the seat in a turn's id is its number under `for_each` or `both_orders`.
    spoken = [turn[len(within.id) + 1 :], *speakers] if seat_id else []
    names = [f"{place}.{who}" for who in spoken for place in places]
    if "/" in rest:
        # A validator's or judge's question is TURN/PLUGIN-DIGEST/ATTEMPT.
        plugin = rest.rpartition("/")[0].rpartition("-")[0]
        names = [*(f"{name}/{plugin}" for name in (*names, *places)), plugin]
    else:
        names = [call_id, *names, *places[:-1], *speakers, places[-1]]
    return list(dict.fromkeys(names))


@dataclass
class Lines:
    """One part of a script, `replies` or `gates`. A list is a sequence whose last line repeats."""

    part: str
    lines: Mapping[str, Any]
    reached: set[Path] = field(default_factory=set)
    # Every name that would have selected something, for suggestions.
    names: set[str] = field(default_factory=set)
    _taken: Counter[tuple[str, str | None]] = field(default_factory=Counter)

    def take(self, names: Iterable[str], speaker: str | None = None) -> tuple[Path, Any] | None:
        """The next line under the first of the names that has any, and where it is written."""
        names = list(names)
        self.names.update(names)
        name = next((name for name in names if name in self.lines), None)
        if name is None:
            return None
        path: Path = (self.part, name)
        line = self.lines[name]
        if isinstance(line, list) and line:
            index = min(self._taken[name, speaker], len(line) - 1)
            self._taken[name, speaker] += 1
            self.reached.add(path)
            path, line = (*path, index), line[index]
        self.reached.add(path)
        return path, line

    def unreached(self) -> Iterator[ScriptError]:
        thing = "gate" if self.part == "gates" else "call"
        for name, line in self.lines.items():
            path = (self.part, name)
            if path not in self.reached:
                hint = suggest(name, self.names)
                if name in self.names:
                    hint = f"A more specific name answers each {thing} that it selects. Remove it."
                yield ScriptError(path, f"No {thing} used `{name}`.", hint, key=True)
            elif isinstance(line, list):
                spare = [n for n in range(len(line)) if (*path, n) not in self.reached]
                if spare:
                    message = f"Only {spare[0]} of the {len(line)} lines of `{name}` were used."
                    hint = "A list is a sequence, which each seat goes through on its own."
                    yield ScriptError((*path, spare[0]), message, hint)

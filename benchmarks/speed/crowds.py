"""Whether ten times the ledger entries, or ten times the rounds, cost about ten times as much."""

import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from replies import BRIEF, Table
from stand_in import ROLES, TOPIC, play
from tables import print_table

from protorun import Record, Runner

_PROTOCOL = str(Path(__file__).with_name("protocols") / "objections.yaml")
_WORDS = sorted(set(BRIEF.read_text(encoding="utf-8").lower().split()))


def objections(count: int, *, alike: bool) -> Record:
    dice = random.Random(0)

    def answer(schema: dict, seat: str) -> dict:
        if "fates" in schema["properties"]:
            return {"fates": [{"id": f"O{n}", "status": "open"} for n in range(1, count + 1)]}
        words = (_WORDS[:12] if alike else dice.sample(_WORDS, 12) for _ in range(count // 2))
        return {"objections": [f"{' '.join(own)} {seat}{n}" for n, own in enumerate(words)]}

    return play(_PROTOCOL, {}, answer)[0]


def round_table(rounds: int) -> Record:
    inputs = {"brief": TOPIC, "roles": ROLES[:3], "min_rounds": rounds, "max_rounds": rounds}
    return play("round-table", inputs, Table(225, 25))[0]


def _measure(work: Callable[[], Record]) -> tuple[float, float]:
    started = time.process_time()
    page = Runner(store=":memory:").export(work(), "html")
    return time.process_time() - started, len(page.encode()) / 1e6


def main() -> None:
    works = {
        "Ledger entries, all different": (partial(objections, alike=False), 200),
        "Ledger entries, all alike": (partial(objections, alike=True), 200),
        "Rounds of a table of three": (round_table, 10),
    }
    rows = []
    for title, (work, size) in works.items():
        _measure(partial(work, 2))  # Imports are paid once.
        cells = []
        for count in (size, 10 * size):
            seconds, pages = zip(*(_measure(partial(work, count)) for _ in range(3)), strict=True)
            cells.append(f"{count:,}: {median(seconds):.2f} s, {pages[0]:.1f} MB")
        rows.append((title, *cells))
    print_table(("Work", "Processor time, and the page", "Ten times as much"), rows)


if __name__ == "__main__":
    main()

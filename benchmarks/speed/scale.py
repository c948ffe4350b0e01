"""Whether costs stay flat as a run grows, and as runs pile up."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from rig import Rig

HEADINGS = ("Work", "200 calls", "1,000 calls", "2,000 calls")
_SIZES = (200, 1000, 2000)
_WAITING = 3
_RELEASED = Path(__file__).parents[2] / "tests/fixtures/runs/format-1/dual-llm-finished"


def _measure(rig: Rig, protocol: str, calls: int) -> dict[str, float]:
    home, waits = rig.new_home(), protocol == "judged-loop"
    command = rig.run(protocol, count=calls)
    run = rig.time(command, calls=calls, home=home, code=_WAITING if waits else 0)
    (journal,) = home.glob("runs/*/journal.jsonl")
    figures = {"call": run.per_call(-200), "memory": run.megabytes}
    figures["journal"] = journal.stat().st_size / calls / 1000
    if waits:
        # The run waits at its last round, so this reads and walks all of it and calls nobody.
        again = rig.time(rig.protorun("resume", "last"), home=home, code=_WAITING)
        figures["resume"] = again.seconds
    return figures


def growth(rig: Rig, repeats: int) -> Iterator[tuple[str, ...]]:
    for protocol, title in (("loop", "Loop"), ("judged-loop", "With a ledger and a judge")):
        taken = [[_measure(rig, protocol, size) for size in _SIZES] for _ in range(repeats)]
        medians = {
            name: [median(one[name] for one in column) for column in zip(*taken, strict=True)]
            for name in taken[0][0]
        }
        for name, label, form in (
            ("call", "each of the last 200 calls", "{:.1f} ms"),
            ("memory", "peak memory", "{:.1f} MB"),
            ("journal", "journal for each call", "{:.1f} kB"),
            ("resume", "`resume`", "{:.2f} s"),
        ):
            if name in medians:
                yield f"{title}: {label}", *map(form.format, medians[name])


def _multiply(home: Path, runs: int) -> None:
    (original,) = (home / "runs").iterdir()
    summary = json.loads((original / "summary.json").read_bytes())
    for number in range(1, runs):
        copy = original.with_name(f"copy-{number}")
        copy.mkdir()
        os.link(original / "journal.jsonl", copy / "journal.jsonl")
        (copy / "summary.json").write_text(json.dumps({**summary, "run": copy.name}))


def listing(rig: Rig, repeats: int, runs: int = 10_000) -> float:
    """Seconds for `protorun runs` over copies of one finished run."""
    home = rig.new_home()
    rig.time(rig.run("waves"), calls=9, home=home)
    _multiply(home, runs)
    return median(rig.time(rig.protorun("runs"), home=home).seconds for _ in range(repeats))


def searching(rig: Rig, repeats: int, runs: int = 1000) -> Iterator[tuple[str, float]]:
    """Seconds to look through copies of a dual-llm run for a word that none has."""
    new, released = rig.new_home(), rig.new_home()
    rig.time(rig.run("dual-llm", "--yes", "--runtime", "b=bench:b"), calls=11, home=new)
    shutil.copytree(_RELEASED, released / "runs" / _RELEASED.name)
    for name, home in (("with outputs", new), ("without", released)):
        _multiply(home, runs)
        command = rig.protorun("runs", "--search", "漏气")
        yield name, median(rig.time(command, home=home).seconds for _ in range(repeats))

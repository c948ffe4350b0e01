"""protorun beside the floor and LangGraph, which replay the very requests that it sent."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from statistics import median, quantiles

from rig import HERE, Rig, Sample

Samples = dict[str, list[Sample]]
_NAMES = {"floor": "floor", "langgraph": "LangGraph"}
HEADINGS = ("Work", "Floor", "LangGraph", "protorun", "Ratio", "Middle half", "Target", "Met")


@dataclass(frozen=True)
class Work:
    command: list[object]
    # How many calls are made at once, wave by wave.
    waves: tuple[int, ...] = ()
    latency: float = 0


def _sample(rig: Rig, work: Work, repeats: int, peer_repeats: int) -> Samples:
    calls, arguments = sum(work.waves), []
    bodies = iter(rig.time(work.command, calls=calls).bodies)
    if calls:
        recorded = rig.new_home() / "waves.json"
        recorded.write_text(json.dumps([list(islice(bodies, size)) for size in work.waves]))
        arguments = [rig.server.url, recorded]
    commands = {
        "floor": [rig.program("floor"), HERE / "floor.py", *arguments],
        "protorun": work.command,
        "langgraph": [rig.program("langgraph"), HERE / "peer.py", *arguments],
    }
    samples: Samples = {name: [] for name in commands}
    # In turn, so that a slow spell of the machine falls on all three.
    for repeat in range(repeats):
        for name, command in commands.items():
            if name != "langgraph" or repeat < peer_repeats:
                samples[name].append(rig.time(command, calls=calls, latency=work.latency))
    return samples


def _row(
    title: str,
    samples: Samples,
    *,
    figure: Callable[[Sample], float] = attrgetter("seconds"),
    form: str = "{:.2f} s",
    against: str = "floor",
    times: float | None = None,
    most: float | None = None,
) -> tuple[str, ...]:
    figures = {name: [*map(figure, taken)] for name, taken in samples.items()}
    floor, own = median(figures["floor"]), median(figures["protorun"])
    peer = form.format(median(figures["langgraph"])) if figures["langgraph"] else ""
    # Each sample against the one taken next to it, since the machine's speed wanders.
    ratios = [
        ours / theirs for theirs, ours in zip(figures[against], figures["protorun"], strict=False)
    ]
    if len(ratios) < 2:
        return (title, *[""] * (len(HEADINGS) - 1))
    low, ratio, high = quantiles(ratios, method="inclusive")
    target = f"{times:.3g} × {_NAMES[against]}" if times else form.format(most) if most else ""
    met = ratio <= times if times else own <= most if most else None
    verdict = {True: "yes", False: "no", None: ""}[met]
    relative = f"{ratio:.2f}", f"{low:.2f} to {high:.2f}"
    return title, form.format(floor), peer, form.format(own), *relative, target, verdict


def compare(rig: Rig, repeats: int, peer_repeats: int) -> Iterator[tuple[str, ...]]:
    def sample(work: Work, repeats: int = repeats) -> Samples:
        return _sample(rig, work, repeats, peer_repeats)

    megabytes = {"figure": attrgetter("megabytes"), "form": "{:.0f} MB"}
    # Waiting steadies a figure, so these need fewer samples.
    few = min(repeats, 5)
    yield _row("`--help`, against imports alone", sample(Work(rig.protorun("--help"))))
    nine = (rig.run("waves"), (2, 2, 2, 2, 1))
    quick = sample(Work(*nine))
    yield _row("9 calls in 5 waves, no latency", quick, times=3)
    yield _row("The same, against LangGraph", quick, against="langgraph", times=1 / 3)
    yield _row("The same at 500 ms a call", sample(Work(*nine, 0.5), few), times=1.25)
    yield _row("Peak memory, 9 calls", quick, **megabytes, most=65)
    loop = sample(Work(rig.run("loop", count=200), (1,) * 200))
    each = {"figure": Sample.per_call, "form": "{:.1f} ms"}
    yield _row("Each call of a 200-call loop", loop, **each, times=3)
    crowd = sample(Work(rig.run("crowd", count=200), (200,), 0.5))
    yield _row("200 seats at once, 500 ms", crowd, times=1.5)
    real = sample(Work(rig.run("dual-llm", "--yes", "--runtime", "b=bench:b"), (2,) * 5 + (1,)))
    yield _row("dual-llm's 11 calls, no latency", real)
    yield _row("Peak memory, dual-llm", real, **megabytes)

"""Time and memory. `make bench` builds the environments and runs this."""

import argparse
import os
import platform
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import compare
import scale
from rig import Rig
from tables import print_table

_PARTS = ("compare", "growth", "listing", "search")


def _version(rig: Rig, environment: str, package: str) -> str:
    code = f"from importlib.metadata import version; print(version({package!r}))"
    found = subprocess.check_output([rig.program(environment), "-c", code], text=True)
    return f"{package} {found.strip()}"


def _flush_milliseconds(folder: Path) -> float:
    """What the disk takes to make one call durable, which no floor pays."""
    times = []
    with (folder / "flushed").open("ab", buffering=0) as file:
        for _ in range(100):
            started = time.perf_counter()
            file.write(bytes(4000))
            os.fsync(file.fileno())
            times.append(1000 * (time.perf_counter() - started))
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, help="holds protorun/, floor/ and langgraph/")
    parser.add_argument("--only", choices=_PARTS, action="append", help="may be repeated")
    parser.add_argument("--repeats", type=int, default=21, help="samples for each figure")
    parser.add_argument("--peer-repeats", type=int, default=3, help="LangGraph's, or 0 for none")
    parser.add_argument("--scratch", type=Path, help="where runs are stored, to try another disk")
    options = parser.parse_args()
    if options.repeats < 2:
        parser.error("--repeats must be at least 2")
    environments, parts = options.environments.absolute(), options.only or _PARTS
    # Not in the system's temporary folder, which may be memory, where a flush costs nothing.
    with tempfile.TemporaryDirectory(dir=options.scratch or environments) as scratch:
        rig = Rig(environments, Path(scratch))
        packages = [("protorun", "protorun"), ("floor", "httpx")]
        if options.peer_repeats:
            packages += [("langgraph", "langgraph"), ("langgraph", "langchain-openai")]
        print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        print(", ".join(_version(rig, *package) for package in packages))
        print(f"One flush to disk: {_flush_milliseconds(rig.scratch):.2f} ms")
        print(f"Load average before: {os.getloadavg()[0]:.2f}")
        if "compare" in parts:
            rows = compare.compare(rig, options.repeats, options.peer_repeats)
            print_table(compare.HEADINGS, rows)
        if "growth" in parts:
            print_table(scale.HEADINGS, scale.growth(rig, min(options.repeats, 3)))
            crowds = [rig.program("protorun"), Path(__file__).with_name("crowds.py")]
            subprocess.run(crowds, env={"HOME": rig.new_home()}, check=True)
        if "listing" in parts:
            print(
                f"\n`protorun runs` with 10,000 runs: {scale.listing(rig, options.repeats):.2f} s"
            )
            for name, seconds in scale.searching(rig, options.repeats):
                print(f"`protorun runs --search` in 1,000 runs {name}: {seconds:.2f} s")
        if "search" in parts:
            search = [rig.program("protorun"), Path(__file__).with_name("search.py")]
            subprocess.run(search, env={"HOME": rig.new_home()}, check=True)
        print(f"Load average after: {os.getloadavg()[0]:.2f}")


if __name__ == "__main__":
    main()

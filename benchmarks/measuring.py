"""Clocks, and how their readings are written."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator

Rows = Iterator[dict[str, object]]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of several runs, so the first may warm the caches."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def ratio(theirs: float, ours: float, goal: float | None = None) -> str:
    times = theirs / ours
    return f"{times:,.{int(times < 10)}f}×" + (" (short)" if goal and times < goal else "")


def run_command(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a `netharvest` command, start-up included."""
    # Started from a small process, because a child's peak includes its parent's at the fork.
    watcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", watcher, sys.executable, "-m", "netharvest", *arguments]
    taken, peak = subprocess.check_output(list(map(str, command))).split()
    return float(taken), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)

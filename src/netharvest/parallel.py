"""Running compiled work on several threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from netharvest.errors import require

Task = TypeVar("Task")
Result = TypeVar("Result")


def usable_threads(wanted: int | None = None) -> int:
    """`wanted`, but no more than the cores that this process may use."""
    require(wanted is None or wanted >= 1, "threads must be at least 1")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(wanted or cores or 1, cores or 1)


def thread_map(
    function: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None
) -> list[Result]:
    """`function` of each task, in order."""
    if (workers := usable_threads(threads)) == 1:
        return [function(task) for task in tasks]
    with ThreadPoolExecutor(workers) as pool:
        return list(pool.map(function, tasks))

"""A line of progress on standard error, for work that outlasts a few seconds."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from netharvest import progress

QUIET_SECONDS, SECONDS_BETWEEN_LOGGED_LINES = 2.0, 10.0
_CLEAR_LINE = "\r\x1b[K"
_over = Event()
_threads: list[Thread] = []


@contextmanager
def ticking() -> Iterator[None]:
    _over.clear()
    _threads.append(Thread(target=_tick, args=[time.monotonic()], daemon=True))
    _threads[-1].start()
    try:
        yield
    finally:
        stop_ticking()


def stop_ticking() -> None:
    """Before anything else is printed, and in commands that show their own progress."""
    _over.set()
    while _threads:
        _threads.pop().join()


def _tick(start: float) -> None:
    live = sys.stderr.isatty()
    if _over.wait(QUIET_SECONDS if live else 2 * QUIET_SECONDS):
        return
    while not _over.is_set():
        line = f"{time.monotonic() - start:,.0f} s: {progress.current}"
        print(_CLEAR_LINE + line if live else line + "\n", end="", file=sys.stderr, flush=True)
        _over.wait(0.25 if live else SECONDS_BETWEEN_LOGGED_LINES)
    print(_CLEAR_LINE * live, end="", file=sys.stderr, flush=True)

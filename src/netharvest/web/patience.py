"""Keeping to a rate limit, and trying again after errors that pass."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

from netharvest.errors import InputError, require
from netharvest.web.journal import Journal

Result = TypeVar("Result")
FIRST_BACKOFF_SECONDS = 0.5
TRIES = 6
TRIES_WHEN_TOLD = 30
LONGEST_WAIT_SECONDS = 24 * 3600


class TryAgain(Exception):
    """A passing error. `seconds` is how long the service asked to be left alone, if it did."""

    def __init__(self, reason: str = "the service is busy", seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class GaveUp(InputError):
    """An error that did not pass."""


class Pacer:
    """Spaces requests evenly. The journal holds the next free moment, so restarts keep to it."""

    def __init__(self, interval: float, journal: Journal, name: str = "not_before") -> None:
        self._interval, self._journal, self._name = interval, journal, name
        self._not_before: float = journal.recall(name) or 0.0

    @property
    def remaining(self) -> float:
        """Seconds until a request may be sent."""
        return max(self._not_before - time.time(), 0)

    def wait(self, quietly: bool = False) -> None:
        """Return when a request may be sent."""
        delay = self.remaining
        if delay > max(5, 2 * self._interval) and not quietly:
            print(f"Waiting {delay:,.0f} s, as the service asked.", file=sys.stderr)
        time.sleep(delay)
        self.hold_off(self._interval)

    def hold_off(self, seconds: float) -> None:
        require(
            seconds <= max(LONGEST_WAIT_SECONDS, self._interval),
            f"the service asks for a pause of {seconds / 3600:,.0f} hours. Run again after that.",
        )
        if seconds > 0 and time.time() + seconds > self._not_before:
            self._not_before = time.time() + seconds
            self._journal.remember(self._name, self._not_before)

    def persist(self, attempt: Callable[[], Result]) -> Result:
        """The result of `attempt`, which is called again for as long as that is reasonable."""
        failures = told = 0
        while True:
            self.wait()
            try:
                return attempt()
            except (TryAgain, ConnectionError, TimeoutError) as error:
                seconds = getattr(error, "seconds", None)
                if seconds is None:
                    seconds, failures = FIRST_BACKOFF_SECONDS * 2**failures, failures + 1
                else:
                    told += 1
                if failures == TRIES:
                    raise GaveUp(str(error) or type(error).__name__) from None
                self.hold_off(seconds)
                require(told < TRIES_WHEN_TOLD, f"the service keeps asking for pauses: {error}")

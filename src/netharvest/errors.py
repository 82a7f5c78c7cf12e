"""The error that blames the input rather than the program."""

from collections.abc import Collection
from difflib import get_close_matches


class InputError(ValueError):
    """A user's mistake. Its message names the cause and is shown without a traceback."""


def require(condition: object, message: str) -> None:
    """Raise `InputError` with `message` unless `condition` holds."""
    if not condition:
        raise InputError(message)


def require_choice(kind: str, value: str, choices: Collection[str]) -> None:
    """Refuse a name that is not among `choices`, and suggest the nearest."""
    if value not in choices:
        raise InputError(f"unknown {kind} '{value}'. {suggestion(value, choices)}")


def suggestion(value: str, choices: Collection[str]) -> str:
    """The sentence that follows an unknown name."""
    nearest = get_close_matches(value, list(choices), n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."

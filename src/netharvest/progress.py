"""What the work has come to. The library only notes it here; the command line shows it."""

current = "working"


def note(step: str) -> None:
    global current
    current = step

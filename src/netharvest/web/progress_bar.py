"""The progress bar of a live crawl."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def progress_bar(spent: int, budget: int, show: bool) -> Iterator[Callable[[int, str], None]]:
    """Yields a function to call with how much is spent, and a few words on what was found."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), disable=not show) as bar:
        task = bar.add_task("", total=budget, completed=spent)
        yield lambda spent, found: bar.update(task, completed=spent, description=found)

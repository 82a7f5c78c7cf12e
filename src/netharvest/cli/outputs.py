"""A command's output tables, each optional. Names are checked before the work, not after it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from netharvest import progress
from netharvest.files.atomic import require_separate


def check_tables(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    from netharvest.files.tables import require_table_format

    require_separate(inputs, outputs)
    for output in filter(None, outputs):
        require_table_format(output)


def write_tables(makers: dict[Path | None, Callable[[], Any]]) -> None:
    """Make and write each table that has a path."""
    from netharvest.files.tables import write_table

    for path, make in makers.items():
        if path:
            progress.note(f"writing {path.name}")
            write_table(make(), path)

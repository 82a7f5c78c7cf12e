"""Writing a file so that it is either whole or absent."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from netharvest.errors import require


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same extensions, which becomes `path` if all goes well."""
    path = Path(path).resolve()
    require(not path.is_dir(), f"cannot write {path}: it is a folder")
    require(path.is_file() or not path.exists(), f"cannot write {path}: it is not a regular file")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid4().hex}{''.join(path.suffixes[-2:])}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: str | Path, mark: str) -> Iterator[Path]:
    """As `atomic_path`, for a folder. It replaces only a file, or a folder that holds `mark`."""
    path = Path(path).resolve()
    require(
        not path.exists() or path.is_file() or (path / mark).exists(),
        f"cannot write {path}: it is a folder that holds something else",
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not a TemporaryDirectory, since workers on a cluster may run as another user of the group.
    holder = path.with_name(f".{uuid4().hex}")
    holder.mkdir()
    try:
        yield holder / "new"
        if path.exists():
            path.replace(holder / "old")
        (holder / "new").replace(path)
    finally:
        shutil.rmtree(holder, ignore_errors=True)


def write_text(path: str | Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def require_separate(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    """Refuse outputs that would replace an input, or each other."""
    taken = {os.path.realpath(path) for path in inputs if path}
    for output in filter(None, outputs):
        require(
            os.path.realpath(output) not in taken,
            f"{output} is named twice, so one use would overwrite the other",
        )
        taken.add(os.path.realpath(output))

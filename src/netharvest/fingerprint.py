"""A hash of the code that a file depends on.

Snakemake and Numba's disk cache both miss an edit to an imported module. Each is given this hash,
which covers the file and all it imports from the package, and ignores comments and docstrings.
"""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


@cache
def fingerprint(path: Path) -> str:
    """A short hash of the syntax trees of `path` and of its transitive imports."""
    digests: dict[Path, str] = {}
    waiting = [path.resolve()]
    while waiting:
        file = waiting.pop()
        if file not in digests:
            digests[file], imported = _inspect(file)
            waiting.extend(imported)
    return hashlib.sha256("".join(sorted(digests.values())).encode()).hexdigest()[:16]


@cache
def _inspect(file: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(file.read_bytes(), filename=file)
    modules: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(
            node, clean=False
        ):
            del node.body[0]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), list(_own_files(modules))


def _own_files(modules: list[str]) -> Iterator[Path]:
    for module in modules:
        top, *parts = module.split(".")
        if top == PACKAGE.name and parts:
            file = PACKAGE.joinpath(*parts).with_suffix(".py")
            if file.exists():
                yield file

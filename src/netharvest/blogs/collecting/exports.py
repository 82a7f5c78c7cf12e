"""OPML files on disk, one for each blog or reader, as a table of subscriptions."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from rich.console import Console
from rich.progress import track

from netharvest.blogs.collecting.feeds import Entry, Tables, tabulate
from netharvest.blogs.collecting.markup import markup_text
from netharvest.blogs.collecting.opml import Opml, parse_opml
from netharvest.errors import InputError, require
from netharvest.files.content import COMPRESSIONS, Content, format_suffix, is_archive, read_members

MAX_OPML_BYTES = 64 << 20
_SUFFIXES = (".opml", ".xml")


@dataclass(frozen=True)
class Exports(Tables):
    files: int
    warnings: list[str]

    def summary(self) -> dict[str, object]:
        return {"files": self.files, **super().summary(), "edges": len(self.subscriptions)}


def read_opml(
    paths: str | Path | Iterable[str | Path], skip_bad: bool = False, progress: bool = False
) -> Exports:
    """Read files, and folders or archives of them. Each is a blog, named after the file.

    A file that is not whole OPML is an error, or with `skip_bad` a warning.
    """
    lists: dict[str, Opml] = {}
    problems: list[str] = []

    def note(error: InputError) -> None:
        if not skip_bad:
            raise error
        problems.append(str(error))

    files = opml_files([paths] if isinstance(paths, str | Path) else paths)
    bar = track(files, "files", console=Console(stderr=True), transient=True)
    for path in bar if progress else files:
        try:
            contents = _contents(path)
        except InputError as error:
            note(error)
            continue
        for content in contents:
            try:
                lists[content.name] = parse_opml(_text(content), content.name)
            except InputError as error:
                note(error)
    require(lists, f"no file could be read: {problems[:1] and problems[0]}")
    blogrolls = dict(zip(_blog_names(list(lists)), lists.values(), strict=True))
    warnings = problems + [f"{name} {doubt}" for name in lists for doubt in _doubts(lists[name])]
    return Exports(*tabulate(_kept_apart(blogrolls)), len(lists), warnings)


def opml_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the `.opml` and `.xml` files under the folders named, each once."""
    files: list[Path] = []
    for path in map(Path, paths):
        require(path.exists(), f"{path}: no such file or folder")
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if format_suffix(file) in _SUFFIXES
            and not any(part.startswith(".") for part in file.parts[len(path.parts) :])
            and file.is_file()
        ]
        require(inside or not path.is_dir(), f"{path} holds no .opml or .xml file")
        files += inside or [path]
    require(files, "name at least one OPML file")
    return list({os.path.realpath(file): file for file in files}.values())


def _contents(path: Path) -> list[Content]:
    contents = read_members(path, limit=MAX_OPML_BYTES)
    if is_archive(path):
        contents = [content for content in contents if content.suffix in _SUFFIXES]
        require(contents, f"{path} holds no .opml or .xml file")
    return contents


def _text(content: Content) -> str:
    try:
        return markup_text(content.data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{content.name}, line {line}: this is not {error.encoding} text. Save the file as "
            'UTF-8, or name its encoding in <?xml version="1.0" encoding="…"?>.'
        ) from None


def _blog_names(files: list[str]) -> list[str]:
    """A file's stem; where that is shared, its path below the common folder, with its extension."""
    paths = [PurePath(os.path.abspath(file)) for file in files]  # noqa: PTH100
    names = [(path.with_suffix("") if path.suffix in COMPRESSIONS else path).stem for path in paths]
    root, uses = os.path.commonpath(path.parent for path in paths), Counter(names)
    taken = {path.name for path, name in zip(paths, names, strict=True) if uses[name] > 1}
    return [
        name if uses[name] == 1 and name not in taken else path.relative_to(root).as_posix()
        for path, name in zip(paths, names, strict=True)
    ]


def _kept_apart(lists: dict[str, Opml]) -> dict[str, list[Entry]]:
    """`/feed.xml`, with nothing to resolve it against, is not the same feed in two lists."""
    uses = Counter(feed for found in lists.values() for feed in found.unresolved)
    blogrolls = {blog: found.entries for blog, found in lists.items()}
    for blog, found in lists.items():
        if found.unresolved:
            blogrolls[blog] = [
                entry._replace(feed=f"{entry.feed} ({blog})") if uses[entry.feed] > 1 else entry
                for entry in found.entries
            ]
    return blogrolls


def _doubts(found: Opml) -> Iterable[str]:
    if found.lacks_start:
        yield "has lost its beginning; the rest was read"
    if found.unresolved:
        yield f"has addresses that are not URLs, kept as written, such as {min(found.unresolved)}"
    if found.includes:
        yield f"includes other lists, which were not fetched, such as {found.includes[0]}"
    elif not found.entries:
        yield "lists no feed"

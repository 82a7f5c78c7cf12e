"""Users' own crawlers, in plain Python. docs/crawlers.md describes the protocol."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import KeysView
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from typing import Protocol, TypeAlias

from netharvest.crawl.models import QueryModel
from netharvest.crawl.roster import KINDS
from netharvest.errors import InputError, require, require_choice


@dataclass(frozen=True)
class Heard:
    """One reply. Nodes are numbers, given out in the order of observation from 0, the start."""

    node: int
    direction: str
    """`out` or `in`. The one list of an undirected network is `out`."""
    neighbours: list[int]
    new: list[int]
    degree: int | None
    """The length of the whole list, where the query model tells it."""
    closed: bool


class Sample:
    """What has been observed so far, and the terms of the crawl. Crawlers only read it."""

    def __init__(self, model: QueryModel, page_size: int, budget: int, seed: int) -> None:
        self.model, self.page_size, self.budget = model, page_size, budget
        self.random = Random(seed)
        self.queries = 0
        self._open: dict[int, None] = {0: None}
        self._neighbours: list[list[int]] = [[]]

    @property
    def open(self) -> KeysView[int]:
        """The nodes that may be queried, in the order they were observed."""
        return self._open.keys()

    @property
    def observed(self) -> int:
        return len(self._neighbours)

    def neighbours(self, node: int) -> tuple[int, ...]:
        """The other end of each observed edge, in either direction."""
        return tuple(self._neighbours[node])

    def degree(self, node: int) -> int:
        return len(self._neighbours[node])

    def set_aside(self, node: int) -> None:
        """Its reply is awaited, so it may not be chosen again."""
        del self._open[node]

    def update(self, reply: Heard, newly_linked: list[int], closed: list[int]) -> None:
        self.queries += 1
        self._neighbours += [[] for _ in reply.new]
        self._open |= dict.fromkeys(reply.new)
        self._neighbours[reply.node] += newly_linked
        for other in newly_linked:
            self._neighbours[other].append(reply.node)
        for node in closed:
            self._open.pop(node, None)


class Crawler(Protocol):
    """Made afresh, with no arguments, for each crawl. It may also have `hear(reply, sample)`."""

    def choose(self, sample: Sample) -> int:
        """One of `sample.open`."""


CrawlerSpec: TypeAlias = str | type[Crawler]
"""A built-in crawler's name, `module:Class`, `path/to/file.py:Class`, or the class itself."""


def crawler_name(spec: CrawlerSpec) -> str:
    return spec if isinstance(spec, str) else spec.__name__


def custom_class(spec: CrawlerSpec) -> type[Crawler] | None:
    """The user's class, or None for a built-in crawler."""
    if isinstance(spec, str) and ":" not in spec:
        require_choice("crawler", spec, KINDS)
        return None
    found = _load(spec) if isinstance(spec, str) else spec
    require(
        inspect.isclass(found) and hasattr(found, "choose"),
        f"crawler '{spec}' is not a class with a method `choose`",
    )
    return found


def source_file(spec: CrawlerSpec) -> Path | None:
    found = custom_class(spec)
    return Path(inspect.getfile(found)) if found else None


@cache
def _load(spec: str) -> type[Crawler]:
    where, _, name = spec.rpartition(":")
    beside = Path(where if where.endswith(".py") else where.replace(".", "/") + ".py")
    try:
        if beside.is_file():
            located = importlib.util.spec_from_file_location(f"crawler {beside.resolve()}", beside)
            assert located and located.loader
            module = sys.modules[located.name] = importlib.util.module_from_spec(located)
            located.loader.exec_module(module)
        else:
            require(not where.endswith(".py"), f"crawler '{spec}': there is no file {where}")
            module = importlib.import_module(where)
    except (ImportError, SyntaxError) as error:
        raise InputError(f"crawler '{spec}' cannot be loaded: {error}") from None
    require(hasattr(module, name), f"crawler '{spec}': {where} has no '{name}'")
    found: type[Crawler] = getattr(module, name)
    return found

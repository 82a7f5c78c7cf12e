"""What passes between a strategy and a search engine."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Protocol

RANKINGS = ("bm25", "fixed")
STRATEGIES = ("most-freq", "least-freq", "fixed-freq", "feedback", "adaptive", "partition", "auto")
UNKIND_STRATEGIES = ["fixed-freq", "auto"]
ORACLE = "oracle"
FAULTS = (
    "rounded-counts",
    "capped-counts",
    "no-counts",
    "snippets",
    "stemming",
    "five-operators",
    "truncated-queries",
    "ignored-negation",
    "inverted-negation",
)


@dataclass(frozen=True)
class Query:
    """Documents that hold the entity, as a phrase, every one of `terms` and none of `excluded`.

    A term may be repeated, which gives it more weight in most rankings.
    """

    entity: str
    terms: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    @property
    def operators(self) -> int:
        return len(self.terms) + len(self.excluded)

    @property
    def added(self) -> str:
        """
        >>> Query("fox", ("red", "red", "den"), ("hen",)).added
        'red*2 den NOT hen'
        """
        runs = [(term, len(list(run))) for term, run in groupby(self.terms)]
        terms = [term if times == 1 else f"{term}*{times}" for term, times in runs]
        return " ".join([*terms, *(f"NOT {word}" for word in self.excluded)])


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """The best-ranked documents, up to the cap, and what the engine says of the rest."""

    documents: list[Document]
    count: int | None = None
    exact: bool = False
    """The engine vouches for the count."""
    partial: bool = False
    """Matches may have been left out although there was room, as after a timeout."""
    refused: bool = False
    """The engine would not run the query."""
    last: bool = True
    """No further page will be fetched for this query."""


class Engine(Protocol):
    @property
    def cap(self) -> int: ...

    @property
    def operators(self) -> int | None:
        """How many words a query may add, if the engine says."""

    def accepts(self, query: Query) -> bool:
        """Whether the query is within the limits that the engine states. Asking is free."""

    def paid_for(self) -> list[Query]:
        """The queries of earlier runs, whose pages are saved."""

    def pages(self, query: Query) -> Iterator[Reply]:
        """One request for each page."""

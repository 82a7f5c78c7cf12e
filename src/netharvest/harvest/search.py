"""What passes between a strategy and a search engine."""

from dataclasses import dataclass
from typing import Protocol

RANKINGS = ("bm25", "fixed")
STRATEGIES = ("most-freq", "least-freq", "fixed-freq")
ORACLE = "oracle"


@dataclass(frozen=True)
class Query:
    """Documents that hold the entity, as a phrase, and every one of `terms`."""

    entity: str
    terms: tuple[str, ...] = ()


@dataclass(frozen=True)
class Document:
    id: str
    text: str


@dataclass(frozen=True)
class Reply:
    """The best-ranked documents, up to the cap, and how many match in all."""

    documents: list[Document]
    count: int


class Engine(Protocol):
    @property
    def cap(self) -> int: ...

    def search(self, query: Query) -> Reply: ...

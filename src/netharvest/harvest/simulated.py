"""A capped search engine in front of a local index, with the faults of real ones on request."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from netharvest.errors import require, require_choice
from netharvest.harvest.index import CorpusIndex
from netharvest.harvest.search import FAULTS, RANKINGS, Document, Query, Reply
from netharvest.harvest.words import split_words

# GitHub's limits.
MOST_OPERATORS, MOST_CHARACTERS = 5, 256
SNIPPET_WORDS = 30
COUNT_CEILING_IN_CAPS = 3


def require_engine(cap: int, ranking: str, faults: tuple[str, ...]) -> None:
    require(cap >= 1, "the cap must be at least 1")
    require_choice("ranking", ranking, RANKINGS)
    for fault in faults:
        require_choice("fault", fault, FAULTS)


@dataclass(frozen=True)
class CappedEngine:
    """All that a strategy may use of an index. It announces none of its faults."""

    index: CorpusIndex
    cap: int
    ranking: str
    faults: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_engine(self.cap, self.ranking, self.faults)

    @property
    def operators(self) -> None:
        return None

    def accepts(self, query: Query) -> bool:
        return True

    def paid_for(self) -> list[Query]:
        return []

    def pages(self, query: Query) -> Iterator[Reply]:
        yield self.search(query)

    def search(self, query: Query) -> Reply:
        if "five-operators" in self.faults and (
            query.operators > MOST_OPERATORS
            or len(" ".join([query.entity, *query.terms, *query.excluded])) > MOST_CHARACTERS
        ):
            return Reply([], refused=True)
        query = self._understood(query)
        reply = self.index.search(query, self.cap, self.ranking, "stemming" in self.faults)
        if "snippets" in self.faults:
            shown = [
                Document(each.id, _snippet(each.text, query.entity)) for each in reply.documents
            ]
            reply = replace(reply, documents=shown)
        return self._counted(reply)

    def true_matches(self, entity: str) -> list[Document]:
        """For scoring a harvest, never for a strategy."""
        stemmed = "stemming" in self.faults
        return self.index.search(Query(entity), 2**63, "fixed", stemmed).documents

    def _understood(self, query: Query) -> Query:
        terms, excluded = query.terms, query.excluded
        if "truncated-queries" in self.faults:
            terms = terms[:MOST_OPERATORS]
            excluded = excluded[: MOST_OPERATORS - len(terms)]
        if "inverted-negation" in self.faults:
            terms, excluded = terms + excluded, ()
        return Query(query.entity, terms, () if "ignored-negation" in self.faults else excluded)

    def _counted(self, reply: Reply) -> Reply:
        count = reply.count or 0
        if "no-counts" in self.faults:
            return Reply(reply.documents)
        if "rounded-counts" in self.faults:
            count = round(count, 1 - len(str(count)))
            reply = Reply(reply.documents, count)
        if "capped-counts" in self.faults:
            reply = Reply(reply.documents, min(count, COUNT_CEILING_IN_CAPS * self.cap))
        return reply


@lru_cache(maxsize=2048)
def _snippet(text: str, entity: str) -> str:
    """The words round the first mention."""
    words, first = split_words(text), split_words(entity)[0]
    start = max((words.index(first) if first in words else 0) - SNIPPET_WORDS // 2, 0)
    return " ".join(words[start : start + SNIPPET_WORDS])

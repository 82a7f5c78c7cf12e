"""Running a strategy against an engine, within a number of requests."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from netharvest.errors import require, require_choice
from netharvest.harvest.corpus import CorpusSource
from netharvest.harvest.index import CappedEngine, CorpusIndex
from netharvest.harvest.search import RANKINGS, Document, Engine, Query
from netharvest.harvest.strategies import BY_NAME


@dataclass(frozen=True)
class Harvest:
    matches: int
    """The engine's count for the bare entity."""
    documents: pd.DataFrame
    """`id, text, request`: each document once, with the request that first returned it."""
    requests: pd.DataFrame
    """`request, terms, count, returned, duplicates, held`: a row a request."""

    def summary(self) -> dict[str, Any]:
        return {
            "matches": self.matches,
            "documents": len(self.documents),
            "requests": len(self.requests),
            "complete": len(self.documents) == self.matches,
            "curve": self.requests["held"].tolist(),
        }


def harvest_entity(
    entity: str,
    corpus: CorpusSource | CorpusIndex,
    strategy: str = "fixed-freq",
    cap: int = 100,
    requests: int = 100,
    ranking: str = "bm25",
    seed: int = 0,
) -> Harvest:
    """Collect the documents that hold `entity`, through an engine that returns `cap` a query.

    Stops when the requests are spent, or as many documents are held as the engine counts.

    >>> harvest_entity("red fox", ["a red fox", "the red fox", "red"], "most-freq", cap=1).matches
    2
    """
    require_choice("strategy", strategy, BY_NAME)
    require_choice("ranking", ranking, RANKINGS)
    require(requests >= 1, "requests must be at least 1")
    index = corpus if isinstance(corpus, CorpusIndex) else CorpusIndex(corpus, seed)
    return run_strategy(CappedEngine(index, cap, ranking), entity, strategy, requests)


def run_strategy(engine: Engine, entity: str, strategy: str, requests: int) -> Harvest:
    held: dict[str, tuple[Document, int]] = {}
    log: list[tuple[int, str, int, int, int, int]] = []
    query = Query(entity)
    reply = first = engine.search(query)
    queries = BY_NAME[strategy](entity, first, engine.cap)
    while True:
        request, before, returned = len(log) + 1, len(held), len(reply.documents)
        for document in reply.documents:
            held.setdefault(document.id, (document, request))
        duplicates = returned - (len(held) - before)
        log.append((request, " ".join(query.terms), reply.count, returned, duplicates, len(held)))
        if request == requests or len(held) >= first.count:
            break
        try:
            query = next(queries) if request == 1 else queries.send(reply)
        except StopIteration:
            break
        reply = engine.search(query)
    documents = [(document.id, document.text, request) for document, request in held.values()]
    return Harvest(
        first.count,
        pd.DataFrame(documents, columns=["id", "text", "request"]),
        pd.DataFrame(log, columns=["request", "terms", "count", "returned", "duplicates", "held"]),
    )

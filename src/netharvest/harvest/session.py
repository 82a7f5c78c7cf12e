"""Running a strategy against an engine, within a number of requests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from netharvest.errors import require, require_choice
from netharvest.harvest.corpus import CorpusSource
from netharvest.harvest.coverage import Matches
from netharvest.harvest.index import CorpusIndex
from netharvest.harvest.progress import Progress
from netharvest.harvest.search import STRATEGIES, Document, Engine, Query, Reply
from netharvest.harvest.simulated import CappedEngine, require_engine
from netharvest.harvest.strategies.roster import BY_NAME
from netharvest.harvest.words import composed, require_language, split_words
from netharvest.progress import note

LOG = ["request", "terms", "count", "returned", "duplicates", "held"]
ESTIMATE = ["coverage", "coverage_low", "coverage_high"]


@dataclass(frozen=True)
class Harvest:
    matches: int | None
    """The engine's count for the bare entity, if it gives one."""
    documents: pd.DataFrame
    """`id, text, request`: each document once, with the request that first returned it."""
    requests: pd.DataFrame
    """A row a request, with the columns of `LOG` and `ESTIMATE`."""
    complete: bool
    """True only on evidence, which `stopped` then names."""
    stopped: str
    engine: dict[str, object]
    """What was found out about the engine."""

    def summary(self) -> dict[str, Any]:
        share, low, high = self.requests[ESTIMATE].iloc[-1].tolist()
        return {
            "matches": self.matches,
            "documents": len(self.documents),
            "requests": len(self.requests),
            "complete": self.complete,
            "coverage": share,
            "coverage_interval": [low, high],
            "stopped": self.stopped,
            "engine": self.engine,
            "curve": self.requests["held"].tolist(),
        }


@dataclass(frozen=True)
class Goal:
    """What to harvest, how, and when to stop."""

    entity: str
    strategy: str
    requests: int
    target: float | None = None
    language: str = "en"

    def __post_init__(self) -> None:
        require(
            self.entity.encode(errors="replace").decode() == self.entity, "the entity is not UTF-8"
        )
        require(split_words(self.entity), f"'{self.entity}' holds no word to search for")
        require_choice("strategy", self.strategy, STRATEGIES)
        require(self.requests >= 1, "requests must be at least 1")
        require(
            self.target is None or 0 < self.target <= 1,
            "the target is a share of the matches, such as 0.95",
        )
        require_language(self.language)


def harvest_entity(
    entity: str,
    corpus: CorpusSource | CorpusIndex,
    strategy: str = "auto",
    cap: int = 100,
    requests: int = 100,
    ranking: str = "bm25",
    seed: int = 0,
    target: float | None = None,
    language: str = "en",
    faults: Sequence[str] = (),
) -> Harvest:
    """Collect the documents that hold `entity`, through an engine that returns `cap` a query.

    Stops when the requests are spent, every match is shown to be held, or the share held is
    surely `target`. `faults` make the engine as unkind as real ones are.

    >>> harvest_entity("red fox", ["a red fox", "the red fox", "red"], "most-freq", cap=1).matches
    2
    """
    goal = Goal(entity, strategy, requests, target, language)
    named = (faults,) if isinstance(faults, str) else tuple(faults)
    require_engine(cap, ranking, named)
    index = corpus if isinstance(corpus, CorpusIndex) else CorpusIndex(corpus, seed)
    return Session(CappedEngine(index, cap, ranking, named), goal).run()


class Session:
    def __init__(self, engine: Engine, goal: Goal) -> None:
        self._engine, self._goal = engine, goal
        self.progress = Progress(composed(goal.entity), goal.language, engine.cap, engine.operators)
        self.strategy = BY_NAME[goal.strategy](self.progress)
        self._log: list[list[Any]] = []
        self._found_by: dict[str, int] = {}
        self._evidence: str | None = None
        self._stopped = "interrupted"

    def run(self) -> Harvest:
        for _ in self.steps():
            note(f"{len(self._log):,} requests, {len(self.progress.held):,} documents")
        return self.result()

    def steps(self) -> Iterator[None]:
        """One for each query."""
        for query in self._engine.paid_for() or [Query(self.progress.entity)]:
            self._ask(query)
            yield
        while not (reason := self._reason_to_stop()):
            if (chosen := self._choose()) is None:
                reason = "the strategy has no further query"
                break
            self._ask(chosen)
            yield
        self._stopped = reason

    def documents(self) -> pd.DataFrame:
        documents = self.progress.held.documents
        columns = {
            "id": [document.id for document in documents],
            "text": [document.text for document in documents],
            "request": [self._found_by[document.id] for document in documents],
        }
        for name in documents[0].fields if documents else ():
            columns[name] = [document.fields.get(name) for document in documents]
        return pd.DataFrame(columns)

    def log(self) -> pd.DataFrame:
        return pd.DataFrame(self._log, columns=LOG + ESTIMATE).astype({"count": "Int64"})

    @property
    def complete(self) -> bool:
        return bool(self._evidence)

    def result(self) -> Harvest:
        return Harvest(
            self.progress.counted,
            self.documents(),
            self.log(),
            self.complete,
            self._stopped,
            {"exact_counts": self.progress.exact, **self.strategy.findings()},
        )

    def _choose(self) -> Query | None:
        while (query := self.strategy.choose()) and not self._engine.accepts(query):
            self.strategy.withhold(query)
        return query

    def _ask(self, query: Query) -> None:
        """Fetch its pages. Those that came before an error are kept."""
        pages: list[Reply] = []
        documents: list[Document] = []
        found_by, log = self._found_by, self._log
        try:
            for page in self._engine.pages(query):
                pages.append(page)
                documents += page.documents
                request, before, returned = len(log) + 1, len(found_by), len(page.documents)
                for document in page.documents:
                    found_by.setdefault(document.id, request)
                duplicates = returned - (len(found_by) - before)
                log.append([request, query.added, page.count, returned, duplicates, len(found_by)])
                if len(found_by) == self.progress.counted and self.progress.exact:
                    break
        finally:
            if pages:
                self._take_in(query, pages, documents)

    def _take_in(self, query: Query, pages: list[Reply], documents: list[Document]) -> None:
        partial = any(page.partial for page in pages)
        reply = replace(pages[0], documents=documents, partial=partial, last=pages[-1].last)
        self.strategy.hear(self.progress.record(query, reply))
        self._evidence = self.progress.evidence() or self.strategy.evidence()
        held = len(self.progress.held)
        expected, fewest, most = (
            Matches(held, held, held) if self._evidence else self.progress.matches()
        )
        for row in self._log[-len(pages) :]:
            row += [row[-1] / size if size else 1.0 for size in (expected, most, fewest)]

    def _reason_to_stop(self) -> str | None:
        if self._evidence:
            return self._evidence
        if not self.progress.held:
            return "the engine returned nothing"
        if self._goal.target and self._log[-1][-2] >= self._goal.target:
            return "the target is reached"
        return "the requests are spent" if len(self._log) >= self._goal.requests else None

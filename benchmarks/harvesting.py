"""Choosing a query with 10,000 documents held, beside the goal of 50 ms."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.measuring import Rows
from netharvest import CorpusIndex
from netharvest.harvest.search import RANKINGS, Query, Reply
from netharvest.harvest.session import Goal, Session
from netharvest.harvest.simulated import CappedEngine
from netharvest.harvest.words import word_list

MATCHES, HELD, TIMED = 20_000, 10_000, 20


class TimedEngine(CappedEngine):
    """Keeps account of the time that is the engine's, not the strategy's."""

    spent: list[float] = []  # noqa: RUF012

    def pages(self, query: Query) -> Iterator[Reply]:
        start = time.perf_counter()
        reply = self.search(query)
        self.spent.append(time.perf_counter() - start)
        yield reply


def texts() -> list[str]:
    """Documents of about 270 words, the mean of 20 Newsgroups, drawn from the word list."""
    rng, (words, frequencies) = np.random.default_rng(0), word_list()
    lengths = rng.lognormal(5.2, 0.9, MATCHES).astype(int)
    drawn = rng.choice(np.array(words, object), lengths.sum(), p=frequencies / frequencies.sum())
    return ["acme " + " ".join(each) for each in np.split(drawn, lengths.cumsum()[:-1])]


def rows() -> Rows:
    index = CorpusIndex(texts())
    for strategy in ("fixed-freq", "feedback", "adaptive", "partition", "auto"):
        row: dict[str, object] = {"strategy": strategy}
        for ranking in RANKINGS:
            engine = TimedEngine(index, 100, ranking)
            session, taken = Session(engine, Goal("acme", strategy, 10**6)), []
            steps = session.steps()
            while len(session.progress.held) < HELD:
                next(steps)
            for _ in range(TIMED):
                # Taking in the last reply is counted as part of the choice.
                start = time.perf_counter()
                next(steps)
                taken.append(1e3 * (time.perf_counter() - start - engine.spent[-1]))
            short = " (short)" * (max(taken) >= 50)
            row[f"{ranking}: median, slowest"] = (
                f"{np.median(taken):.1f}, {max(taken):.1f} ms{short}"
            )
        yield row

"""The published strategies, which add one word from an external list to the entity."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from netharvest.harvest.progress import Exchange, Progress
from netharvest.harvest.search import Query
from netharvest.harvest.strategies.base import Strategy
from netharvest.harvest.words import count_words, document_share, split_words, typical, word_list

_LENGTHS_KEPT = 50


class MostFrequent(Strategy):
    order = 1

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self._queries = _unasked(progress, word_list(progress.language)[0][:: self.order])

    def choose(self) -> Query | None:
        return next(self._queries, None)

    def hear(self, exchange: Exchange) -> None:
        pass


class LeastFrequent(MostFrequent):
    order = -1


class FixedFrequency(Strategy):
    """The unused word expected in the share of documents nearest to cap / matches."""

    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        groups = _by_frequency(progress.language)
        self._frequencies = np.array(list(groups), np.float32)
        self._queries = [_unasked(progress, words) for words in groups.values()]
        self._spent = np.zeros(len(groups), bool)
        self._lengths: list[float] = []
        self._shares = np.zeros(len(groups))

    def hear(self, exchange: Exchange) -> None:
        if new := self.progress.held.documents[exchange.before :]:
            self._lengths += [count_words(document.text)[1].sum() for document in new]
            lengths = typical(np.array(self._lengths), _LENGTHS_KEPT)
            self._shares = document_share(self._frequencies, lengths)

    def choose(self) -> Query | None:
        distances = np.abs(self._shares - self.progress.cap / self.progress.matches().expected)
        while not self._spent.all():
            nearest = np.where(self._spent, np.inf, distances).argmin()
            if query := next(self._queries[nearest], None):
                return query
            self._spent[nearest] = True
        return None


@cache
def _by_frequency(language: str) -> dict[float, list[str]]:
    """wordfreq rounds its frequencies, so a few hundred groups cover the list. Rarest first."""
    words, frequencies = word_list(language)
    groups: dict[float, list[str]] = {}
    for word, frequency in zip(words, frequencies.tolist(), strict=True):
        groups.setdefault(frequency, []).append(word)
    return dict(reversed(groups.items()))


def _unasked(progress: Progress, words: list[str]) -> Iterator[Query]:
    own = set(split_words(progress.entity))
    for word in words:
        if word not in own and (query := Query(progress.entity, (word,))) not in progress.asked:
            yield query

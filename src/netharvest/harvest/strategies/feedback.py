"""`feedback`: the rule of `fixed-freq`, with the held documents in place of the external list."""

import numpy as np

from netharvest.harvest.holdings import WordTable
from netharvest.harvest.progress import Exchange, Progress
from netharvest.harvest.search import Query
from netharvest.harvest.strategies.base import Strategy


class Feedback(Strategy):
    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self._table = WordTable(progress.entity, progress.language)

    def hear(self, exchange: Exchange) -> None:
        self._table.extend(self.progress.held.documents[exchange.before :])
        self._table.discard(exchange.query.terms)

    def withhold(self, query: Query) -> None:
        self._table.discard(query.terms)

    def choose(self) -> Query | None:
        progress, table = self.progress, self._table
        if not table.usable.any():
            return None
        wanted = len(progress.held) * progress.cap / progress.matches().expected
        nearest = np.where(table.usable, np.abs(table.holders - wanted), np.inf).argmin()
        return Query(progress.entity, (table.words[nearest],))

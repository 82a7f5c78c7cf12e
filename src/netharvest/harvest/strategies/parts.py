"""The matches, divided by words into parts that do not overlap."""

from dataclasses import dataclass

import numpy as np

from netharvest.harvest.holdings import WordTable
from netharvest.harvest.progress import Exchange, Progress
from netharvest.harvest.search import Query


@dataclass(eq=False)
class Part:
    query: Query
    members: np.ndarray
    """The held documents that seem to be in it."""
    unseen: float
    counted: bool
    """`unseen` comes from the engine's counts, and is not a guess."""
    whole: Exchange | None = None
    """The reply that held all of it."""
    misses: int = 0
    """Requests in a row that neither split it nor drew anything new from it."""
    stale: bool = False
    """Its other half was far smaller than intended, so its words are not what they seemed."""
    word: str = ""
    halves: tuple["Part", "Part"] | None = None
    """Once it is split: the part without `word`, and the part with it."""


class Parts:
    """A binary tree, grown from whatever queries are heard."""

    def __init__(self, progress: Progress, table: WordTable) -> None:
        self._progress, self._table = progress, table
        self._root = Part(Query(progress.entity), np.zeros(0, np.int64), 0, False)
        self.leaves = [self._root]

    def everything(self) -> Part:
        """All the matches, as one part."""
        held = len(self._progress.held)
        unseen = self._progress.matches().expected - held
        return Part(self._root.query, np.arange(held), unseen, self._progress.exact)

    def is_new(self, query: Query) -> bool:
        """Whether a query passes over the first split, and so belongs to another tree."""
        return bool(self._root.halves) and self._narrowest(query) is self._root

    def start_again(self, exchange: Exchange) -> None:
        """As things stood before this reply."""
        self._root = root = self.everything()
        root.members, root.unseen = root.members[: exchange.before], root.unseen + exchange.new
        self.leaves = [root]

    def hear(self, exchange: Exchange, understood: bool) -> None:
        query = exchange.query
        part = self._narrowest(query)
        new = exchange.rows[exchange.rows >= exchange.before]
        extra = query.operators - part.query.operators
        if part.halves or part.whole or not understood or extra > 1:
            self._deal(part, new)
        elif not extra:
            self._measure(part, exchange)
        elif self._is_same(part, exchange):
            self._table.discard((_added_word(part.query, query),))
            self._deal(part, new)
        else:
            part = self._split(part, exchange)
        part.misses = 0 if len(new) else part.misses + 1

    def proven(self) -> bool:
        """Each part came in one whole reply, and these account for every document ever seen."""
        if not all(part.whole and part.whole.sound for part in self.leaves):
            return False
        rows = np.concatenate([part.whole.rows for part in self.leaves if part.whole])
        return len(np.unique(rows)) == len(self._progress.held)

    def _narrowest(self, query: Query) -> Part:
        part = self._root
        while part.halves and part.word in query.terms + query.excluded:
            part = part.halves[part.word in query.terms]
        return part

    def _is_same(self, part: Part, exchange: Exchange) -> bool:
        """A stop word takes nothing away from the count."""
        same = exchange.reply.count == len(part.members) + part.unseen
        return (
            same and part.counted and self._progress.exact and not self._progress.is_whole(exchange)
        )

    def _deal(self, part: Part, rows: np.ndarray) -> None:
        """Put new documents where their words say that they belong."""
        if not len(rows):
            return
        if part.halves:
            holds = self._table.times(rows, part.word) > 0
            self._deal(part.halves[0], rows[~holds])
            self._deal(part.halves[1], rows[holds])
        else:
            part.members = np.concatenate([part.members, rows])
            part.unseen -= len(rows)

    def _split(self, part: Part, exchange: Exchange) -> Part:
        entity, terms, excluded = part.query.entity, part.query.terms, part.query.excluded
        part.word = word = _added_word(part.query, exchange.query)
        holds = self._table.times(part.members, word) > 0
        share = (holds.sum() + 0.5) / (len(holds) + 1)
        part.halves = (
            Part(Query(entity, terms, (*excluded, word)), part.members[~holds], 0, False),
            Part(Query(entity, (*terms, word), excluded), part.members[holds], 0, False),
        )
        asked, other = part.halves[:: -1 if word in exchange.query.terms else 1]
        asked.unseen = part.unseen * (share if word in exchange.query.terms else 1 - share)
        other.unseen = part.unseen - asked.unseen
        other.members = np.setdiff1d(other.members, exchange.rows, assume_unique=True)
        self._measure(asked, exchange)
        if asked.whole:
            other.members = np.setdiff1d(part.members, exchange.rows, assume_unique=True)
        rest = len(part.members) + part.unseen - len(asked.members) - asked.unseen
        if part.counted and asked.counted and (rest >= len(other.members) or self._progress.exact):
            other.unseen, other.counted = rest - len(other.members), True
        other.stale = len(exchange.rows) < self._progress.cap / 4
        self.leaves.remove(part)
        self.leaves += part.halves
        return asked

    def _measure(self, part: Part, exchange: Exchange) -> None:
        """Take in the reply to the part's own query."""
        count, before = exchange.reply.count, len(part.members)
        part.members = np.union1d(part.members, exchange.rows)
        if self._progress.is_whole(exchange):
            part.whole, part.members, part.unseen, part.counted = exchange, exchange.rows, 0, True
        elif count is not None and (count > len(part.members) or self._progress.exact):
            part.unseen, part.counted = count - len(part.members), True
        else:
            # The more of the reply was new, the more is left.
            novelty = (exchange.new + 1) / (len(exchange.rows) + 1)
            guess = max(part.unseen - exchange.new, novelty * len(part.members))
            part.unseen, part.counted = guess if before else 3 * len(part.members), False


def _added_word(wider: Query, narrower: Query) -> str:
    return (narrower.terms if narrower.terms != wider.terms else narrower.excluded)[-1]

"""`partition`: split the matches with AND and NOT into parts that fit under the cap.

One request asks for one half of a part, and its count gives that of the other half. While operators
are plentiful the half is chosen to just fill a reply. Otherwise the split is even, to save depth.
"""

from dataclasses import replace

import numpy as np

from netharvest.harvest.progress import Exchange, Progress
from netharvest.harvest.strategies.learning import Learning, Move
from netharvest.harvest.strategies.parts import Part, Parts
from netharvest.harvest.strategies.ranking import expected_new

# Held documents have been returned before, so they tend to be again.
ODDS = 3.0
# A part's own documents are few, so its shares lean on those of all, as if by so many more.
PRIOR_DOCUMENTS = 10
# Peeling off a reply's worth at a time uses an operator for about this share of the cap.
PEELED = 0.6
# A half that overflows must be asked for again, so it pays to aim short of the cap.
AIM, OVERFLOW_PENALTY = 0.85, 0.5
MOST_MISSES = 8


class Partition(Learning):
    def __init__(self, progress: Progress) -> None:
        super().__init__(progress)
        self._parts = Parts(progress, self.abilities.table)
        self._stuck: set[Part] = set()
        self._planned_for = self.abilities.operators

    def evidence(self) -> str | None:
        proven = self.abilities.negation and not self.progress.exact and self._parts.proven()
        return "every part of the matches fitted in one reply" if proven else None

    def findings(self) -> dict[str, object]:
        return self.abilities.findings()

    @property
    def stuck(self) -> bool:
        """Some part is too large, and cannot be split further."""
        return any(part in self._stuck and not part.whole for part in self._parts.leaves)

    def learn(self, exchange: Exchange, understood: bool) -> None:
        query = exchange.query
        if understood and query.excluded and query.operators == 1 and self._parts.is_new(query):
            self._parts.start_again(exchange)
            self._planned_for = self.abilities.operators
        self._parts.hear(exchange, understood)

    def propose(self) -> Move:
        if self.abilities.negation is False:
            return None, 0
        waiting = [part for part in self._parts.leaves if not part.whole]
        if self._should_start_again(waiting):
            move = self._split(self._parts.everything(), negated=True)
            if move[0]:
                return move
        waiting = [part for part in waiting if part not in self._stuck]
        for part in sorted(waiting, key=lambda part: -self._unseen(part) / 2**part.misses):
            query, gain = self._best_move(part)
            if query:
                return query, gain
            self._stuck.add(part)
        return None, 0

    def _room(self, part: Part) -> int:
        return self.abilities.operators - part.query.operators

    def _unseen(self, part: Part) -> float:
        """Never nothing, until a whole reply has shown it."""
        return max(part.unseen, 0.01 if self.progress.exact else 0.05 * len(part.members) + 0.5)

    def _should_start_again(self, waiting: list[Part]) -> bool:
        """The engine has fewer operators than the tree was grown for, and much is out of reach."""
        return self.abilities.operators < self._planned_for and any(
            part.query.operators and part.unseen > self.progress.cap * 2 ** max(self._room(part), 0)
            for part in waiting
        )

    def _best_move(self, part: Part) -> Move:
        held, unseen, cap = len(part.members), self._unseen(part), self.progress.cap
        if self._room(part) < 0 or part.misses >= MOST_MISSES:
            return None, 0
        fetch: Move = (None, 0)
        if part.query not in self.progress.asked:
            fetch = (part.query, float(expected_new(np.array(unseen), np.array(held), cap, ODDS)))
        if not self._room(part) or (fetch[0] and held + unseen <= cap):
            return fetch
        # Nothing may rest on NOT until it has been tried.
        split = self._split(part, negated=self.abilities.negation is None)
        return split if split[0] else fetch

    def _split(self, part: Part, negated: bool) -> Move:
        """The best half to ask for; if `negated`, only among those without a word."""
        progress, table = self.progress, self.abilities.table
        held, unseen, cap = len(part.members), self._unseen(part), progress.cap
        words, shares, holders = self._shares(part)
        shares, holders = np.stack([1 - shares, shares]), np.stack([held - holders, holders])
        size, sizes, aim = held + unseen, holders + unseen * shares, AIM * cap
        gains = expected_new(unseen * shares, holders, aim, ODDS)
        if size <= PEELED * cap * (self._room(part) + 1) and not part.stale:
            merits = gains * np.minimum(1, aim / (sizes + 1e-9)) ** OVERFLOW_PENALTY
            merits[sizes > 0.9 * size] = 0
        else:
            merits = gains * sizes * (size - sizes)
        if negated:
            merits[1] = 0
            merits[0] *= self.abilities.fit_to_test_negation(words)
        while merits.size and merits.max() > 0:
            side, best = np.unravel_index(merits.argmax(), merits.shape)
            merits[side, best], word = 0, table.words[words[best]]
            query = (
                replace(part.query, terms=(*part.query.terms, word))
                if side
                else replace(part.query, excluded=(*part.query.excluded, word))
            )
            if query not in progress.asked:
                return query, float(gains[side, best])
        return None, 0

    def _shares(self, part: Part) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words that could split a part, their shares of its unseen, and their holders."""
        table, visibility = self.abilities.table, self.abilities.visibility
        owners, found, _ = table.entries(part.members)
        holders = np.bincount(found, minlength=len(table.words))
        wanted = table.usable & ((holders > 0) | (table.holders > 0.02 * len(table.lengths)))
        wanted[[table.numbers.get(w, 0) for w in part.query.terms + part.query.excluded]] = False
        words = np.flatnonzero(wanted)
        # Documents that are seldom returned are most like those that never have been.
        weights = self.progress.held.captures[part.members] ** -2.0
        weighted = np.bincount(found, weights[owners], len(table.words))[words]
        shares = weighted + PRIOR_DOCUMENTS * table.holders[words] / len(table.lengths)
        shares /= (weights.sum() + PRIOR_DOCUMENTS) * visibility
        return words, np.minimum(shares, 1), np.minimum(holders[words] / visibility, len(weights))

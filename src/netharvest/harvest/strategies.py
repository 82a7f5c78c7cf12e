"""The published strategies, which add one word from an external list to the entity.

A strategy is a generator. It yields a query and is sent the reply, and it never holds the engine.
"""

from collections.abc import Callable, Generator

import numpy as np

from netharvest.harvest.search import Query, Reply
from netharvest.harvest.words import document_share, split_words, word_list

Queries = Generator[Query, Reply, None]
Strategy = Callable[[str, Reply, int], Queries]
"""Takes the entity, the reply to the bare entity, and the cap."""

_LENGTHS_KEPT = 200


def most_freq(entity: str, first: Reply, cap: int) -> Queries:
    yield from _in_turn(entity, word_list()[0])


def least_freq(entity: str, first: Reply, cap: int) -> Queries:
    yield from _in_turn(entity, word_list()[0][::-1])


def fixed_freq(entity: str, first: Reply, cap: int) -> Queries:
    """The unused word expected in the share of documents nearest to cap / matches."""
    words, frequencies = word_list()
    own = set(split_words(entity))
    # wordfreq rounds its frequencies, so a few hundred groups cover the list.
    groups: dict[float, list[str]] = {}
    for word, frequency in zip(reversed(words), reversed(frequencies.tolist()), strict=True):
        if word not in own:
            groups.setdefault(frequency, []).append(word)
    lengths: dict[str, int] = {}
    reply, shares, measured = first, np.empty(0), 0
    while groups:
        for document in reply.documents:
            if document.id not in lengths:
                lengths[document.id] = len(split_words(document.text))
        if len(lengths) > measured or len(shares) != len(groups):
            measured = len(lengths)
            ordered = np.sort(list(lengths.values()))
            kept = min(measured, _LENGTHS_KEPT)
            typical = ordered[((np.arange(kept) + 0.5) * measured / kept).astype(int)]
            shares = document_share(np.array(list(groups)), typical)
        nearest = list(groups)[np.abs(shares - cap / first.count).argmin()]
        word = groups[nearest].pop()
        if not groups[nearest]:
            del groups[nearest]
        reply = yield Query(entity, (word,))


def _in_turn(entity: str, words: list[str]) -> Queries:
    own = set(split_words(entity))
    for word in words:
        if word not in own:
            yield Query(entity, (word,))


BY_NAME: dict[str, Strategy] = {
    "most-freq": most_freq,
    "least-freq": least_freq,
    "fixed-freq": fixed_freq,
}

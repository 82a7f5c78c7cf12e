"""Summing over the feeds that two blogs share, for every pair whose sum can reach a threshold.

A blog's most popular feeds have the most readers to visit, and weigh least. Those that together
stay well under the threshold cannot make a pair, so they are added only to pairs that others made.

Sums are whole multiples of a tiny unit. So their order does not matter, and their high bits can say
which blog they belong to, which saves clearing them.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from netharvest.compiled.jit import inline, kernel
from netharvest.parallel import even_spans, thread_map, usable_threads

_POPULAR = 64  # One bit each.
_START, _FILLED, _WEIGHT, _BIT = range(4)
_SUM_BITS = 53
MOST_ROWS = 1 << 62 - _SUM_BITS


class Incidence(NamedTuple):
    """Each blog's feeds and each feed's readers, as sorted rows."""

    blogrolls: np.ndarray
    feeds: np.ndarray
    readers: np.ndarray
    # For each feed: where its readers start, its weight in units, and its bit if it is popular.
    about: np.ndarray
    popular_weight: np.ndarray  # By falling number of readers.
    bits: np.ndarray  # For each blog: the bits of its feeds.
    scale: np.ndarray
    unit: float


def incidence_of(
    blogrolls: np.ndarray,
    feeds: np.ndarray,
    readers: np.ndarray,
    weight: np.ndarray,
    scale: np.ndarray,
    threads: int | None,
) -> Incidence:
    """From the blogs' rows, each feed's weight and number of readers, and each blog's scale."""
    most = max(weight.max(initial=0) * np.diff(blogrolls).max(initial=0), 1)
    unit = 2.0 ** (np.ceil(np.log2(most)) + 1 - _SUM_BITS)
    popular = np.flatnonzero(readers > max(2, len(scale) // 500))
    popular = popular[np.argsort(-readers[popular], kind="stable")[:_POPULAR]]
    about = np.zeros((len(readers), 4), dtype=np.int64)
    about[:, _START], about[:, _WEIGHT] = np.cumsum(readers) - readers, np.ceil(weight / unit)
    about[popular, _BIT] = 1 << np.arange(len(popular))
    by_feed = np.empty(len(feeds), dtype=np.uint32)
    spans = even_spans(about[:, _START], usable_threads(threads))
    bits = np.bitwise_or.reduce(
        thread_map(lambda span: _transpose(blogrolls, feeds, about, by_feed, *span), spans, threads)
    )
    return Incidence(blogrolls, feeds, by_feed, about, about[popular, _WEIGHT], bits, scale, unit)


@kernel
def earlier_partners(
    incidence: Incidence, threshold: float, first: int, last: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For up to `MOST_ROWS` blogs: where each one's earlier partners end, those, and the sums."""
    total, hopeful = np.zeros(last, dtype=np.int64), np.zeros(last // 64 + 1, dtype=np.int64)
    ends = np.zeros(last - first, dtype=np.int64)
    due = np.empty(incidence.blogrolls[last] - incidence.blogrolls[first] + 1, dtype=np.uint32)
    partners, sums = np.empty(1 << 12, dtype=np.int32), np.empty(1 << 12)
    pairs, largest_scale = 0, incidence.scale[:last].max() if last else 1.0
    for blog in range(first, last):
        scale, zero = incidence.scale[blog] * incidence.unit, blog - first << _SUM_BITS
        least = int(min(threshold / (scale * largest_scale) * (1 - 1e-9), 1 << _SUM_BITS))
        deferred, at_most = _deferrable(incidence, blog, least // 2)
        shared_feeds = due[: _list_due(incidence, blog, deferred, due)]
        count = _credit(
            incidence, blog, shared_feeds, zero, max(least - at_most, 1), total, hopeful
        )
        while pairs + count > len(partners):
            partners, sums = np.append(partners, partners), np.append(sums, sums)
        for word in range(blog + 63 >> 6 if count else 0):
            marks, hopeful[word] = hopeful[word], 0
            while marks:
                other, marks = np.uint32(word << 6 | _lowest_bit(marks)), marks & marks - 1
                summed, shared = total[other] - zero, deferred & incidence.bits[other]
                while shared:
                    summed += _lowest_bit_weight(incidence, shared)
                    shared &= shared - 1
                partners[pairs], sums[pairs] = other, summed * scale * incidence.scale[other]
                pairs += sums[pairs] >= threshold
        ends[blog - first] = pairs
    return ends, partners[:pairs], sums[:pairs]


@kernel
def _transpose(
    blogrolls: np.ndarray,
    feeds: np.ndarray,
    about: np.ndarray,
    readers: np.ndarray,
    low: int,
    high: int,
) -> np.ndarray:
    """Fill in the readers of the feeds from `low` to `high`, and give each blog's bits of those."""
    bits = np.zeros(len(blogrolls) - 1, np.int64)
    for blog in range(len(bits)):
        for entry in range(np.uint64(blogrolls[blog]), np.uint64(blogrolls[blog + 1])):
            feed = np.uint32(feeds[entry])
            if low <= feed < high:
                readers[np.uint64(about[feed, _START] + about[feed, _FILLED])] = blog
                about[feed, _FILLED] += 1
                bits[blog] |= about[feed, _BIT]
    return bits


@inline
def _lowest_bit(bits: int) -> int:
    return trailing_zeros(bits)  # type: ignore[call-arg]


@inline
def _lowest_bit_weight(incidence: Incidence, bits: int) -> int:
    return incidence.popular_weight[_lowest_bit(bits)]


@inline
def _deferrable(incidence: Incidence, blog: int, most: int) -> tuple[int, int]:
    """The bits of the blog's most popular feeds that together weigh under `most`, and how much."""
    rest, weight = incidence.bits[blog], 0
    while rest and weight + _lowest_bit_weight(incidence, rest) < most:
        rest, weight = rest & rest - 1, weight + _lowest_bit_weight(incidence, rest)
    return incidence.bits[blog] ^ rest, weight


@inline
def _list_due(incidence: Incidence, blog: int, deferred: int, due: np.ndarray) -> int:
    """The feeds that an earlier blog reads. With no branch, their rows are fetched side by side."""
    count = 0
    for position in range(incidence.blogrolls[blog], incidence.blogrolls[blog + 1]):
        feed = due[np.uint64(count)] = np.uint32(incidence.feeds[np.uint64(position)])
        first_reader = incidence.readers[np.uint64(incidence.about[feed, _START])]
        count += (first_reader != blog) & (incidence.about[feed, _BIT] & deferred == 0)
    return count


@inline
def _credit(
    incidence: Incidence,
    blog: int,
    feeds: np.ndarray,
    zero: int,
    least: int,
    total: np.ndarray,
    hopeful: np.ndarray,
) -> int:
    """Add each feed to its readers before `blog`, and mark those whose total comes to `least`."""
    count, enough = 0, zero + least
    for position in range(len(feeds)):
        feed = feeds[position]
        entry, weight = incidence.about[feed, _START], incidence.about[feed, _WEIGHT]
        while incidence.readers[np.uint64(entry)] != blog:
            other = incidence.readers[np.uint64(entry)]
            before = max(total[other], zero)
            total[other] = before + weight
            if np.uint64(enough - 1 - before) < np.uint64(weight):
                hopeful[other >> 6] |= 1 << (other & 63)
                count += 1
            entry += 1
    return count

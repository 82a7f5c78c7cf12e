"""The co-reference graph: blogs joined by the information in the feeds that they share."""

import math

import numpy as np

from netharvest.blogs.subscriptions import read_subscriptions, subscribing
from netharvest.compiled.jit import inline, kernel
from netharvest.errors import InputError, require
from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource
from netharvest.parallel import thread_map

MAX_PAIRS = 100_000_000
_BLOCK_ROWS = 512
# A sum that equals the threshold on paper may fall short of it by rounding.
_SLACK = 1 - 1e-12


def coreference(
    subscriptions: GraphSource, threshold: float = 0.0, threads: int | None = None
) -> Graph:
    """The weighted graph of all subscribing blogs, with the pairs at or above `threshold`.

    A pair's weight is the sum, over the feeds that both read, of log2(1 / P(feed)), where P(feed)
    is the feed's share of all subscriptions.

    >>> import pandas as pd
    >>> rows = pd.DataFrame({"blog": ["a", "b", "b", "c"], "feed": ["x", "x", "y", "z"]})
    >>> coreference(rows).edge_table().values.tolist()
    [['a', 'b', 1.0]]
    """
    require(0 <= threshold < math.inf, f"the threshold must be 0 or more, not {threshold}")
    graph = read_subscriptions(subscriptions)
    is_blog = subscribing(graph)
    blogs = int(is_blog.sum())
    blogrolls = graph.indptr[np.append(is_blog, True)]
    readers = graph.reversed()
    reader_blogs = (np.cumsum(is_blog, dtype=np.int32) - 1)[readers.indices].view(np.uint32)
    information = np.log2(graph.edges / np.maximum(readers.degrees, 1))
    found: list[int] = []

    def relate(first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        if sum(found) > MAX_PAIRS:
            raise InputError(
                f"more than {MAX_PAIRS:,} pairs of blogs reach a threshold of {threshold:g}. "
                "Raise the threshold."
            )
        block = _relate_rows(
            blogrolls,
            graph.indices,
            readers.indptr,
            reader_blogs,
            information,
            threshold * _SLACK,
            first,
            min(first + _BLOCK_ROWS, blogs),
        )
        found.append(len(block[0]))
        return block

    blocks = thread_map(relate, range(0, blogs, _BLOCK_ROWS), threads)
    sources, targets, weights = (np.concatenate(part) for part in zip(*blocks, strict=True))
    return Graph.from_edges(graph.names.filter(is_blog), sources, targets, False, weights)


def threshold_for_degree(graph: Graph, mean_degree: float) -> float:
    """The threshold that would leave an unthresholded `graph` with about this mean degree."""
    assert graph.weights is not None
    dropped = len(graph.weights) - round(mean_degree * graph.nodes)
    return float(np.partition(graph.weights, dropped)[dropped]) if dropped > 0 else 0.0


@kernel
def _relate_rows(
    blogrolls: np.ndarray,
    feeds: np.ndarray,
    readerships: np.ndarray,
    readers: np.ndarray,
    information: np.ndarray,
    threshold: float,
    first: int,
    last: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of each blog from `first` to `last` with the blogs numbered below it."""
    total = np.zeros(last)
    touched = np.empty(last + 1, dtype=np.uint32)
    sources, targets = np.empty(last, dtype=np.int32), np.empty(last, dtype=np.int32)
    weights = np.empty(last)
    pairs = 0
    for blog in range(first, last):
        count = 0
        for entry in range(blogrolls[blog], blogrolls[blog + 1]):
            feed = feeds[entry]
            if information[feed] > 0:
                count = _credit(
                    readers, readerships[feed], blog, information[feed], total, touched, count
                )
        if pairs + count > len(sources):
            sources, targets = np.append(sources, sources), np.append(targets, targets)
            weights = np.append(weights, weights)
        for other in touched[:count]:
            sources[pairs], targets[pairs], weights[pairs] = blog, other, total[other]
            pairs += total[other] >= threshold
            total[other] = 0
    return sources[:pairs].copy(), targets[:pairs].copy(), weights[:pairs].copy()


@inline
def _credit(
    readers: np.ndarray,
    entry: int,
    blog: int,
    information: float,
    total: np.ndarray,
    touched: np.ndarray,
    count: int,
) -> int:
    """Add a feed's information to each of its readers up to `blog`, which is one of them."""
    while readers[np.uint64(entry)] != blog:
        other = readers[np.uint64(entry)]
        touched[np.uint64(count)] = other
        count += total[other] == 0
        total[other] += information
        entry += 1
    return count

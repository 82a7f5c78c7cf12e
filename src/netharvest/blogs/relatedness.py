"""The co-reference graph: blogs joined by the feeds that they share."""

import math

import numpy as np

from netharvest.blogs.measures import blog_scales, feed_weights
from netharvest.blogs.methods import MEASURES, SELF_INFORMATION
from netharvest.blogs.mirroring import Block, symmetric_rows
from netharvest.blogs.pair_sums import MOST_ROWS, earlier_partners, incidence_of
from netharvest.blogs.subscriptions import read_subscriptions, readers_of, subscribing
from netharvest.errors import require, require_choice
from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource
from netharvest.parallel import thread_map

MAX_PAIRS = 100_000_000
_BLOCK_CELLS = 20_000_000
# A sum that equals the threshold on paper may fall short of it by rounding.
_SLACK = 1 - 1e-12


def coreference(
    subscriptions: GraphSource,
    threshold: float = 0.0,
    threads: int | None = None,
    measure: str = SELF_INFORMATION,
) -> Graph:
    """The weighted graph of all subscribing blogs, with the pairs at or above `threshold`.

    By default a pair's weight is the sum, over the feeds that both read, of log2(1 / P(feed)),
    where P(feed) is the feed's share of all subscriptions.

    >>> import pandas as pd
    >>> rows = pd.DataFrame({"blog": ["a", "b", "b", "c"], "feed": ["x", "x", "y", "z"]})
    >>> coreference(rows).edge_table().values.tolist()
    [['a', 'b', 1.0]]
    """
    require(0 <= threshold < math.inf, f"the threshold must be 0 or more, not {threshold}")
    require_choice("measure", measure, MEASURES)
    graph = read_subscriptions(subscriptions)
    is_blog = subscribing(graph)
    readers = readers_of(graph)
    weight, scale = feed_weights(measure, readers), blog_scales(measure, graph.degrees[is_blog])
    blogrolls = graph.indptr[np.append(is_blog, True)]
    incidence = incidence_of(blogrolls, graph.indices, readers, weight, scale, threads)
    blogs, found = int(is_blog.sum()), [0]
    step = min(MOST_ROWS, 1 + _BLOCK_CELLS // max(blogs, 1))

    def require_room(pairs: int) -> None:
        require(
            pairs <= MAX_PAIRS,
            f"more than {MAX_PAIRS:,} pairs of blogs reach a threshold of {threshold:g}. "
            "Raise the threshold, or cluster with `auto` and no threshold.",
        )

    def relate(first: int) -> Block:
        require_room(sum(found))
        block = earlier_partners(incidence, threshold * _SLACK, first, min(first + step, blogs))
        found.append(len(block[1]))
        return block

    if not threshold:
        require_room(math.comb(int(readers[weight > 0].max(initial=0)), 2))
    blocks = thread_map(relate, range(0, max(blogs, 1), step), threads, "relating blogs")
    require_room(sum(found))
    indptr, indices, weights = symmetric_rows(blocks, threads)
    return Graph(graph.names.filter(is_blog), indptr, indices, False, weights)

"""The observed graph as growing neighbour lists, for the crawlers that move along edges."""

import numpy as np

from netharvest.compiled.jit import inline
from netharvest.compiled.rng import below
from netharvest.crawl.sample import NEW_EDGE
from netharvest.crawl.state import Crawl


@inline
def add_link(crawl: Crawl, node: int, other: int) -> None:
    own = crawl.links[node]
    if own.count == own.room:
        _enlarge(crawl, node, own.count + 1)
    crawl.arena[np.uint64(own.start + own.count)] = other
    own.count += 1


@inline
def link_both_ways(crawl: Crawl, node: int, count: int) -> None:
    """Add the new edges of the latest reply to the lists of both their ends."""
    if crawl.nodes[node].degree > crawl.links[node].room:
        _enlarge(crawl, node, crawl.nodes[node].degree)
    for entry in range(count):
        if crawl.news[entry] & NEW_EDGE:
            add_link(crawl, node, crawl.reply[entry])
            add_link(crawl, crawl.reply[entry], node)


@inline
def keep_reply(crawl: Crawl, node: int, count: int) -> None:
    """Add the whole of the latest reply to the list of the node asked, and to no other."""
    own = crawl.links[node]
    if own.count + count > own.room:
        _enlarge(crawl, node, own.count + count)
    end = own.start + own.count
    for entry in range(count):
        crawl.arena[np.uint64(end + entry)] = crawl.reply[entry]
    own.count += count


@inline
def neighbour(crawl: Crawl, node: int, position: int) -> int:
    return np.int64(crawl.arena[np.uint64(crawl.links[node].start + position)])  # type: ignore[return-value]


@inline
def random_neighbour(crawl: Crawl, node: int) -> int:
    return neighbour(crawl, node, below(crawl.rng, crawl.links[node].count))


@inline
def _enlarge(crawl: Crawl, node: int, needed: int) -> None:
    status, own = crawl.status[0], crawl.links[node]
    for entry in range(own.count):
        crawl.arena[np.uint64(status.arena_end + entry)] = crawl.arena[np.uint64(own.start + entry)]
    own.start, own.room = status.arena_end, max(needed, 2 * own.room, 4)
    status.arena_end += own.room

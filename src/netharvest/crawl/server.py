"""A simulated API over a known network. It alone holds the network and its node numbers."""

from typing import NamedTuple

import numpy as np

from netharvest.compiled.jit import inline
from netharvest.compiled.rng import below, new_rng
from netharvest.crawl.models import Delivery, QueryModel
from netharvest.crawl.state import DRAW, WHOLE, Crawl
from netharvest.graph.core import Graph

UNSEEN = -1


class Lists(NamedTuple):
    """The lists that can be asked for: list `side` of `node` is row `side * nodes + node`."""

    indptr: np.ndarray
    indices: np.ndarray


class Server(NamedTuple):
    indptr: np.ndarray
    indices: np.ndarray
    dealt: np.ndarray  # This crawl's own copy of the lists that it has asked for in parts.
    alias: np.ndarray  # The number under which the crawler knows each node.
    node_of: np.ndarray  # The node behind each alias.
    rng: np.ndarray


def askable_lists(graph: Graph, model: QueryModel) -> Lists:
    if not model.incoming:
        return Lists(graph.indptr, graph.indices.view(np.uint32))
    turned = graph.reversed()
    return Lists(
        np.concatenate([graph.indptr, turned.indptr[1:] + graph.indptr[-1]]),
        np.concatenate([graph.indices, turned.indices]).view(np.uint32),
    )


def new_server(lists: Lists, nodes: int, model: QueryModel) -> Server:
    return Server(
        *lists,
        dealt=np.empty(0 if model.delivery == Delivery.WHOLE else len(lists.indices), np.uint32),
        alias=np.full(nodes, UNSEEN, np.int32),
        node_of=np.empty(nodes + 1, np.uint32),
        rng=new_rng(0),
    )


@inline
def begin(server: Server, crawl: Crawl, start: int, seed: int) -> None:
    """Forget the aliases of the crawl that has ended, and give the new start its own."""
    for alias in range(crawl.status[0].observed):
        server.alias[server.node_of[alias]] = UNSEEN
    server.alias[start], server.node_of[0], server.rng[0] = 0, start, seed


@inline
def list_bounds(server: Server, alias: int, side: int) -> tuple[int, int]:
    """Where a list starts, and its length."""
    row = side * len(server.alias) + server.node_of[alias]
    return server.indptr[row], server.indptr[row + 1] - server.indptr[row]


@inline
def answer(server: Server, crawl: Crawl, alias: int, side: int) -> tuple[int, bool, int, int]:
    """Put a reply in `crawl.reply`: the known nodes, then the new ones in random order.

    Gives its length, whether more pages follow, the degree if that is told, and how many nodes
    have an alias now.
    """
    status, reply = crawl.status[0], crawl.reply
    start, length = list_bounds(server, alias, side)
    source, first, count, more = server.indices, 0, length, False
    if status.delivery != WHOLE:
        source, asked = server.dealt, crawl.lists[alias, side].asked
        dealt = source[start : start + length]
        if asked == 0:
            for entry in range(length):
                dealt[entry] = server.indices[start + entry]
        first = 0 if status.delivery == DRAW else asked * status.page_size
        count = min(status.page_size, length - first)
        more = first + count < length
        for entry in range(first, first + count):
            drawn = entry + below(server.rng, length - entry)
            dealt[entry], dealt[drawn] = dealt[drawn], dealt[entry]

    # Written without branches, since whether a node is new cannot be predicted.
    first_new = observed = status.observed
    known = 0
    for node in source[start + first : start + first + count]:
        given = server.alias[node]
        reply[np.uint64(known)], server.node_of[np.uint64(observed)] = given, node
        known += given != UNSEEN
        observed += given == UNSEEN
    for new in range(first_new, observed):
        here, drawn = np.uint64(new), np.uint64(new + below(server.rng, observed - new))
        node = server.node_of[drawn]
        server.node_of[drawn], server.node_of[here] = server.node_of[here], node
        reply[np.uint64(known + new - first_new)] = server.alias[node] = new
    return count, more, length if status.tells_degree else 0, observed

"""Entering a reply in the sample: new nodes, new edges, and which nodes have closed."""

import numpy as np

from netharvest.compiled.jit import inline
from netharvest.compiled.rng import scramble
from netharvest.crawl.state import DRAW, OUT, WHOLE, Crawl

NEW_EDGE, FIRST_RETURN = 1, 2  # The flags in `news`.


@inline
def next_side(crawl: Crawl, node: int) -> int:
    """Which list of an open node to ask for. Where there are two, they take turns."""
    done = crawl.nodes[node].done
    if crawl.status[0].sides == 1 or crawl.status[0].delivery == WHOLE or done:
        return done & 1
    return int(crawl.lists[node, 1].asked < crawl.lists[node, 0].asked)


@inline
def enter_reply(
    crawl: Crawl, node: int, side: int, count: int, more: bool, degree: int, observed: int
) -> None:
    """Take in the `count` distinct nodes in `crawl.reply`, from list `side` of `node`.

    `more` says that another page follows, and `degree` is the list's length, or 0 if not told.
    With the reply's new nodes, there are `observed` in all.
    """
    status = crawl.status[0]
    status.open += observed - status.observed
    status.observed = observed
    status.queries += 1
    status.current = node
    far_side = 1 - side if status.directed else OUT
    if status.delivery == WHOLE:
        new_edges = _enter_whole(crawl, count, far_side)
        _finish(crawl, node, side)
    else:
        own = crawl.lists[node, side]
        new_edges, repeats = _enter_part(crawl, node, side, count, far_side)
        own.size = degree
        if repeats and not degree and status.delivery == DRAW:
            own.size = own.returned * count / repeats  # Mark and recapture: M·C/R.
        own.asked += 1
        own.seen += new_edges
        own.returned += count - repeats
        if count < status.page_size if status.delivery == DRAW else not more:
            _finish(crawl, node, side)
        _review(crawl, node, side)
    status.edges += new_edges
    crawl.nodes[node].degree += new_edges


@inline
def _enter_whole(crawl: Crawl, count: int, far_side: int) -> int:
    """Where lists come whole, an edge is known exactly if its far end has been asked."""
    new_edges = 0
    for entry in range(count):
        other = crawl.nodes[crawl.reply[entry]]
        is_new = ~other.done >> far_side & 1
        other.degree += is_new
        new_edges += is_new
        crawl.news[entry] = FIRST_RETURN | is_new
    return new_edges


@inline
def _enter_part(crawl: Crawl, node: int, side: int, count: int, far_side: int) -> tuple[int, int]:
    new_edges = repeats = 0
    for entry in range(count):
        other = np.int64(crawl.reply[entry])
        if side == OUT if crawl.status[0].directed else node < other:
            news = _note_edge(crawl.known_edges, node, other, 1)
        else:
            news = _note_edge(crawl.known_edges, other, node, 2)
        crawl.news[entry] = news
        repeats += news == 0
        if news & NEW_EDGE:
            new_edges += 1
            crawl.nodes[other].degree += 1
            far = crawl.lists[other, far_side]
            far.seen += 1
            if far.size:
                _review(crawl, other, far_side)
    return new_edges, repeats


@inline
def _note_edge(table: np.ndarray, tail: int, head: int, end: int) -> int:
    """Note in the hash set that `end` (1 the tail, 2 the head) returned an edge; give its news."""
    slot = _slot(table, tail, head)
    ends = table[slot] & 3
    table[slot] = (tail << 31 | head) << 2 | ends | end
    return (0 if ends else NEW_EDGE) | (0 if ends & end else FIRST_RETURN)


@inline
def _slot(table: np.ndarray, tail: int, head: int) -> int:
    key = tail << 31 | head
    slot = int(np.int64(scramble(np.uint64(key)) >> np.uint64(1))) & (len(table) - 1)
    while table[slot] and table[slot] >> 2 & (2**62 - 1) != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def is_known_edge(crawl: Crawl, one: int, other: int) -> bool:
    """Whether an edge has been observed, in either direction. Only where lists come in parts."""
    table, low, high = crawl.known_edges, min(one, other), max(one, other)
    if table[_slot(table, low, high)]:
        return True
    return crawl.status[0].directed and table[_slot(table, high, low)] != 0


@inline
def _review(crawl: Crawl, node: int, side: int) -> None:
    """Close a list whose size has been reached, and note whether the node can still fill a page."""
    status, known, own = crawl.status[0], crawl.nodes[node], crawl.lists[node, side]
    if status.delivery == DRAW and not known.done >> side & 1 and 0 < own.size <= own.seen:
        known.believed |= not status.tells_degree
        _finish(crawl, node, side)
    known.spent = True
    for either in range(status.sides):
        entries = crawl.lists[node, either]
        if not known.done >> either & 1:
            known.spent &= entries.size > 0 and entries.size - entries.seen < status.page_size


@inline
def _finish(crawl: Crawl, node: int, side: int) -> None:
    status, known = crawl.status[0], crawl.nodes[node]
    known.done |= 1 << side
    if known.done == (1 << status.sides) - 1:
        known.closed = True
        status.open -= 1

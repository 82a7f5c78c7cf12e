"""`pr`: PageRank of the observed graph, kept up to date by local pushes.

A node's score is 1 + DAMPING * (the shares passed to it), and its share should be its score over
its out-degree. The solution is PageRank up to a common factor, dangling nodes included. A node
passes on a new share only when the old one is off by more than TOLERANCE, so a query disturbs
its surroundings and not the whole graph.
"""

from netharvest.compiled.jit import inline
from netharvest.crawl.crawlers.ranking import raise_priority
from netharvest.crawl.links import add_link, neighbour
from netharvest.crawl.sample import NEW_EDGE
from netharvest.crawl.state import IN, OUT, Crawl

DAMPING = 0.85
TOLERANCE = 0.05
OVERSHOOT = 0.6 * TOLERANCE


@inline
def learn(crawl: Crawl, node: int, side: int, count: int, first_new: int) -> None:
    status = crawl.status[0]
    for new in range(first_new, status.observed):
        crawl.nodes[new].score = 1.0
    for entry in range(count):
        if crawl.news[entry] & NEW_EDGE:
            if side == OUT:
                _add_arc(crawl, node, crawl.reply[entry])
            if side == IN or not status.directed:
                _add_arc(crawl, crawl.reply[entry], node)
    # The queried node goes first: its share is the furthest off.
    _check(crawl, node)
    for entry in range(count):
        _check(crawl, crawl.reply[entry])
    while status.head != status.tail:
        stale = crawl.queue[status.head]
        status.head = _following(crawl, status.head)
        _push(crawl, stale)
    for entry in range(count):
        raise_priority(crawl, crawl.reply[entry], crawl.nodes[crawl.reply[entry]].score)


@inline
def _add_arc(crawl: Crawl, tail: int, head: int) -> None:
    add_link(crawl, tail, head)
    crawl.nodes[head].score += DAMPING * crawl.links[tail].share


@inline
def _check(crawl: Crawl, node: int) -> None:
    """Queue a node whose share is too far off."""
    own, score = crawl.links[node], crawl.nodes[node].score
    if (abs(own.share * own.count - score) > TOLERANCE * score) & (own.count > 0) & ~own.stale:
        own.stale = True
        status = crawl.status[0]
        crawl.queue[status.tail] = node
        status.tail = _following(crawl, status.tail)


@inline
def _push(crawl: Crawl, node: int) -> None:
    own = crawl.links[node]
    share = crawl.nodes[node].score / own.count
    if not crawl.status[0].directed:
        # A share tends to keep drifting one way, so going past the mark saves pushes. This is
        # over-relaxation, which is only sure to converge on an undirected graph.
        share *= 1 + (OVERSHOOT if share > own.share else -OVERSHOOT)
    change = DAMPING * (share - own.share)
    own.share, own.stale = share, False
    for position in range(own.count):
        other = neighbour(crawl, node, position)
        known = crawl.nodes[other]
        known.score += change
        _check(crawl, other)
        if change > 0 and not known.closed:
            raise_priority(crawl, other, known.score)


@inline
def _following(crawl: Crawl, position: int) -> int:
    return position + 1 if position + 1 < len(crawl.queue) else 0

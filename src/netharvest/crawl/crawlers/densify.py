"""`de`: DE-Crawler (Areekijseree and Soundarajan, ASONAM 2018).

After an opening random walk, it alternates one query of expansion with a run of densification
around it. Direction is ignored. Counts of open nodes by degree give both percentiles.
"""

import numpy as np

from netharvest.compiled.jit import inline, routine
from netharvest.compiled.rng import below
from netharvest.compiled.tournament import ABSENT, set_key, top_item, top_key
from netharvest.crawl.crawlers import walk
from netharvest.crawl.crawlers.ranking import draw_ties, pack
from netharvest.crawl.links import add_link, neighbour
from netharvest.crawl.sample import NEW_EDGE
from netharvest.crawl.state import WHOLE, Crawl

WALK_SHARE = 0.15
LOW_SHARE = 0.8
OPEN, CANDIDATES = 0, 1  # The columns of `by_degree`.


@routine
def choose(crawl: Crawl) -> int:
    status, phase = crawl.status[0], crawl.phase[0]
    if status.queries < WALK_SHARE * status.budget:
        return walk.choose(crawl)
    if phase.candidates and phase.densify >= phase.expand:
        return _densest(crawl)
    for entry in range(status.held):
        crawl.places[crawl.held[entry]].is_candidate = False
        recount(crawl, crawl.held[entry])
    status.held = phase.densify = phase.expand = phase.parked_below = 0
    return _outlying(crawl)


@routine
def learn(crawl: Crawl, node: int, count: int, first_new: int) -> None:
    status, phase = crawl.status[0], crawl.phase[0]
    draw_ties(crawl, first_new)
    for new in range(first_new if status.queries > 1 else 0, status.observed):
        crawl.queue[status.tail] = new
        status.tail += 1
    edges, was_linked = _link(crawl, node, count), crawl.links[node].count
    if not phase.walked or status.queries - 1 < WALK_SHARE * status.budget:
        phase.highest = max(phase.highest, was_linked)
        if was_linked and (status.delivery != WHOLE or crawl.nodes[node].closed):
            phase.walked += 1
            phase.inverse_degrees += 1 / was_linked
    else:
        for position in range(was_linked):
            _nominate(crawl, neighbour(crawl, node, position))
        _nominate(crawl, node)
        alpha, new = (
            phase.highest * phase.inverse_degrees / phase.walked,
            status.observed - first_new,
        )
        phase.densify = phase.densify / 2 + (alpha * new / edges if edges else 0)
        phase.expand = phase.expand / 2 + ((edges - new) / edges if edges else 0)
    for entry in range(count):
        recount(crawl, crawl.reply[entry])
    recount(crawl, node)


@inline
def _link(crawl: Crawl, node: int, count: int) -> int:
    """Add the reply's new edges, counting the triangles that they close. Gives their number."""
    now, edges = crawl.status[0].queries, 0
    for position in range(crawl.links[node].count):
        crawl.places[neighbour(crawl, node, position)].stamp = now
    for entry in range(count):
        other = np.int64(crawl.reply[entry])
        if crawl.news[entry] & NEW_EDGE and crawl.places[other].stamp != now:
            for position in range(crawl.links[other].count):
                third = neighbour(crawl, other, position)
                if crawl.places[third].stamp == now:
                    for corner in (node, other, third):
                        crawl.places[corner].triangles += 1
            add_link(crawl, node, other)
            add_link(crawl, other, node)
            crawl.places[other].stamp = now
            edges += 1
    return edges


@inline
def _nominate(crawl: Crawl, node: int) -> None:
    if not crawl.places[node].is_candidate and not crawl.nodes[node].closed:
        crawl.places[node].is_candidate = True
        crawl.held[crawl.status[0].held] = node
        crawl.status[0].held += 1
        recount(crawl, node)


@inline
def _key(crawl: Crawl, node: int) -> int:
    degree = crawl.links[node].count
    clustering = 2 * crawl.places[node].triangles / max(degree * (degree - 1), 1)
    return pack(crawl, node, degree * (1 - clustering), True)


@routine
def recount(crawl: Crawl, node: int) -> None:
    """Bring a node's entries in `by_degree` and in the tree up to date."""
    place, phase = crawl.places[node], crawl.phase[0]
    crawl.by_degree[place.degree, OPEN] -= place.counted_open
    crawl.by_degree[place.degree, CANDIDATES] -= place.counted_candidate
    phase.candidates -= place.counted_candidate
    was_candidate = place.counted_candidate
    place.degree, place.counted_open = crawl.links[node].count, not crawl.nodes[node].closed
    place.counted_candidate = place.counted_open and place.is_candidate
    crawl.by_degree[place.degree, OPEN] += place.counted_open
    crawl.by_degree[place.degree, CANDIDATES] += place.counted_candidate
    phase.candidates += place.counted_candidate
    if was_candidate or place.counted_candidate:
        set_key(crawl.tree, node, _key(crawl, node) if place.counted_candidate else ABSENT)


@inline
def _percentile(crawl: Crawl, column: int, rank: int) -> tuple[int, int]:
    """The degree of the node with this many before it, and how many have a lower degree."""
    degree = lower = 0
    while lower + crawl.by_degree[degree, column] <= rank:
        lower += crawl.by_degree[degree, column]
        degree += 1
    return degree, lower


@inline
def _densest(crawl: Crawl) -> int:
    """The best candidate among the top fifth by degree, with any that tie for a place in it."""
    phase = crawl.phase[0]
    least, _ = _percentile(crawl, CANDIDATES, int(LOW_SHARE * phase.candidates))
    if least < phase.parked_below:
        for entry in range(crawl.status[0].held):
            recount(crawl, crawl.held[entry])
        phase.parked_below = 0
    while True:
        node = top_item(crawl.tree)
        if crawl.places[node].degree < least:
            set_key(crawl.tree, node, ABSENT)  # Until its degree rises, or the bar falls.
            phase.parked_below = least
        elif _key(crawl, node) == top_key(crawl.tree):
            return node
        else:
            recount(crawl, node)


@inline
def _outlying(crawl: Crawl) -> int:
    """A uniform draw from the four fifths of the open nodes with the lowest degree."""
    status = crawl.status[0]
    wanted = max(1, int(LOW_SHARE * status.open))
    most, lower = _percentile(crawl, OPEN, wanted - 1)
    while True:
        entry = below(crawl.rng, status.tail)
        node = np.int64(crawl.queue[entry])
        degree = crawl.places[node].degree
        if crawl.nodes[node].closed:
            status.tail -= 1
            crawl.queue[entry] = crawl.queue[status.tail]
        elif degree < most or (
            degree == most and below(crawl.rng, crawl.by_degree[most, OPEN]) < wanted - lower
        ):
            return node  # type: ignore[return-value]

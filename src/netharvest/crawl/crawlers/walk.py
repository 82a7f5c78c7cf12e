"""G2: `rw`, a random walk on the observed edges that queries the open nodes it lands on."""

from netharvest.compiled.jit import inline
from netharvest.compiled.rng import below
from netharvest.crawl.links import keep_reply, link_both_ways, random_neighbour
from netharvest.crawl.state import WHOLE, Crawl

STEPS_PER_NODE = 100


@inline
def learn(crawl: Crawl, node: int, count: int) -> None:
    status = crawl.status[0]
    if status.delivery == WHOLE and (status.sides == 2 or not status.directed):
        # The walk then only steps from closed nodes, whose own replies hold all their edges.
        keep_reply(crawl, node, count)
    else:
        link_both_ways(crawl, node, count)


@inline
def choose(crawl: Crawl) -> int:
    status = crawl.status[0]
    node = status.current
    if crawl.links[node].count:
        for _ in range(STEPS_PER_NODE * status.observed):
            following = random_neighbour(crawl, node)
            if not crawl.nodes[following].closed:
                return following
            if crawl.links[following].count:  # A real API may have given it an empty list.
                node = following
    status.jumps += 1
    while True:
        node = below(crawl.rng, status.observed)
        if not crawl.nodes[node].closed:
            return node

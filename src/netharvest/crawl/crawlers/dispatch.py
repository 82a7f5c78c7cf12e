"""The two calls that drive any crawler, chosen by an integer so that Numba can cache them."""

from netharvest.compiled.jit import inline
from netharvest.crawl.adaptive import policy
from netharvest.crawl.crawlers import densify, greedy, pagerank, queues, ranking, walk
from netharvest.crawl.roster import ADAPTIVE, BFS, DE, MED, MOD, OPIC, PR, RW, USERS
from netharvest.crawl.sample import enter_reply
from netharvest.crawl.state import NO_NODE, WHOLE, Crawl

ASK_USER = -2


@inline
def choose(crawl: Crawl) -> int:
    """The node to query next, NO_NODE if none is open, or ASK_USER. The start is node 0."""
    status = crawl.status[0]
    if status.observed == 0:
        status.observed = status.open = 1
        crawl.nodes[0].score = 1.0
        return 0
    if status.open == 0:
        return NO_NODE
    if not crawl.nodes[status.current].closed and (status.delivery == WHOLE or status.kind >= BFS):
        return status.current
    if status.kind >= BFS:
        return queues.choose(crawl)
    if status.kind == RW:
        return walk.choose(crawl)
    if status.kind == DE:
        return densify.choose(crawl)
    if status.kind == ADAPTIVE:
        return policy.choose(crawl)
    if status.kind == USERS:
        return ASK_USER
    return ranking.choose(crawl)


@inline
def tell(
    crawl: Crawl, node: int, side: int, count: int, more: bool, degree: int, observed: int
) -> None:
    """Give the crawler the reply to the query that it chose; see `enter_reply`."""
    kind, first_new = crawl.status[0].kind, crawl.status[0].observed
    if kind == ADAPTIVE:
        policy.expect(crawl, node)
    enter_reply(crawl, node, side, count, more, degree, observed)
    if kind >= BFS:
        queues.learn(crawl, first_new)
    elif kind == RW:
        walk.learn(crawl, node, count)
    elif kind == DE:
        densify.learn(crawl, node, count, first_new)
    elif kind == ADAPTIVE:
        policy.learn(crawl, node, side, count, first_new)
    elif kind != USERS:
        ranking.draw_ties(crawl, first_new)
        if kind == MOD:
            greedy.learn_degrees(crawl, count)
        elif kind == OPIC:
            greedy.learn_cash(crawl, node, count, first_new)
        elif kind == PR:
            pagerank.learn(crawl, node, side, count, first_new)
        elif kind == MED:
            greedy.learn_true_degrees(crawl, first_new)
        ranking.refresh(crawl, node)


@inline
def set_aside(crawl: Crawl, node: int) -> None:
    """Close an open node while its reply is awaited, so that the crawler chooses others."""
    status = crawl.status[0]
    crawl.nodes[node].closed = True
    status.open -= 1
    if status.kind == DE:
        densify.recount(crawl, node)
    elif status.kind == ADAPTIVE:
        policy.set_aside(crawl, node)

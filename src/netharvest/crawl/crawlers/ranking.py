"""The open node of highest priority, for G1 and the oracle.

A key in the tree is only an upper bound: a priority that rises is entered at once, and one that
falls is corrected if its node comes to the top.
"""

import numpy as np

from netharvest.compiled.jit import inline
from netharvest.compiled.rng import below
from netharvest.compiled.tournament import ABSENT, raise_key, set_key, top_item, top_key
from netharvest.crawl.roster import MED, MOD
from netharvest.crawl.state import OUT, Crawl


@inline
def draw_ties(crawl: Crawl, first_new: int) -> None:
    for node in range(first_new, crawl.status[0].observed):
        crawl.nodes[np.uint64(node)].tie = below(crawl.rng, 2**31)


@inline
def pack(crawl: Crawl, node: int, priority: float, first_tier: bool) -> int:
    """A key that orders by tier, then by a priority of at least 0, then at random.

    Single precision makes ties of priorities that differ only by rounding.
    """
    known = crawl.nodes[node]
    bits = np.int64(np.float32(priority).view(np.int32))
    key = np.int64(first_tier) << 62 | bits << 31 | np.int64(known.tie)
    return ABSENT if known.closed else key  # type: ignore[return-value]


@inline
def raise_priority(crawl: Crawl, node: int, priority: float) -> None:
    raise_key(crawl.tree, node, pack(crawl, node, priority, not crawl.nodes[node].spent))


@inline
def current_key(crawl: Crawl, node: int) -> int:
    status, known = crawl.status[0], crawl.nodes[node]
    if status.kind == MED:
        out_only = status.directed and status.sides == 1
        seen = crawl.lists[node, OUT].seen if out_only else known.degree
        return pack(crawl, node, known.score - seen, True)
    return pack(crawl, node, known.degree if status.kind == MOD else known.score, not known.spent)


@inline
def refresh(crawl: Crawl, node: int) -> None:
    set_key(crawl.tree, node, current_key(crawl, node))


@inline
def choose(crawl: Crawl) -> int:
    while True:
        node = top_item(crawl.tree)
        key = current_key(crawl, node)
        if key == top_key(crawl.tree):
            return node
        set_key(crawl.tree, node, key)

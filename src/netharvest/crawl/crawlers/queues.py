"""G3: `bfs`, `dfs`, `sb` and `rand`, which keep open nodes in a queue and ignore the edges."""

from netharvest.compiled.jit import inline
from netharvest.compiled.rng import below
from netharvest.crawl.roster import DFS, RAND, SB
from netharvest.crawl.state import Crawl


@inline
def learn(crawl: Crawl, first_new: int) -> None:
    status = crawl.status[0]
    # A reply comes in random order, so its first half is a random half.
    end = (first_new + status.observed + 1) // 2 if status.kind == SB else status.observed
    for node in range(first_new, end):
        crawl.queue[status.tail + node - first_new] = node
    status.tail += end - first_new
    for node in range(end, status.observed):
        crawl.held[status.held + node - end] = node
    status.held += status.observed - end


@inline
def choose(crawl: Crawl) -> int:
    """A node leaves the queue only once it is closed, so a replayed crawl may ask any other."""
    status, queue = crawl.status[0], crawl.queue
    while True:
        if status.head == status.tail:
            for entry in range(status.held):
                queue[status.tail + entry] = crawl.held[entry]
            status.tail += status.held
            status.held = 0
        if status.kind == RAND and not crawl.nodes[queue[status.head]].closed:
            drawn = status.head + below(crawl.rng, status.tail - status.head)
            queue[status.head], queue[drawn] = queue[drawn], queue[status.head]
        node = queue[status.tail - 1 if status.kind == DFS else status.head]
        if not crawl.nodes[node].closed:
            return node
        if status.kind == DFS:
            status.tail -= 1
        else:
            status.head += 1

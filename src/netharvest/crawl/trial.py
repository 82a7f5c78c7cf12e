"""One crawl of a known network, from start to finish."""

from dataclasses import dataclass

import numpy as np

from netharvest.compiled.jit import callable_from_python, inline, kernel
from netharvest.compiled.rng import shuffle
from netharvest.crawl.adaptive.prior import load_prior
from netharvest.crawl.crawlers.dispatch import choose, tell
from netharvest.crawl.custom import CrawlerSpec
from netharvest.crawl.models import Delivery, QueryModel
from netharvest.crawl.roster import KINDS, MED
from netharvest.crawl.sample import next_side
from netharvest.crawl.server import Lists, Server, answer, begin, list_bounds, new_server
from netharvest.crawl.state import DRAW, NO_NODE, Crawl, allocate, restart
from netharvest.crawl.stepper import Stepper

Totals = tuple[
    int, int, int, int
]  # Queries, jumps, and nodes believed and wrongly believed closed.
_NO_REPLIES = np.empty(0, dtype=np.int32)


@dataclass
class Trial:
    """What one crawl did. `log` has a row a query, and stops where the crawl did."""

    log: np.ndarray
    replies: np.ndarray | None
    """The nodes of every reply, end to end, if they were kept."""
    exhausted: bool
    """No open node was left before the budget was spent."""
    jumps: int
    believed_closed: int
    """Nodes closed on an estimate of their degree."""
    wrongly_closed: int
    """Those of them that still had unobserved edges at the end."""

    queried = property(lambda self: self.log[:, 0])
    sides = property(lambda self: self.log[:, 1])
    observed = property(lambda self: self.log[:, 2])
    edges = property(lambda self: self.log[:, 3])
    reply_sizes = property(lambda self: self.log[:, 4])


class Runner:
    """Runs trials one after another in the same memory. Each thread needs its own."""

    def __init__(
        self,
        lists: Lists,
        nodes: int,
        model: QueryModel,
        page_size: int,
        budget: int,
        prior: np.ndarray | None = None,
    ) -> None:
        self._model, self._budget = model, budget
        longest = int(np.diff(lists.indptr).max())
        if model.delivery != Delivery.WHOLE:
            longest = min(longest, page_size)
        edges = len(lists.indices) // (1 if model.directed and not model.incoming else 2)
        edges = min(edges, budget * longest)
        repeats = model.delivery == Delivery.DRAW
        self._most_returned = budget * longest if repeats else len(lists.indices)
        self.crawl = allocate(
            model,
            page_size,
            budget,
            min(nodes, edges + 1),
            edges,
            longest,
            load_prior() if prior is None else prior,
        )
        self.server = new_server(lists, nodes, model)

    def run(self, crawler: CrawlerSpec, start: int, seed: int, keep_replies: bool = False) -> Trial:
        crawl, server = self.crawl, self.server
        if not 0 <= start < len(server.alias):
            raise IndexError(f"no node {start}")
        log = np.empty((self._budget, 5), dtype=np.int32)
        replies = np.empty(self._most_returned, dtype=np.int32) if keep_replies else _NO_REPLIES
        if isinstance(crawler, str) and crawler in KINDS:
            totals = _crawl_network(server, crawl, KINDS[crawler], start, seed, log, replies)
        else:
            totals = self._run_custom(crawler, start, seed, log, replies)
        queries, jumps, believed, wrong = totals
        kept = replies[: log[:queries, 4].sum()] if keep_replies else None
        return Trial(log[:queries], kept, queries < self._budget, jumps, believed, wrong)

    def _run_custom(
        self, crawler: CrawlerSpec, start: int, seed: int, log: np.ndarray, replies: np.ndarray
    ) -> Totals:
        crawl, server, returned = self.crawl, self.server, 0
        _begin(server, crawl, start, seed)
        stepper = Stepper(crawl, crawler, self._model, seed)
        for _ in range(self._budget):
            if not (query := stepper.choose()):
                break
            reply = _answer_shuffled(server, crawl, *query)
            stepper.tell(*query, *reply)
            returned = _log_query(server, crawl, *query, reply[0], log, replies, returned)
        totals: Totals = _totals(server, crawl)
        return totals


@kernel
def _crawl_network(
    server: Server,
    crawl: Crawl,
    kind: int,
    start: int,
    seed: int,
    log: np.ndarray,
    replies: np.ndarray,
) -> Totals:
    begin(server, crawl, start, seed)
    restart(crawl, kind, seed)
    _spend_budget(server, crawl, log, replies)
    return _totals(server, crawl)


@inline
def _spend_budget(server: Server, crawl: Crawl, log: np.ndarray, replies: np.ndarray) -> None:
    status = crawl.status[0]
    revealed = returned = 0
    for _ in range(status.budget):
        alias = choose(crawl)
        if alias == NO_NODE:
            break
        side = next_side(crawl, alias)
        count, more, degree, observed = answer(server, crawl, alias, side)
        if status.kind == MED:
            for new in range(revealed, observed):
                crawl.nodes[new].score = _true_degree(server, crawl, new)
            revealed = observed
        tell(crawl, alias, side, count, more, degree, observed)
        returned = _enter_in_log(server, crawl, alias, side, count, log, replies, returned)


@inline
def _enter_in_log(
    server: Server,
    crawl: Crawl,
    alias: int,
    side: int,
    count: int,
    log: np.ndarray,
    replies: np.ndarray,
    returned: int,
) -> int:
    """Gives the new length of `replies`."""
    status = crawl.status[0]
    query = np.uint64(status.queries - 1)
    log[query, 0], log[query, 1] = server.node_of[alias], side
    log[query, 2], log[query, 3], log[query, 4] = status.observed, status.edges, count
    if len(replies):
        for entry in range(count):
            replies[returned + entry] = server.node_of[crawl.reply[entry]]
    return returned + count


@kernel
def _totals(server: Server, crawl: Crawl) -> Totals:
    status, believed, wrong = crawl.status[0], 0, 0
    for alias in range(status.observed if status.delivery == DRAW else 0):
        if crawl.nodes[alias].believed and crawl.nodes[alias].closed:
            seen = 0
            for side in range(status.sides):
                seen += crawl.lists[alias, side].seen
            believed += 1
            wrong += seen < _true_degree(server, crawl, alias)
    return status.queries, status.jumps, believed, wrong


@inline
def _true_degree(server: Server, crawl: Crawl, alias: int) -> int:
    degree = 0
    for side in range(crawl.status[0].sides):
        degree += list_bounds(server, alias, side)[1]
    return degree


# A user's crawler runs in Python, and takes the same steps through these.
_begin, _log_query = callable_from_python(begin), callable_from_python(_enter_in_log)


@kernel
def _answer_shuffled(
    server: Server, crawl: Crawl, alias: int, side: int
) -> tuple[int, bool, int, int]:
    count, more, degree, observed = answer(server, crawl, alias, side)
    shuffle(server.rng, crawl.reply[:count])
    return count, more, degree, observed

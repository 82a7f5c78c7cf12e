"""All that a crawler knows, in plain arrays. Nodes are numbered in the order they were observed."""

from typing import NamedTuple

import numpy as np

from netharvest.compiled.jit import inline
from netharvest.compiled.records import record_type
from netharvest.compiled.rng import new_rng, scramble
from netharvest.compiled.tournament import new_tournament
from netharvest.crawl.adaptive.memory import CLASSES, CLASSINGS, KIN, MOOD, TALLY, TRAITS
from netharvest.crawl.adaptive.model import SIGNALS
from netharvest.crawl.adaptive.prior import NARROW
from netharvest.crawl.models import Delivery, QueryModel
from netharvest.crawl.roster import ADAPTIVE, DE

WHOLE, PAGES, DRAW = (int(delivery) for delivery in Delivery)
OUT, IN = 0, 1  # A node's lists. In an undirected network it has only the first.
DIRECTIONS = ("out", "in")
NO_NODE = -1


STATUS = record_type(
    directed=np.bool_,
    sides=np.int64,  # How many of a node's lists can be asked for.
    delivery=np.int64,
    tells_degree=np.bool_,
    page_size=np.int64,
    budget=np.int64,
    kind=np.int64,  # From here on, the fields are those of one crawl.
    queries=np.int64,
    observed=np.int64,
    edges=np.int64,
    open=np.int64,
    current=np.int64,  # The node asked last.
    head=np.int64,  # Of `queue`.
    tail=np.int64,
    held=np.int64,  # Entries in `held`.
    arena_end=np.int64,
    jumps=np.int64,
)
_PROGRESS = STATUS.fields["kind"][1]  # type: ignore[index]
NODE = record_type(
    score=np.float64,  # Cash or PageRank; for the oracle, the true degree.
    degree=np.int32,  # Observed; in plus out where directed.
    tie=np.uint32,  # A random number that breaks ties.
    closed=np.bool_,
    done=np.uint8,  # A bit for each list that is finished.
    spent=np.bool_,  # Has fewer unobserved neighbours than fill a page, as far as is known.
    believed=np.bool_,  # A list was closed on an estimate.
)
LIST = record_type(
    size=np.float64,  # Told or estimated; 0 if neither.
    seen=np.int32,  # Entries observed, from either end.
    returned=np.int32,  # Distinct entries that this list's own replies held.
    asked=np.int32,
)
LINKS = record_type(
    start=np.int64,
    count=np.int32,
    room=np.int32,
    share=np.float64,  # The PageRank last passed along each link.
    stale=np.bool_,
)
PLACE = record_type(
    triangles=np.int64,
    degree=np.int32,  # As last counted in `by_degree`.
    stamp=np.int32,
    is_candidate=np.bool_,
    counted_open=np.bool_,
    counted_candidate=np.bool_,
)
PHASE = record_type(
    densify=np.float64,
    expand=np.float64,
    candidates=np.int64,
    parked_below=np.int64,
    highest=np.int64,  # The last three describe the degrees met on the opening walk.
    walked=np.int64,
    inverse_degrees=np.float64,
)


class Crawl(NamedTuple):
    status: np.ndarray  # One STATUS.
    nodes: np.ndarray
    lists: np.ndarray  # A LIST for each node and side, where lists come in parts.
    links: np.ndarray  # Where each node's observed neighbours lie in `arena`.
    arena: np.ndarray
    known_edges: np.ndarray  # A hash set, needed only where lists come in parts.
    reply: np.ndarray  # The latest reply.
    news: np.ndarray  # Flags for each entry of `reply`.
    queue: np.ndarray
    held: np.ndarray  # Nodes that a crawler has set aside.
    tree: np.ndarray
    rng: np.ndarray
    # Only for `de`.
    places: np.ndarray
    phase: np.ndarray
    by_degree: np.ndarray
    # Only for `adaptive`.
    traits: np.ndarray
    kin: np.ndarray
    mood: np.ndarray
    tallies: np.ndarray
    prior: np.ndarray
    belief: np.ndarray
    signals: np.ndarray


def allocate(
    model: QueryModel,
    page_size: int,
    budget: int,
    nodes: int,
    edges: int,
    longest_reply: int,
    prior: np.ndarray,
) -> Crawl:
    """Room for a crawl that observes at most this much. Pages that stay unused cost no memory."""
    slots = 1 if model.delivery == Delivery.WHOLE else 1 << (2 * edges).bit_length()
    status = np.zeros(1, STATUS)
    status["budget"], status["page_size"] = budget, page_size
    status["directed"], status["sides"] = model.directed, 1 + model.incoming
    status["delivery"], status["tells_degree"] = model.delivery, model.tells_degree
    return Crawl(
        status=status,
        nodes=np.zeros(nodes, NODE),
        lists=np.zeros((nodes, 2), LIST),
        links=np.zeros(nodes, LINKS),
        # A list that doubles as it grows has used under four times its length.
        arena=np.empty(8 * edges + 4 * nodes, np.uint32),
        known_edges=np.zeros(slots, np.int64),
        reply=np.empty(longest_reply, np.uint32),
        news=np.empty(longest_reply, np.uint8),
        queue=np.empty(nodes + 1, np.uint32),
        held=np.empty(nodes + 1, np.uint32),
        tree=new_tournament(nodes),
        rng=new_rng(0),
        places=np.zeros(nodes, PLACE),
        phase=np.zeros(1, PHASE),
        by_degree=np.zeros((nodes, 2), np.int32),
        traits=np.zeros(nodes, TRAITS),
        kin=np.zeros(2 * nodes, KIN),
        mood=np.zeros(1, MOOD),
        tallies=np.zeros(CLASSINGS * CLASSES, TALLY),
        prior=prior,
        belief=np.zeros((NARROW + 1, NARROW), np.float32),
        signals=np.zeros(SIGNALS, np.float32),
    )


@inline
def restart(crawl: Crawl, kind: int, seed: int) -> None:
    """Wipe what an earlier crawl left, and set up for the crawler `kind`."""
    status, used = crawl.status[0], crawl.status[0].observed
    crawl.nodes[:used].view(np.uint8)[:] = 0
    # Wiping what was never used would push the network out of the processor's cache.
    if status.delivery != WHOLE:
        crawl.lists[:used].view(np.uint8)[:] = 0
    if status.arena_end:
        crawl.links[:used].view(np.uint8)[:] = 0
    if status.kind == DE:
        crawl.places[:used].view(np.uint8)[:] = 0
        crawl.phase.view(np.uint8)[:] = 0
        crawl.by_degree[:used] = 0
    if status.kind == ADAPTIVE:
        crawl.traits[:used].view(np.uint8)[:] = 0
        crawl.kin[: 2 * used].view(np.uint8)[:] = 0
        crawl.mood.view(np.uint8)[:] = 0
        crawl.tallies.view(np.uint8)[:] = 0
        crawl.signals[:] = 0
    crawl.known_edges[:] = 0
    crawl.tree[1 : crawl.tree[0] + used] = 0
    crawl.status.view(np.uint8)[_PROGRESS:] = 0
    status.kind = kind
    crawl.rng[0] = scramble(np.uint64(seed ^ kind + 1))

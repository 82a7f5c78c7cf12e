"""Joining stubs at random into a simple graph.

A directed graph is wired as a bipartite one, between slot `node` for a node's tails and slot
`nodes + node` for its heads, so one routine serves both kinds.
"""

from typing import NamedTuple

import numpy as np

from netharvest.compiled.jit import inline, kernel
from netharvest.compiled.rng import below, shuffle

# How often the stubs that found no partner are dealt again.
_DEALS = 16
# How many tries one pair of stubs gets. A few can have no place at all.
_PATIENCE = 2000


class Wiring(NamedTuple):
    """The edges of one pool so far, as a neighbour list of fixed room for each slot."""

    start: np.ndarray
    filled: np.ndarray
    neighbours: np.ndarray
    barred: np.ndarray  # Slots with the same value here may not be joined.
    rng: np.ndarray


@kernel
def wire(
    stubs: np.ndarray,
    community: np.ndarray,
    pools: int,
    barred: np.ndarray,
    directed: bool,
    rng: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Edges between slots, `stubs[slot]` at each, within each of `pools` equal-`community` runs.

    `community` must be sorted. With one pool it is ignored. A stub that cannot be placed is left.
    """
    nodes = len(community)
    start = np.zeros(len(stubs) + 1, dtype=np.int64)
    for slot in range(len(stubs)):
        start[slot + 1] = start[slot] + stubs[slot]
    owners = np.empty(start[-1], dtype=np.int32)
    for slot in range(len(stubs)):
        owners[start[slot] : start[slot + 1]] = slot
    filled = np.zeros(len(stubs), dtype=np.int32)
    wiring = Wiring(start, filled, np.empty(start[-1], dtype=np.int32), barred, rng)
    sources = np.empty(start[-1] // 2, dtype=np.int32)
    targets = np.empty_like(sources)
    edges = first = 0
    for pool in range(pools):
        last = first
        while last < nodes and (pools == 1 or community[last] == pool):
            last += 1
        tails = owners[start[first] : start[last]]
        shuffle(rng, tails)
        if directed:
            heads = owners[start[nodes + first] : start[nodes + last]]
            shuffle(rng, heads)
        else:
            tails, heads = tails[: len(tails) // 2], tails[len(tails) // 2 :]
        made = _wire_pool(wiring, tails, heads, directed)
        for edge in range(made):
            sources[edges + edge], targets[edges + edge] = tails[edge], heads[edge] % nodes
        edges += made
        first = last
    return sources[:edges], targets[:edges]


@inline
def _wire_pool(wiring: Wiring, tails: np.ndarray, heads: np.ndarray, directed: bool) -> int:
    """Pair `tails` with `heads`, leave the edges at their front, and give how many there are."""
    pairs, made = min(len(tails), len(heads)), 0
    for _ in range(_DEALS):
        for pair in range(made, pairs):
            tail, head = tails[pair], heads[pair]
            if _may_join(wiring, tail, head):
                _join(wiring, tail, head)
                tails[pair], heads[pair] = tails[made], heads[made]
                tails[made], heads[made] = tail, head
                made += 1
        shuffle(wiring.rng, heads[made:])

    # Each pair left over takes one end from a random edge, and the end so freed takes its place,
    # until the two ends in hand may be joined. That also works where a community is nearly full.
    for pair in range(made, pairs):
        tail, head = tails[pair], heads[pair]
        for _ in range(_PATIENCE if made else 0):
            if _may_join(wiring, tail, head):
                _join(wiring, tail, head)
                tails[made], heads[made] = tail, head
                made += 1
                break
            edge = below(wiring.rng, made)
            if not directed and below(wiring.rng, 2):
                tails[edge], heads[edge] = heads[edge], tails[edge]
            if _may_join(wiring, tail, heads[edge]):
                _part(wiring, tails[edge], heads[edge])
                tails[edge], tail = tail, tails[edge]
            elif _may_join(wiring, tails[edge], head):
                _part(wiring, tails[edge], heads[edge])
                heads[edge], head = head, heads[edge]
            else:
                continue
            _join(wiring, tails[edge], heads[edge])
    return made


@inline
def _may_join(wiring: Wiring, one: int, other: int) -> bool:
    if wiring.barred[one] == wiring.barred[other]:
        return False
    if wiring.filled[one] > wiring.filled[other]:
        one, other = other, one
    first, joined = np.uint64(wiring.start[one]), 0
    for entry in range(np.uint64(wiring.filled[one])):  # No early exit, so that it is vectorised.
        joined |= wiring.neighbours[first + np.uint64(entry)] == other
    return joined == 0


@inline
def _join(wiring: Wiring, one: int, other: int) -> None:
    for slot, neighbour in ((one, other), (other, one)):
        wiring.neighbours[wiring.start[slot] + wiring.filled[slot]] = neighbour
        wiring.filled[slot] += 1


@inline
def _part(wiring: Wiring, one: int, other: int) -> None:
    for slot, neighbour in ((one, other), (other, one)):
        entry = wiring.start[slot]
        while wiring.neighbours[entry] != neighbour:
            entry += 1
        wiring.filled[slot] -= 1
        wiring.neighbours[entry] = wiring.neighbours[wiring.start[slot] + wiring.filled[slot]]

"""The order in which Radicchi's method removes edges.

Edges are numbered in the order that breaks ties. Each is in a tournament tree under a key that
is higher the lower its coefficient. Losing a cycle lowers a coefficient, and is entered when the
round ends.
Losing a degree raises it, and is only noticed if the edge comes to the top.
"""

from typing import NamedTuple

import numpy as np

from netharvest.compiled.jit import inline, kernel
from netharvest.compiled.tournament import (
    ABSENT,
    new_tournament,
    raise_key,
    set_key,
    top_item,
    top_key,
)

ONE_AT_A_TIME = -1.0
_NO_EDGE = -1
_INFINITY_BITS = 0x7FF0_0000_0000_0000
_NOISE_BITS = 16


class Remains(NamedTuple):
    """What is left of the graph. An edge's coefficient is (cycles * gain + base) / s."""

    sources: np.ndarray
    targets: np.ndarray
    gain: np.ndarray
    base: np.ndarray
    cycles: np.ndarray
    start: np.ndarray
    degree: np.ndarray
    neighbour: np.ndarray
    edge: np.ndarray  # The number of the edge to each entry of `neighbour`.
    edge_to: np.ndarray  # While a node is marked: its edge to each other node.
    changed: np.ndarray  # A count, then the edges that have lost a cycle in this round.
    is_changed: np.ndarray
    tree: np.ndarray
    squares: bool


def removal_order(
    nodes: int,
    sources: np.ndarray,
    targets: np.ndarray,
    gain: np.ndarray,
    base: np.ndarray,
    squares: bool,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The edges in the order removed, and the round in which each of those went."""
    edges, ends = len(sources), np.append(sources, targets)
    by_node = np.argsort(ends, kind="stable")
    degree = np.bincount(ends, minlength=nodes)
    remains = Remains(
        sources,
        targets,
        gain,
        base,
        cycles=np.zeros(edges, dtype=np.int64),
        start=np.cumsum(degree) - degree,
        degree=degree,
        neighbour=np.append(targets, sources)[by_node].view(np.uint32),
        edge=(by_node % max(edges, 1)).astype(np.int32),
        edge_to=np.full(nodes, _NO_EDGE, dtype=np.int32),
        changed=np.zeros(edges + 2, dtype=np.uint32),
        is_changed=np.zeros(edges, dtype=np.bool_),
        tree=new_tournament(edges),
        squares=squares,
    )
    order, rounds = np.empty(edges, dtype=np.int64), np.empty(edges, dtype=np.int64)
    _remove_all(remains, float(tolerance), order, rounds)
    return order, rounds


@kernel
def _remove_all(remains: Remains, tolerance: float, order: np.ndarray, rounds: np.ndarray) -> None:
    _remove_in_rounds(remains, tolerance, order, rounds)


@inline
def _remove_in_rounds(
    remains: Remains, tolerance: float, order: np.ndarray, rounds: np.ndarray
) -> None:
    for edge in range(len(order)):
        remains.cycles[edge] = _visit_cycles(remains, edge, False)
        raise_key(remains.tree, edge, _key(_coefficient(remains, edge)))
    removed = this_round = 0
    while removed < len(order):
        first, edge = removed, _lowest(remains)
        last_key = _key(_coefficient(remains, edge) * (1 + tolerance))
        while True:
            set_key(remains.tree, edge, ABSENT)
            order[removed], rounds[removed] = edge, this_round
            removed += 1
            if tolerance == ONE_AT_A_TIME or removed == len(order):
                break
            edge = _lowest(remains)
            if top_key(remains.tree) < last_key:
                break
        for taken in range(first, removed):
            remains.is_changed[order[taken]] = True  # For good, which keeps it out of the tree.
        for taken in range(first, removed):
            edge = order[taken]
            _detach(remains, remains.sources[edge], edge)
            _detach(remains, remains.targets[edge], edge)
            _visit_cycles(remains, edge, True)
        for position in range(1, remains.changed[0] + 1):
            edge = remains.changed[position]
            remains.is_changed[edge] = False
            raise_key(remains.tree, edge, _key(_coefficient(remains, edge)))
        remains.changed[0] = 0
        this_round += 1


@inline
def _lowest(remains: Remains) -> int:
    while True:
        edge = top_item(remains.tree)
        key = _key(_coefficient(remains, edge))
        if key == top_key(remains.tree):
            return edge
        set_key(remains.tree, edge, key)


@inline
def _coefficient(remains: Remains, edge: int) -> float:
    one = remains.degree[remains.sources[edge]] - 1
    other = remains.degree[remains.targets[edge]] - 1
    possible = one * other if remains.squares else min(one, other)
    return (remains.cycles[edge] * remains.gain[edge] + remains.base[edge]) / possible


@inline
def _key(coefficient: float) -> int:
    """Rounded, so that coefficients that are equal on paper tie. Infinity gets the lowest key."""
    bits = int(np.float64(coefficient).view(np.int64))
    return 1 + ((_INFINITY_BITS - bits + (1 << _NOISE_BITS - 1)) >> _NOISE_BITS)


@inline
def _visit_cycles(remains: Remains, edge: int, breaking: bool) -> int:
    """Count the cycles through `edge`. If `breaking`, take each from its other edges' counts."""
    one, other = remains.sources[edge], remains.targets[edge]
    if remains.degree[one] > remains.degree[other]:
        one, other = other, one
    near, far = (other, one) if remains.squares else (one, other)
    for entry in range(remains.start[near], remains.start[near] + remains.degree[near]):
        remains.edge_to[remains.neighbour[entry]] = remains.edge[entry]
    remains.edge_to[far] = _NO_EDGE
    if remains.squares:
        found = 0
        for entry in range(remains.start[far], remains.start[far] + remains.degree[far]):
            if remains.neighbour[entry] != near:
                closed = _close_paths(remains, remains.neighbour[entry], breaking)
                found += closed
                if breaking and closed:
                    _lose(remains, remains.edge[entry], closed)
    else:
        found = _close_paths(remains, far, breaking)
    for entry in range(remains.start[near], remains.start[near] + remains.degree[near]):
        remains.edge_to[remains.neighbour[entry]] = _NO_EDGE
    return found


@inline
def _close_paths(remains: Remains, node: int, breaking: bool) -> int:
    """Count the two-edge paths from `node` to the marked node."""
    found, first = 0, np.uint64(remains.start[node])
    for position in range(np.uint64(remains.degree[node])):
        entry = first + np.uint64(position)
        closing = remains.edge_to[remains.neighbour[entry]]
        found += closing != _NO_EDGE
        if breaking and closing != _NO_EDGE:
            _lose(remains, closing, 1)
            _lose(remains, remains.edge[entry], 1)
    return found


@inline
def _lose(remains: Remains, edge: int, cycles: int) -> None:
    remains.cycles[edge] -= cycles
    if not remains.is_changed[edge]:
        remains.is_changed[edge] = True
        remains.changed[0] += 1
        remains.changed[remains.changed[0]] = edge


@inline
def _detach(remains: Remains, node: int, edge: int) -> None:
    entry = remains.start[node]
    while remains.edge[entry] != edge:
        entry += 1
    remains.degree[node] -= 1
    last = remains.start[node] + remains.degree[node]
    remains.neighbour[entry], remains.edge[entry] = remains.neighbour[last], remains.edge[last]

"""What remains of a graph as its edges go, with the number of short cycles through each.

An edge has an entry in the row of each end, and its cycles are the sum of what the two entries
hold. So removing an edge writes only along the rows that it reads, which are in the cache.
"""

from typing import NamedTuple

import numpy as np

from netharvest.compiled.jit import inline, kernel
from netharvest.graph.core import Graph
from netharvest.parallel import thread_map, usable_threads

_UNMARKED = np.uint32(2**32 - 1)


class Remains(NamedTuple):
    start: np.ndarray
    degree: np.ndarray
    # For each entry of a row:
    neighbour: np.ndarray
    twin: np.ndarray
    cycles: np.ndarray
    edge: np.ndarray
    gain: np.ndarray
    key: np.ndarray  # A lower bound on the coefficient, while `cycles` is at least `floor`.
    floor: np.ndarray
    # For each edge, either of its entries:
    entry_of: np.ndarray
    # While a node is marked, its entry for each other node:
    entry_to: np.ndarray
    # A count, then the nodes whose rows hold a changed coefficient:
    changed: np.ndarray
    is_changed: np.ndarray
    squares: bool


def whole_graph(
    graph: Graph, number: np.ndarray, gain: np.ndarray, squares: bool, threads: int | None
) -> Remains:
    """`number` and `gain` are given for the edges in the order of `graph.edge_arrays`."""
    entries = len(graph.indices)
    remains = Remains(
        start=graph.indptr[:-1].astype(np.uint32),
        degree=graph.degrees.astype(np.int32),
        neighbour=graph.indices.astype(np.uint32),
        twin=np.empty(entries, dtype=np.uint32),
        cycles=np.zeros(entries, dtype=np.int32),
        edge=np.empty(entries, dtype=np.uint32),
        gain=np.empty(entries),
        key=np.zeros(entries, dtype=np.int64),
        floor=np.zeros(entries, dtype=np.int32),
        entry_of=np.empty(graph.edges, dtype=np.uint32),
        entry_to=np.full(graph.nodes, _UNMARKED),
        changed=np.zeros(graph.nodes + 1, dtype=np.uint32),
        is_changed=np.zeros(graph.nodes, dtype=np.bool_),
        squares=squares,
    )
    _pair_entries(remains, number, gain)
    shares = usable_threads(threads)
    thread_map(
        lambda first: _count(remains._replace(entry_to=remains.entry_to.copy()), first, shares),
        range(shares),
        threads,
        "counting cycles",
    )
    return remains


@kernel
def _pair_entries(remains: Remains, number: np.ndarray, gain: np.ndarray) -> None:
    next_twin, position = remains.start.copy(), 0
    for node in range(len(remains.start)):
        for entry in range(next_twin[node], row_end(remains, node)):
            twin = next_twin[remains.neighbour[entry]]
            next_twin[remains.neighbour[entry]] += 1
            remains.twin[entry], remains.twin[twin] = twin, entry
            remains.edge[entry] = remains.edge[twin] = number[position]
            remains.gain[entry] = remains.gain[twin] = gain[position]
            remains.entry_of[number[position]] = entry
            position += 1
        note_change(remains, node)


@kernel
def _count(remains: Remains, first: int, step: int) -> None:
    for hub in range(first, len(remains.start), step):
        _count_at(remains, hub)


@inline
def row_end(remains: Remains, node: int) -> int:
    return np.uint32(remains.start[node] + remains.degree[node])  # type: ignore[return-value]


@inline
def hub_of(remains: Remains, edge: int) -> int:
    """The end with the longer row. It is marked once, and the shorter rows are read against it."""
    entry = remains.entry_of[edge]
    one, other = remains.neighbour[entry], remains.neighbour[remains.twin[entry]]
    return one if _outranks(remains, one, other) else other


@inline
def note_change(remains: Remains, node: int) -> None:
    if not remains.is_changed[node]:
        remains.is_changed[node] = True
        remains.changed[0] += 1
        remains.changed[remains.changed[0]] = node


@inline
def mark(remains: Remains, node: int, marked: bool) -> None:
    for entry in range(remains.start[node], row_end(remains, node)):
        remains.entry_to[remains.neighbour[entry]] = entry if marked else _UNMARKED


@inline
def remove(remains: Remains, hub: int, edge: int) -> None:
    """Take out an edge of the marked node `hub`, and the cycles through it."""
    entry = remains.entry_of[edge]
    entry = remains.twin[entry] if remains.neighbour[entry] == hub else entry
    far, twin = remains.neighbour[entry], remains.twin[entry]
    _detach(remains, far, twin)
    _detach(remains, hub, entry)
    remains.entry_to[remains.neighbour[entry]] = entry
    remains.entry_to[far] = _UNMARKED
    if not remains.squares:
        _break_paths(remains, far)
        return
    for step in range(remains.start[far], row_end(remains, far)):
        broken = _break_paths(remains, remains.neighbour[step])
        if broken:
            remains.cycles[step] -= broken
            note_change(remains, remains.neighbour[step])


@inline
def _outranks(remains: Remains, one: int, other: int) -> bool:
    return (remains.degree[one], one) > (remains.degree[other], other)


@inline
def _count_at(remains: Remains, hub: int) -> None:
    mark(remains, hub, True)
    for entry in range(remains.start[hub], row_end(remains, hub)):
        far = remains.neighbour[entry]
        if not _outranks(remains, hub, far):
            continue
        if remains.squares:
            for step in range(remains.start[far], row_end(remains, far)):
                if remains.neighbour[step] != hub:  # One of its paths turns back through `far`.
                    remains.cycles[entry] += _count_paths(remains, remains.neighbour[step]) - 1
        else:
            remains.cycles[entry] = _count_paths(remains, far)
    mark(remains, hub, False)


@inline
def _count_paths(remains: Remains, node: int) -> int:
    """The two-edge paths from `node` to the marked node."""
    found = 0
    for entry in range(remains.start[node], row_end(remains, node)):
        found += remains.entry_to[remains.neighbour[entry]] != _UNMARKED
    return found


@inline
def _break_paths(remains: Remains, node: int) -> int:
    """Count those paths, and take a cycle from both edges of each."""
    found = 0
    for entry in range(remains.start[node], row_end(remains, node)):
        closing = remains.entry_to[remains.neighbour[entry]]
        closes = closing != _UNMARKED  # Too even a chance to branch on.
        found += closes
        remains.cycles[entry] -= closes
        remains.cycles[closing if closes else np.uint32(entry)] -= closes
    return found


@inline
def _detach(remains: Remains, node: int, entry: int) -> None:
    """Fill the entry with the last of its row."""
    note_change(remains, node)
    remains.degree[node] -= 1
    last = row_end(remains, node)
    if last != entry:
        remains.neighbour[entry], remains.twin[entry] = remains.neighbour[last], remains.twin[last]
        remains.cycles[entry], remains.gain[entry] = remains.cycles[last], remains.gain[last]
        remains.key[entry], remains.floor[entry] = remains.key[last], remains.floor[last]
        remains.edge[entry] = remains.edge[last]
        remains.twin[remains.twin[entry]] = remains.entry_of[remains.edge[entry]] = entry

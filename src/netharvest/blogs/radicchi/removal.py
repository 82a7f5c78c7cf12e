"""The order in which Radicchi's method removes edges.

Only coefficients up to a horizon, just above the lowest, are kept exact. Any other edge has a lower
bound, which holds until either of its entries has lost a set number of cycles. Losing a degree can
only raise a coefficient.

The heap holds nodes, each under the lowest key of its row when that was last read. Rows that lost
anything are read after each round, so no edge is lower than both of its ends say. Edges are
numbered in the order that breaks ties.
"""

import heapq

import numpy as np

from netharvest.blogs.radicchi.cycles import Remains, hub_of, mark, note_change, remove, row_end
from netharvest.compiled.jit import inline, kernel

ONE_AT_A_TIME = -1.0
_NOISE_BITS = 16
_EDGE_BITS = 32
_WAITING = -1
_HEADROOM = 1.02


@kernel
def removal_order(
    remains: Remains, scaled: bool, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """The edges in the order removed, and the round in which each edge went.

    A coefficient is (cycles + 1) * gain / s if `scaled`, and otherwise (cycles * gain + 1) / s.
    """
    edges = len(remains.entry_of)
    order, round_of = np.empty(edges, dtype=np.int64), np.full(edges, _WAITING)
    # A row tells the truth up to the horizon if it was read at this time. Each round, and each
    # move of the horizon, is a new time.
    read_at, time, horizon = np.full(len(remains.start), -1), 0, 0
    heap = [(0, 0, 0, 0) for _ in range(0)]
    due = np.empty(len(remains.start) + 1, dtype=np.uint32)
    removed = this_round = 0

    def read(node: int, time: int, horizon: int) -> None:
        read_at[node] = time
        if remains.degree[node]:
            key = _read_row(remains, node, scaled, horizon, due)
            edge = _first_edge_at(remains, node, key) if tolerance == ONE_AT_A_TIME else 0
            heapq.heappush(heap, (key, edge, node, time))

    while removed < edges:
        time += 1
        for position in range(1, remains.changed[0] + 1):
            remains.is_changed[remains.changed[position]] = False
            read(np.int64(remains.changed[position]), time, horizon)  # type: ignore[arg-type]
        remains.changed[0] = 0
        first, limit = removed, 0
        while heap and (removed == first or heap[0][0] <= limit):
            key, edge, node, when = heapq.heappop(heap)
            if when != read_at[node]:
                continue
            if removed == first:
                limit = key if tolerance <= 0 else _key(_value(key + 1) * (1 + tolerance))
                if limit > horizon:
                    time, horizon = time + 1, max(limit, _key(_value(limit) * _HEADROOM))
            if when != time:
                read(node, time, horizon)
            elif tolerance == ONE_AT_A_TIME:
                order[removed], round_of[edge] = edge, this_round
                removed += 1
                break
            else:
                for entry in range(remains.start[node], row_end(remains, node)):
                    if remains.key[entry] <= limit and round_of[remains.edge[entry]] == _WAITING:
                        order[removed] = remains.edge[entry]
                        round_of[remains.edge[entry]] = this_round
                        removed += 1
                note_change(remains, node)
        going = order[first:removed]
        for position in range(len(going)):
            going[position] |= np.int64(hub_of(remains, going[position])) << _EDGE_BITS
        if len(going) > 1:
            going.sort()
        _remove_by_hub(remains, going)
        this_round += 1
    return order, round_of


@inline
def _read_row(remains: Remains, node: int, scaled: bool, horizon: int, due: np.ndarray) -> int:
    """Renew the keys that are near or no longer hold, and give the lowest key."""
    # Listed first, so that the renewals can wait for memory side by side.
    count, least = np.uint32(0), np.iinfo(np.int64).max
    for entry in range(remains.start[node], row_end(remains, node)):
        due[count] = entry
        count += (remains.key[entry] <= horizon) | (remains.cycles[entry] < remains.floor[entry])
        count = np.uint32(count)
    for position in range(count):
        _renew(remains, node, due[position], scaled, horizon)
    for entry in range(remains.start[node], row_end(remains, node)):
        least = min(least, remains.key[entry])
    return least


@inline
def _first_edge_at(remains: Remains, node: int, key: int) -> int:
    first = len(remains.entry_of)
    for entry in range(remains.start[node], row_end(remains, node)):
        if remains.key[entry] == key:
            first = min(first, remains.edge[entry])
    return first


@inline
def _renew(remains: Remains, node: int, entry: int, scaled: bool, horizon: int) -> None:
    """Between them, the two entries may lose half of the cycles that keep the edge far."""
    one, other = remains.degree[node] - 1, remains.degree[remains.neighbour[entry]] - 1
    possible = one * other if remains.squares else min(one, other)
    twin, gain = remains.twin[entry], remains.gain[entry]
    cycles, base = remains.cycles[entry] + remains.cycles[twin], gain if scaled else 1.0
    spare = (cycles * gain + base - _value(horizon + 1) * possible) / gain
    slack = int(min(spare, cycles) / 4) if spare > 0 else 0
    remains.floor[entry] = remains.cycles[entry] - slack
    remains.floor[twin] = remains.cycles[twin] - slack
    remains.key[entry] = _key(((cycles - 2 * slack) * gain + base) / possible)


@inline
def _key(coefficient: float) -> int:
    """Rounded, so that coefficients that are equal on paper tie."""
    return (int(np.float64(coefficient).view(np.int64)) + (1 << _NOISE_BITS - 1)) >> _NOISE_BITS


@inline
def _value(key: int) -> float:
    return np.int64(min(key, _key(np.inf)) << _NOISE_BITS).view(np.float64)


@inline
def _remove_by_hub(remains: Remains, going: np.ndarray) -> None:
    """`going` is sorted, with each edge's hub in the high bits, which are cleared here."""
    position = 0
    while position < len(going):
        hub = going[position] >> _EDGE_BITS
        mark(remains, hub, True)
        while position < len(going) and going[position] >> _EDGE_BITS == hub:
            going[position] &= (1 << _EDGE_BITS) - 1
            remove(remains, hub, going[position])
            position += 1
        mark(remains, hub, False)

"""From each blog's earlier partners to sorted rows that hold every pair twice."""

import numpy as np

from netharvest.compiled.jit import kernel
from netharvest.parallel import even_spans, thread_map

Block = tuple[np.ndarray, np.ndarray, np.ndarray]
"""For some blogs in a row: where each one's partners end, the partners in order, their weights."""
_SPANS = 8  # Even for one thread, so that the rows being written stay in the cache.


def symmetric_rows(blocks: list[Block], threads: int | None) -> Block:
    earlier = np.concatenate([np.diff(ends, prepend=0) for ends, _, _ in blocks])
    later = np.zeros(len(earlier), dtype=np.int64)
    for _, partners, _ in blocks:
        _count(partners, later)
    indptr = np.concatenate([[0], np.cumsum(earlier + later)])
    indices, weights = np.empty(indptr[-1], dtype=np.int32), np.empty(indptr[-1])
    free = indptr[:-1] + earlier

    def fill(span: tuple[int, int]) -> None:
        first = 0
        for block in blocks:
            _fill(*block, first, *span, indptr, free, indices, weights)
            first += len(block[0])

    thread_map(fill, even_spans(np.cumsum(later) - later, _SPANS), threads, "sorting pairs")
    return indptr, indices, weights


@kernel
def _count(partners: np.ndarray, times: np.ndarray) -> None:
    for other in partners:
        times[np.uint32(other)] += 1


@kernel
def _fill(
    ends: np.ndarray,
    partners: np.ndarray,
    sums: np.ndarray,
    first: int,
    low: int,
    high: int,
    indptr: np.ndarray,
    free: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Write both entries of the pairs whose earlier blog is from `low` to `high`."""
    for row in range(len(ends)):
        start = ends[row - 1] if row else 0
        own = partners[start : ends[row]]
        for place in range(np.searchsorted(own, low), np.searchsorted(own, high)):
            other, weight = np.uint32(own[place]), sums[start + place]
            here, there = np.uint64(indptr[first + row] + place), np.uint64(free[other])
            indices[here], indices[there] = other, first + row
            weights[here] = weights[there] = weight
            free[other] += 1

"""Where trials start."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from netharvest.compiled.jit import kernel
from netharvest.crawl.models import QueryModel
from netharvest.graph.core import Graph, numbered_names
from netharvest.seeds import derive_seed


def draw_starts(
    graph: Graph, model: QueryModel, budget: int, trials: int, seed: int
) -> tuple[list[int], bool]:
    """A start for each trial, and whether they had to be drawn from the highest out-degrees.

    Where only out-links can be followed, a start must reach `budget` nodes, itself included.
    """
    generators = [np.random.default_rng(derive_seed(seed, "start", each)) for each in range(trials)]
    if model.incoming or not model.directed:
        return [int(rng.integers(graph.nodes)) for rng in generators], False

    count, component = connected_components(graph.matrix(), connection="strong")
    condensed = Graph.from_edges(
        numbered_names(count), component[graph.tails()], component[graph.indices], directed=True
    )
    sizes, verdicts = np.bincount(component), np.zeros(count, dtype=np.int8)
    starts = []
    for rng in generators:
        order = rng.permutation(graph.nodes)
        first = _first_that_reaches(
            condensed.indptr, condensed.indices, sizes, component[order], budget, verdicts
        )
        if first < 0:
            ties = np.random.default_rng(derive_seed(seed, "start")).random(graph.nodes)
            top = np.lexsort((ties, -graph.degrees))[: max(1, graph.nodes // 10)]
            return [int(rng.choice(top)) for rng in generators], True
        starts.append(int(order[first]))
    return starts, False


@kernel
def _first_that_reaches(
    indptr: np.ndarray,
    indices: np.ndarray,
    sizes: np.ndarray,
    candidates: np.ndarray,
    needed: int,
    verdicts: np.ndarray,
) -> int:
    """The position of the first strong component in `candidates` that reaches `needed` nodes.

    `verdicts` remembers failures (-1) between calls. All that a failure reaches fails too.
    """
    visited_by = np.full(len(sizes), -1)
    queue = np.empty(len(sizes), dtype=np.int64)
    for position in range(len(candidates)):
        origin = candidates[position]
        if verdicts[origin] < 0:
            continue
        queue[0], visited_by[origin] = origin, position
        head, tail, reached = 0, 1, sizes[origin]
        while head < tail and reached < needed:
            for entry in range(indptr[queue[head]], indptr[queue[head] + 1]):
                other = indices[entry]
                if visited_by[other] != position:
                    queue[tail], visited_by[other] = other, position
                    tail += 1
                    reached += sizes[other]
            head += 1
        if reached >= needed:
            return position
        for entry in range(tail):
            verdicts[queue[entry]] = -1
    return -1

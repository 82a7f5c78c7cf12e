"""`pr` beside recomputing with SciPy after every query. Goal: 100×, and coverage within 1 point."""

import time
from functools import partial

import numpy as np
from scipy.sparse import coo_array

from benchmarks.measuring import Rows, ratio, seconds
from benchmarks.networks import real_networks, runner
from netharvest import Graph

MOST_QUERIES = 1000
STARTS = range(0, 1000, 50)


def recomputing(graph: Graph, start: int, budget: int) -> int:
    """Power iteration on the observed graph alone, started from the previous ranks."""
    rng = np.random.default_rng(start)
    alias, node_of = np.full(graph.nodes, -1), np.empty(graph.nodes, dtype=int)
    tails, heads = np.empty((2, len(graph.indices)), dtype=np.int32)
    closed, ranks = np.zeros(graph.nodes, dtype=bool), np.ones(graph.nodes)
    alias[start], node_of[0], observed, arcs, chosen = 0, start, 1, 0, 0
    for _ in range(budget):
        closed[chosen], node = True, node_of[chosen]
        reply = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
        new = reply[alias[reply] < 0]
        alias[new] = np.arange(observed, observed + len(new))
        node_of[observed : observed + len(new)] = new
        observed += len(new)
        others = alias[reply][~closed[alias[reply]]]
        for ends in ((chosen, others), (others, chosen)):
            tails[arcs : arcs + len(others)], heads[arcs : arcs + len(others)] = ends
            arcs += len(others)
        shares = 0.85 / np.bincount(tails[:arcs])[tails[:arcs]]
        step = coo_array((shares, (heads[:arcs], tails[:arcs])), (observed, observed)).tocsr()
        current, change = ranks[:observed], np.inf
        while change > 1e-4 * current.sum():
            following = 1 + step @ current
            change, current = np.abs(following - current).sum(), following
        ranks[:observed] = current
        candidates = np.where(closed[:observed], 0, current)
        chosen = rng.choice(np.flatnonzero(candidates >= candidates.max() * (1 - 1e-9)))
    return observed


def rows() -> Rows:
    for name, graph in real_networks():
        budget = min(graph.nodes // 10, MOST_QUERIES)
        compiled = runner(graph, budget)
        ours = sum(seconds(partial(compiled.run, "pr", start, start)) for start in STARTS)
        began = time.perf_counter()
        exact = np.mean([recomputing(graph, start, budget) for start in STARTS]) / graph.nodes
        theirs = time.perf_counter() - began
        found = [compiled.run("pr", s, seed).observed[-1] for s in STARTS for seed in range(5)]
        yield {
            "network": name,
            "queries": budget,
            "speed": ratio(theirs, ours, 100),
            "coverage, ours / SciPy": f"{np.mean(found) / graph.nodes:.1%} / {exact:.1%}",
        }

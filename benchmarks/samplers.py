"""Beside littleballoffur on its faster backend, to a sample of half the nodes. Goal: 50×."""

from functools import partial

import littleballoffur
import networkit
import networkx as nx
import numpy as np

from benchmarks.measuring import Rows, ratio, seconds
from benchmarks.networks import real_networks, runner
from netharvest import Graph

PEERS = {
    "bfs": littleballoffur.BreadthFirstSearchSampler,
    "dfs": littleballoffur.DepthFirstSearchSampler,
    "rw": littleballoffur.RandomWalkSampler,
    # Its snowball keeps a number of neighbours rather than a share, and hangs if it runs dry.
    "sb": littleballoffur.SnowBallSampler,
}
STARTS = (0, 101, 202, 303, 404)


def rows() -> Rows:
    for name, graph in real_networks():
        size, plain = graph.nodes // 2, nx.from_scipy_sparse_array(graph.matrix())
        backends = (plain, networkit.nxadapter.nx2nk(plain))
        row: dict[str, object] = {"network": name}
        visits = {}
        for crawler, peer in PEERS.items():
            theirs = min(
                sum(seconds(partial(peer(size).sample, each, start), 3) for start in STARTS)
                for each in backends
            )
            row[crawler] = ratio(theirs, _ours(graph, crawler, size, by_visits=False), 50)
            if crawler in ("dfs", "rw"):
                # These two of its samplers count only the nodes that they stand on.
                ours = _ours(graph, crawler, size, by_visits=True)
                visits[f"{crawler}, querying as many"] = ratio(theirs, ours)
        yield row | visits


def _ours(graph: Graph, crawler: str, size: int, by_visits: bool) -> float:
    total = 0.0
    for start in STARTS:
        observed = runner(graph, size).run(crawler, start, start).observed
        budget = size if by_visits else int(np.searchsorted(observed, size)) + 1
        total += seconds(partial(runner(graph, budget).run, crawler, start, start), 10)
    return total

"""Beside plain Python with a heap, at a 10% budget. Goal: 30×."""

import random
from functools import partial
from heapq import heappop, heappush

import numpy as np

from benchmarks.measuring import Rows, ratio, seconds
from benchmarks.networks import real_networks, runner

STARTS = range(0, 1000, 100)


def plain_greedy(neighbours: list[list[int]], start: int, budget: int, opic: bool) -> list[int]:
    """Nodes observed after each query. Outdated heap entries are skipped, not removed."""
    coin = random.Random(start).random
    priority, closed, heap, curve = {start: 1.0}, set(), [(-1.0, 0.0, start)], []
    initial = 1.0 if opic else 0
    while heap and len(curve) < budget:
        node = heappop(heap)[2]
        if node in closed:
            continue
        closed.add(node)
        gain = priority[node] / len(neighbours[node]) if opic else 1
        for other in neighbours[node]:
            if other not in closed:
                priority[other] = raised = priority.get(other, initial) + gain
                heappush(heap, (-raised, coin(), other))
        curve.append(len(priority))
    return curve


def rows() -> Rows:
    for name, graph in real_networks():
        budget = graph.nodes // 10
        lists = [each.tolist() for each in np.split(graph.indices, graph.indptr[1:-1])]
        row: dict[str, object] = {"network": name}
        for crawler in ("mod", "opic"):
            compiled = runner(graph, budget)
            theirs = [partial(plain_greedy, lists, s, budget, crawler == "opic") for s in STARTS]
            ours = [partial(compiled.run, crawler, start, start) for start in STARTS]
            row[crawler] = ratio(sum(map(seconds, theirs)), sum(map(seconds, ours)), 30)
            found = ([run().observed[-1] for run in ours], [run()[-1] for run in theirs])
            row[f"{crawler} coverage, ours / plain"] = " / ".join(
                f"{np.mean(each) / graph.nodes:.1%}" for each in found
            )
        yield row

"""Radicchi's method from end to end."""

import numpy as np

from netharvest.blogs.methods import Method
from netharvest.blogs.radicchi.dendrogram import Dendrogram, build_dendrogram
from netharvest.blogs.radicchi.removal import ONE_AT_A_TIME, removal_order
from netharvest.blogs.radicchi.splits import split_tree
from netharvest.errors import require
from netharvest.graph.core import Graph


def radicchi(graph: Graph, method: Method) -> Dendrogram:
    """Remove the edge of lowest coefficient until none is left, and keep the splits that count."""
    sources, targets, weights, rounds = removals(graph, method)
    tree = split_tree(graph.nodes, sources, targets, weights, rounds, method.definition == "strong")
    return build_dendrogram(graph, tree, rounds)


def removals(graph: Graph, method: Method) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The edges' sources, targets, weights and rounds, in the order removed."""
    require(not graph.directed, "Radicchi's method needs an undirected graph")
    sources, targets, weights = graph.edge_arrays()
    if weights is None or not len(weights):
        weights = np.ones(len(sources))
    else:
        require((np.isfinite(weights) & (weights > 0)).all(), "weights must be positive")
        weights = weights / weights.mean()
    # The lighter edge goes first, then the first by name. Weights that differ by rounding tie.
    order = np.argsort(weights)
    rank = np.empty(len(weights), dtype=np.int64)
    rank[order] = np.cumsum(np.diff(weights[order], prepend=0) > 1e-11 * weights[order])
    order = np.argsort(rank, kind="stable")
    sources, targets, weights, rank = sources[order], targets[order], weights[order], rank[order]
    lighter = np.searchsorted(rank, rank)
    weights = weights[lighter]

    gain = base = np.ones(len(weights))
    if method.weighting == "multiply":
        gain = base = weights
    elif method.weighting == "distance":
        gain = base = 1 / np.sqrt(2 * (1 - lighter / max(len(weights), 1)))
    elif method.weighting == "triangles":
        gain = weights
    tolerance = method.tolerance if method.name == "radicchi-batch" else ONE_AT_A_TIME
    squares = method.cycles == "squares"
    order, rounds = removal_order(graph.nodes, sources, targets, gain, base, squares, tolerance)
    return sources[order], targets[order], weights[order], rounds

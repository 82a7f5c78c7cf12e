"""Subscriptions: a directed Graph with an arc from each blog to each feed that it reads."""

from dataclasses import replace

import numpy as np

from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource, read_edges


def read_subscriptions(
    source: GraphSource, undirected: bool = False, header: bool | None = None
) -> Graph:
    """A row `blog, feed` or a link is a subscription; an undirected link counts both ways.

    A row with the same name twice is kept: a blog may read its own feed, and where blogs and feeds
    are both numbered, equal numbers mean nothing.
    """
    if isinstance(source, Graph) and source.directed and not undirected:
        return source
    edges = read_edges(source, header)
    if undirected:
        edges = replace(edges, directed=False)
    return edges.graph(directed=True, keep_loops=True)


def subscribing(subscriptions: Graph) -> np.ndarray:
    """Which nodes are blogs with at least one subscription."""
    return subscriptions.degrees > 0

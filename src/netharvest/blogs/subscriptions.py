"""Subscriptions: a directed Graph with an arc from each blog to each feed that it reads."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from netharvest.errors import InputError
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


def readers_of(subscriptions: Graph) -> np.ndarray:
    return np.bincount(subscriptions.indices, minlength=subscriptions.nodes)


def blog_names(subscriptions: Graph) -> pd.Series:
    return subscriptions.names.filter(subscribing(subscriptions)).to_pandas()


def keep_subscriptions(subscriptions: Graph, keep: np.ndarray) -> Graph:
    """The same nodes, with the arcs where the mask `keep` is true."""
    indptr = np.concatenate([[0], np.cumsum(keep)])[subscriptions.indptr]
    return Graph(subscriptions.names, indptr, subscriptions.indices[keep], True)


def find_blogs(subscriptions: Graph, names: Iterable[object]) -> np.ndarray:
    """The nodes of these names, each of which must be a subscribing blog."""
    wanted = [names] if isinstance(names, str) else [str(name) for name in names]
    known = pd.Index(subscriptions.names.to_pandas())
    nodes = known.get_indexer(wanted)
    if (nodes < 0).any():  # A name that has been through a table has lost any blanks around it.
        trimmed = {name.strip(): node for node, name in enumerate(known) if name != name.strip()}
        nodes = np.where(nodes < 0, [trimmed.get(name, -1) for name in wanted], nodes)
    unknown = np.flatnonzero((nodes < 0) | ~subscribing(subscriptions)[nodes])
    if len(unknown):
        raise InputError(
            f"no blog called '{wanted[unknown[0]]}' subscribes to anything. "
            f"Blogs are named like '{blog_names(subscriptions).iloc[0]}'."
        )
    return nodes

"""Running one method, and numbering the clusters that it finds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from netharvest import progress
from netharvest.blogs.auto.algorithm import group_graph, group_subscriptions
from netharvest.blogs.methods import AUTO, CDLIB, Method
from netharvest.blogs.radicchi.algorithm import radicchi
from netharvest.blogs.subscriptions import blog_names
from netharvest.graph.core import Graph


@dataclass(frozen=True)
class Partition:
    clusters: pd.DataFrame
    dendrogram: pd.DataFrame | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    """What `auto` decided for itself."""


def partition_subscriptions(
    subscriptions: Graph, direct_links: bool, seed: int, threads: int | None
) -> Partition:
    membership, chosen = group_subscriptions(subscriptions, direct_links, seed, threads)
    return Partition(_numbered(blog_names(subscriptions), membership)[0], chosen=chosen)


def partition_graph(graph: Graph, method: Method, seed: int, threads: int | None) -> Partition:
    """The clusters of a co-reference graph."""
    blogs = graph.names.to_pandas()
    if method.is_radicchi:
        found = radicchi(graph, method, threads)
        clusters, number = _numbered(blogs, found.leaf_of)
        leaves = number.reindex(found.communities["community"]).array
        return Partition(clusters, found.communities.assign(cluster=leaves))
    if method.name == AUTO:
        membership, chosen = group_graph(graph, seed, threads)
        return Partition(_numbered(blogs, membership)[0], chosen=chosen)
    connected, membership = graph.degrees > 0, np.full(graph.nodes, -1)
    if graph.edges:
        membership[connected] = _by_library(graph.subgraph(connected), method.name, seed)
    return Partition(_numbered(blogs, membership)[0])


def _by_library(graph: Graph, name: str, seed: int) -> np.ndarray:
    from netharvest.blogs.cdlib_methods import cdlib_communities
    from netharvest.graph.communities import detect_communities, to_igraph

    progress.note(f"running {name}")
    # Without a unit, and without the rounding that a change of unit leaves.
    weights = np.ones(len(graph.indices)) if graph.weights is None else graph.weights
    weights = (weights / weights.mean()).astype(np.float32).astype(float)
    graph = Graph(graph.names, graph.indptr, graph.indices, False, weights)
    if name.startswith(CDLIB):
        return cdlib_communities(graph, name.removeprefix(CDLIB), seed)
    return detect_communities(to_igraph(graph), name, seed)


def _numbered(blogs: pd.Series, membership: np.ndarray) -> tuple[pd.DataFrame, pd.Series]:
    """The table with clusters numbered by falling size, and each old number's new one."""
    sizes = pd.Series(membership[membership >= 0]).value_counts(sort=False)
    ranked = sizes.sort_values(ascending=False, kind="stable").index
    number = pd.Series(range(len(ranked)), index=ranked, dtype="Int64")
    return pd.DataFrame({"blog": blogs, "cluster": number.reindex(membership).array}), number

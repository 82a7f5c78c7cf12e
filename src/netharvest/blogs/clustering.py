"""Blog communities: subscriptions in, a cluster for each blog out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from netharvest.blogs import evaluation
from netharvest.blogs.cdlib_methods import cdlib_communities
from netharvest.blogs.methods import CDLIB, Method
from netharvest.blogs.radicchi.algorithm import radicchi
from netharvest.blogs.relatedness import coreference
from netharvest.blogs.subscriptions import read_subscriptions, subscribing
from netharvest.graph.communities import detect_communities, to_igraph
from netharvest.graph.core import Graph
from netharvest.graph.labels import LabelSource, read_labels
from netharvest.graph.read import GraphSource


@dataclass(frozen=True)
class Clustering:
    clusters: pd.DataFrame
    """`blog, cluster`. Clusters are numbered from 0 by falling size; missing means unplaced."""
    dendrogram: pd.DataFrame | None
    """Radicchi's nested communities, where a leaf's `cluster` is its number in `clusters`."""
    scores: dict[str, Any]

    def summary(self) -> dict[str, Any]:
        return self.scores


def cluster(
    subscriptions: GraphSource,
    method: str | Method = "leiden",
    threshold: float = 0.0,
    labels: LabelSource | None = None,
    links: Graph | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Clustering:
    """Cluster the co-reference graph, then score the result.

    `labels` and `links` serve only for the scores. `links` are the direct ties between blogs; by
    default, the subscriptions whose feed has a blog's name.

    >>> import pandas as pd
    >>> rows = pd.DataFrame({"blog": list("abcde"), "feed": list("xxyyz")})
    >>> cluster(rows).clusters["cluster"].tolist()
    [0, 0, 1, 1, <NA>]
    """
    method = Method(method) if isinstance(method, str) else method
    arcs = read_subscriptions(subscriptions)
    known = None if labels is None else read_labels(labels)
    if known is not None:
        evaluation.require_matching(arcs.names.filter(subscribing(arcs)).to_pandas(), known)
    graph = coreference(arcs, threshold, threads)
    clusters, dendrogram = partition(graph, method, seed)
    scores = {
        "method": method.label,
        "threshold": threshold,
        "edges": graph.edges,
        **evaluation.score_clusters(clusters, known, links or arcs),
    }
    return Clustering(clusters, dendrogram, scores)


def partition(graph: Graph, method: Method, seed: int) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The clusters of a weighted graph's nodes, and the dendrogram if the method makes one."""
    connected = graph.degrees > 0
    membership = np.full(graph.nodes, -1)
    dendrogram = None
    if method.is_radicchi:
        found = radicchi(graph, method)
        membership, dendrogram = found.leaf_of, found.communities
    elif graph.edges and method.name.startswith(CDLIB):
        name = method.name.removeprefix(CDLIB)
        membership[connected] = cdlib_communities(graph.subgraph(connected), name, seed)
    elif graph.edges:
        linked = to_igraph(graph.subgraph(connected))
        membership[connected] = detect_communities(linked, method.name, seed)

    sizes = pd.Series(membership[membership >= 0]).value_counts(sort=False)
    ranked = sizes.sort_values(ascending=False, kind="stable").index
    number = pd.Series(range(len(ranked)), index=ranked, dtype="Int64")
    clusters = pd.DataFrame(
        {"blog": graph.names.to_pandas(), "cluster": number.reindex(membership).array}
    )
    if dendrogram is not None:
        dendrogram["cluster"] = number.reindex(dendrogram["community"]).array
    return clusters, dendrogram

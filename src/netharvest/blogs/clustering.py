"""Blog communities: subscriptions in, a named cluster for each blog out."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from netharvest.blogs import evaluation
from netharvest.blogs.methods import AUTO, MEASURES, SELF_INFORMATION, Method
from netharvest.blogs.naming import name_clusters, read_titles
from netharvest.blogs.partitioning import partition_graph, partition_subscriptions
from netharvest.blogs.radicchi.linkage import linkage_matrix
from netharvest.blogs.relatedness import coreference
from netharvest.blogs.subscriptions import blog_names, read_subscriptions
from netharvest.blogs.subsets import most_connected_of, subscriptions_of
from netharvest.errors import require, require_choice
from netharvest.graph.core import Graph
from netharvest.graph.labels import LabelSource, read_labels
from netharvest.graph.read import GraphSource

_NAMED_IN_SUMMARY = 10


@dataclass(frozen=True)
class Clustering:
    clusters: pd.DataFrame
    """`blog, cluster`. Clusters are numbered from 0 by falling size; missing means unplaced."""
    dendrogram: pd.DataFrame | None
    """Radicchi's nested communities, where a leaf's `cluster` is its number in `clusters`."""
    scores: dict[str, Any]
    subscriptions: Graph
    """Those of the blogs that were clustered."""
    graph: Graph
    """What the method saw: the co-reference graph, or for plain `auto` the subscriptions."""
    titles: dict[str, str]

    @cached_property
    def considered(self) -> pd.DataFrame:
        """The rows of `clusters` for the blogs in `subscriptions`."""
        chosen = self.clusters["blog"].isin(blog_names(self.subscriptions))
        return self.clusters[chosen].reset_index(drop=True)

    @cached_property
    def names(self) -> pd.DataFrame:
        """`cluster, blogs, name`, where the name lists the most distinctive feeds."""
        return name_clusters(self.subscriptions, self.considered, self.titles)

    def linkage(self) -> pd.DataFrame:
        """The dendrogram over the rows of `clusters`. SciPy takes it as it is."""
        require(self.dendrogram is not None, "only the Radicchi methods make a dendrogram")
        matrix = linkage_matrix(self.dendrogram, self.clusters, self.graph.edges)
        return pd.DataFrame(matrix, columns=["left", "right", "height", "blogs"])

    def write_graph(self, path: str | Path) -> None:
        """Write `graph`, with each blog's `cluster` and `community` name: GraphML or GEXF."""
        from netharvest.graph.write import write_graph

        named = self.considered.merge(self.names, "left", "cluster").set_index("blog")
        attributes = named[["cluster", "name"]].rename(columns={"name": "community"})
        write_graph(self.graph, Path(path), attributes)

    def summary(self) -> dict[str, Any]:
        largest = self.names.head(_NAMED_IN_SUMMARY).astype({"cluster": str}).set_index("cluster")
        return self.scores | {"largest": largest.to_dict("index") or None}


def cluster(
    subscriptions: GraphSource,
    method: str | Method = AUTO,
    threshold: float = 0.0,
    labels: LabelSource | None = None,
    links: Graph | None = None,
    seed: int = 0,
    threads: int | None = None,
    measure: str = SELF_INFORMATION,
    among: Iterable[object] | None = None,
    most_connected: int | None = None,
    titles: LabelSource | None = None,
) -> Clustering:
    """Find the communities, then score them.

    With `among`, the names of some blogs, or `most_connected`, a number, only those are clustered
    and scored, as if there were no others. `labels` and `links` serve only for the scores. `links`
    are the direct ties between blogs; by default, the subscriptions whose feed has a blog's name.

    >>> rows = pd.DataFrame({"blog": list("abcde"), "feed": list("xxyyz")})
    >>> cluster(rows).clusters["cluster"].tolist()
    [0, 0, 1, 1, <NA>]
    """
    method = Method(method) if isinstance(method, str) else method
    require_choice("measure", measure, MEASURES)
    everyone = arcs = read_subscriptions(subscriptions)
    require(arcs.edges, "there are no subscriptions")
    known, known_titles = None if labels is None else read_labels(labels), read_titles(titles)
    if among is not None:
        arcs = subscriptions_of(arcs, among)
    if most_connected is not None:
        arcs = most_connected_of(arcs, most_connected, measure)
    if known is not None:
        evaluation.require_matching(blog_names(arcs), known)
    if method.name == AUTO and not threshold and measure == SELF_INFORMATION:
        graph, found = arcs, partition_subscriptions(arcs, method.direct_links, seed, threads)
        about: dict[str, Any] = {"subscriptions": arcs.edges}
    else:
        graph = coreference(arcs, threshold, threads, measure)
        found = partition_graph(graph, method, seed, threads)
        about = {"measure": measure, "threshold": threshold, "edges": graph.edges}
    scores = evaluation.score_clusters(found.clusters, known, links or arcs)
    clusters = found.clusters
    if arcs is not everyone:
        clusters = blog_names(everyone).to_frame("blog").merge(clusters, "left", "blog")
    about = {"method": method.label, **about, **found.chosen, **scores}
    return Clustering(clusters, found.dendrogram, about, arcs, graph, known_titles)

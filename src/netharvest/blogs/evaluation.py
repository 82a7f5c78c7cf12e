"""Scoring a clustering against labels and against direct subscriptions."""

import numpy as np
import pandas as pd

from netharvest.errors import require
from netharvest.graph.core import Graph

# Labels that cover less than this of both sides were most likely made for another file.
_LEAST_OVERLAP = 0.1


def score_clusters(
    clusters: pd.DataFrame, labels: pd.DataFrame | None, links: Graph
) -> dict[str, float]:
    """Every score that the labels, if any, and the links between blogs allow."""
    against_labels = {} if labels is None else label_scores(clusters, labels)
    return shape_scores(clusters) | against_labels | containment_scores(clusters, links)


def shape_scores(clusters: pd.DataFrame) -> dict[str, float]:
    sizes = clusters["cluster"].value_counts()
    return {
        "blogs": len(clusters),
        "clusters": len(sizes),
        "placed": float(sizes.sum() / len(clusters)),
        "largest_cluster": float(sizes.max() / len(clusters)) if len(sizes) else 0.0,
    }


def require_matching(blogs: pd.Series, labels: pd.DataFrame) -> None:
    matched = int(labels["node"].isin(blogs).sum())
    require(
        matched >= max(2, _LEAST_OVERLAP * min(len(blogs), len(labels))),
        f"only {matched} of {len(labels)} labels name one of the {len(blogs)} blogs. "
        f"Blogs are named like '{blogs.iloc[0]}'.",
    )


def label_scores(clusters: pd.DataFrame, labels: pd.DataFrame) -> dict[str, float]:
    """ARI and NMI over the labelled blogs, an unplaced blog being a cluster of its own."""
    from igraph import compare_communities

    both = clusters.assign(cluster=_with_singletons(clusters)).merge(
        labels, left_on="blog", right_on="node"
    )
    found, known = (pd.factorize(both[column])[0].tolist() for column in ("cluster", "label"))
    # The index is 0/0 when both partitions are trivial, which only equal ones can be.
    ari = 1.0 if found == known else compare_communities(found, known, "adjusted_rand")
    return {"labelled": len(both), "ari": ari, "nmi": compare_communities(found, known, "nmi")}


def containment_scores(clusters: pd.DataFrame, links: Graph) -> dict[str, float]:
    """The share of links between blogs that stay in a cluster, and its mean under shuffling."""
    cluster = _with_singletons(clusters)
    row = pd.Index(clusters["blog"]).get_indexer(links.names.to_pandas())
    sources, targets = (row[ends] for ends in links.edge_arrays()[:2])
    direct = (sources >= 0) & (targets >= 0) & (sources != targets)
    if not direct.any():
        return {"direct_links": 0}
    sizes = np.bincount(cluster)
    return {
        "direct_links": int(direct.sum()),
        "containment": float(np.mean(cluster[sources[direct]] == cluster[targets[direct]])),
        "containment_shuffled": float(sizes @ (sizes - 1) / (len(cluster) * (len(cluster) - 1))),
    }


def _with_singletons(clusters: pd.DataFrame) -> np.ndarray:
    cluster = clusters["cluster"].to_numpy(dtype=np.int64, na_value=-1)
    return np.where(cluster < 0, len(cluster) + np.arange(len(cluster)), cluster)

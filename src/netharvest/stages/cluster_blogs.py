"""Build one data set's co-reference graphs, cluster each in every way, and score the results."""

from pathlib import Path
from typing import Any

import pandas as pd

from netharvest.blogs import evaluation
from netharvest.blogs.clustering import partition
from netharvest.blogs.methods import Method
from netharvest.blogs.relatedness import coreference, threshold_for_degree
from netharvest.files.tables import write_table
from netharvest.graph.store import load_graph, save_graph


def main(
    folder: Path, output: Path, threads: int, dataset: str, graphs: list[dict[str, Any]], seed: int
) -> None:
    subscriptions = load_graph(folder / "subscriptions.parquet")
    network, labelled = folder / "network.parquet", folder / "labels.parquet"
    links = load_graph(network) if network.exists() else subscriptions
    labels = pd.read_parquet(labelled) if labelled.exists() else None
    scores, clusterings, dendrograms = [], [], []
    for position, wanted in enumerate(graphs, start=1):
        threshold = wanted["threshold"]
        name = f"threshold {threshold:g}" if threshold else "all pairs"
        if degree := wanted["mean_degree"]:
            threshold = threshold_for_degree(coreference(subscriptions, 0, threads), degree)
            name = f"mean degree ≤ {degree:g}"
        graph = coreference(subscriptions, threshold, threads)
        if labels is not None:
            evaluation.require_matching(graph.names.to_pandas(), labels)
        save_graph(graph, output / f"coreference-{position}.parquet")
        for method in (Method(**options) for options in wanted["methods"]):
            keys = {"dataset": dataset, "graph": name, "method": method.label}
            clusters, dendrogram = partition(graph, method, seed)
            about = {"threshold": threshold, "edges": graph.edges}
            scores.append(keys | about | evaluation.score_clusters(clusters, labels, links))
            clusterings.append(clusters.assign(**keys))
            if dendrogram is not None:
                dendrograms.append(dendrogram.assign(**keys))
    write_table(pd.DataFrame(scores), output / "blog_scores.parquet")
    write_table(pd.concat(clusterings), output / "blog_clusters.parquet")
    if dendrograms:
        write_table(pd.concat(dendrograms), output / "blog_dendrograms.parquet")

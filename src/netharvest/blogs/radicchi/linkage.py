"""A dendrogram in the form that `scipy.cluster.hierarchy` takes."""

import numpy as np
import pandas as pd


def linkage_matrix(dendrogram: pd.DataFrame, clusters: pd.DataFrame, edges: int) -> np.ndarray:
    """Observation `i` is row `i` of `clusters`.

    A cluster's blogs join at height 0, the parts of a split at the share of edges left just before
    it, and whatever no edge joins at 1.
    """
    blogs, rows = len(clusters), list[tuple[int, int, float, int]]()

    def join(parts: list[tuple[int, int]], height: float) -> tuple[int, int]:
        """Pairwise, which keeps the tree shallow enough for SciPy's recursion."""
        while len(parts) > 1:
            joined = []
            for (one, size), (other, more) in zip(parts[::2], parts[1::2], strict=False):
                joined.append((blogs + len(rows), size + more))
                rows.append((one, other, height, size + more))
            parts = joined + parts[2 * len(joined) :]
        return parts[0]

    members = clusters.reset_index(drop=True).groupby("cluster").indices
    leaves = dendrogram.dropna(subset="cluster")
    part = {
        community: join([(blog, 1) for blog in members[cluster]], 0.0)
        for community, cluster in zip(leaves["community"], leaves["cluster"], strict=True)
    }
    splits = dendrogram.groupby("parent").agg(removed=("removed", "min"), parts=("community", list))
    for parent, split in splits.sort_values("removed", ascending=False).iterrows():
        height = (edges - split["removed"] + 1) / (edges + 1)
        part[parent] = join([part[each] for each in split["parts"]], height)
    roots = [part[each] for each in dendrogram.loc[dendrogram["parent"].isna(), "community"]]
    join(roots + [(int(blog), 1) for blog in np.flatnonzero(clusters["cluster"].isna())], 1.0)
    return np.array(rows, dtype=float).reshape(-1, 4)

"""What tells a cluster from the others: the feeds that it reads more than chance would have it."""

from os import PathLike, fspath

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from netharvest.blogs.subscriptions import subscribing
from netharvest.files.content import read_content
from netharvest.files.pairs import Roles, read_pairs, table_pairs
from netharvest.graph.core import Graph
from netharvest.graph.labels import LabelSource

FEEDS_IN_NAME = 3
SEPARATOR = " · "
_TITLE_ROLES = Roles("titles", ("feed", "url", "node"), ("title", "name"), second_may_be_empty=True)


def read_titles(source: LabelSource | None) -> dict[str, str]:
    """From a table `feed, title`, or a mapping."""
    if source is None:
        return {}
    if isinstance(source, pd.DataFrame):
        feeds, titles = table_pairs(source, _TITLE_ROLES)
    elif not isinstance(source, str | PathLike):
        return {str(feed): str(title) for feed, title in source.items()}
    else:
        feeds, titles = read_pairs(read_content(fspath(source)), _TITLE_ROLES)
    pairs = zip(feeds.to_pylist(), titles.to_pylist(), strict=True)
    return {feed: title for feed, title in pairs if title}


def readers_by_cluster(subscriptions: Graph, clusters: pd.DataFrame) -> csr_array:
    """A row for each cluster and a last one for the unplaced; a column for each feed.

    `clusters` has a row for each subscribing blog, in order.
    """
    count = clusters["cluster"].nunique()
    cluster = clusters["cluster"].to_numpy(dtype=np.int32, na_value=count)
    rows = np.repeat(cluster, subscriptions.degrees[subscribing(subscriptions)])
    cells = (np.ones(len(rows), dtype=np.int32), (rows, subscriptions.indices))
    return csr_array(cells, shape=(count + 1, subscriptions.nodes))


def name_clusters(
    subscriptions: Graph, clusters: pd.DataFrame, titles: dict[str, str]
) -> pd.DataFrame:
    """`cluster, blogs, name`. Feeds rank by n log(n / expected), for n readers in the cluster."""
    readers = readers_by_cluster(subscriptions, clusters)
    everywhere, share = readers.sum(axis=0), readers.sum(axis=1) / subscriptions.edges
    names = []
    for cluster in range(readers.shape[0] - 1):
        row = slice(*readers.indptr[cluster : cluster + 2])
        feeds, inside = readers.indices[row], readers.data[row]
        surprise = inside * np.log(inside / (everywhere[feeds] * share[cluster]))
        best = np.lexsort((-inside, -surprise.round(9), inside < 2))[:FEEDS_IN_NAME]
        chosen = subscriptions.names.take(feeds[best]).to_pylist()
        names.append(SEPARATOR.join(titles.get(feed, feed) for feed in chosen))
    sizes = clusters["cluster"].value_counts().sort_index()
    columns = {"cluster": sizes.index, "blogs": sizes.to_numpy(), "name": pd.array(names, "str")}
    return pd.DataFrame(columns)

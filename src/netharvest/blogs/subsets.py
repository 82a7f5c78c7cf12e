"""Choosing some of the blogs, to look for the groups among them."""

from collections.abc import Iterable

import numpy as np

from netharvest.blogs.measures import blog_scales, feed_weights
from netharvest.blogs.subscriptions import find_blogs, keep_subscriptions, readers_of
from netharvest.errors import require
from netharvest.graph.core import Graph
from netharvest.graph.labels import LabelSource, read_labels


def members_of(clusters: LabelSource, cluster: int | str) -> list[str]:
    """The blogs of one cluster, from a table `blog, cluster` such as `cluster` makes."""
    table = read_labels(clusters)
    members = table.loc[table["label"] == str(cluster), "node"].tolist()
    require(members, f"no blog is in cluster {cluster}; there are {table['label'].nunique()}")
    return members


def subscriptions_of(subscriptions: Graph, blogs: Iterable[object]) -> Graph:
    nodes = find_blogs(subscriptions, blogs)
    require(len(nodes), "name at least one blog")
    return _of_nodes(subscriptions, nodes)


def most_connected_of(subscriptions: Graph, count: int, measure: str) -> Graph:
    """The subscriptions of the blogs with the most relatedness to all others."""
    require(count >= 2, f"it takes at least 2 blogs to find groups, not {count}")
    reads = subscriptions.matrix()
    weight = feed_weights(measure, readers_of(subscriptions))
    scale = blog_scales(measure, np.maximum(subscriptions.degrees, 1))
    strength = scale * (reads @ (weight * (scale @ reads)) - scale * (reads @ weight))
    strength[subscriptions.degrees == 0] = -1
    return _of_nodes(subscriptions, np.argsort(-strength, kind="stable")[:count])


def _of_nodes(subscriptions: Graph, nodes: np.ndarray) -> Graph:
    chosen = np.zeros(subscriptions.nodes, dtype=bool)
    chosen[nodes] = True
    return keep_subscriptions(subscriptions, np.repeat(chosen, subscriptions.degrees))

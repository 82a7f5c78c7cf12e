"""Ranking the blogs that belong with a few seeds."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from netharvest.blogs.auto.ties import feeds_are_their_blogs, subscription_ties
from netharvest.blogs.subscriptions import blog_names, find_blogs, read_subscriptions, subscribing
from netharvest.errors import require
from netharvest.graph.core import Graph
from netharvest.graph.read import GraphSource

_GOES_ON, _STEPS = 0.85, 30


def similar_blogs(
    subscriptions: GraphSource, blogs: Iterable[object], top: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """`blog, score`, best first, for the other blogs that a walk from `blogs` can reach.

    The walk goes between blogs and their feeds. A score is how many times more often it visits a
    blog than a walk from anywhere does, so a long blogroll alone earns nothing.

    >>> rows = pd.DataFrame({"blog": list("abbcd"), "feed": list("xxyyz")})
    >>> similar_blogs(rows, ["a"])["blog"].tolist()
    ['b', 'c']
    """
    require(top is None or top >= 1, f"list 1 blog or more, not {top}")
    graph = read_subscriptions(subscriptions)
    seeds = find_blogs(graph, blogs)
    require(len(seeds), "name at least one seed blog")
    scores = walk_scores(graph, walking_ties(graph, seed), seeds)
    scores[seeds] = 0
    table = pd.DataFrame({"blog": blog_names(graph), "score": scores[subscribing(graph)]})
    ranked = table[table["score"] > 0].sort_values("score", ascending=False, kind="stable")
    return ranked.iloc[:top].reset_index(drop=True)


def walking_ties(subscriptions: Graph, seed: int) -> csr_array:
    return subscription_ties(subscriptions, feeds_are_their_blogs(subscriptions, seed))


def walk_scores(subscriptions: Graph, ties: csr_array, seeds: np.ndarray) -> np.ndarray:
    """Personalised PageRank divided by degree, for every node."""
    degree = ties.sum(axis=1)
    per_tie = 1 / np.maximum(degree, 1)
    here = np.zeros(len(degree), dtype=np.float32)
    here[seeds] = 1
    here /= here.sum()
    visits = np.zeros(len(degree))
    for _ in range(_STEPS):
        here = _GOES_ON * (ties @ (here * per_tie))
        visits += here
    return ((1 - _GOES_ON) * visits * per_tie * degree.sum())[: subscriptions.nodes]

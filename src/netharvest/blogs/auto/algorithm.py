"""`auto` groups blogs and feeds together, so no pair of blogs is ever stored."""

from typing import Any

import numpy as np

from netharvest.blogs.auto.leiden import Level
from netharvest.blogs.auto.model import best_fit
from netharvest.blogs.auto.ties import feeds_are_their_blogs, level_of, spread, subscription_ties
from netharvest.blogs.subscriptions import subscribing
from netharvest.graph.core import Graph


def group_subscriptions(
    subscriptions: Graph, direct_links: bool, seed: int, threads: int | None
) -> tuple[np.ndarray, dict[str, Any]]:
    """Each subscribing blog's group, or -1, and what was chosen on the way."""
    joined = direct_links and feeds_are_their_blogs(subscriptions, seed)
    group, chosen = _group(*level_of(subscription_ties(subscriptions, joined)), seed, threads)
    blogs = group[: subscriptions.nodes][subscribing(subscriptions)]
    return blogs, chosen | {"direct_links_used": joined}


def group_graph(graph: Graph, seed: int, threads: int | None) -> tuple[np.ndarray, dict[str, Any]]:
    """The same for a co-reference graph, whose mean weight counts as one tie."""
    ties = graph.matrix().astype(float)
    if graph.edges:
        ties.data /= ties.data.mean()
    return _group(*level_of(ties), seed, threads)


def _group(
    level: Level, active: np.ndarray, seed: int, threads: int | None
) -> tuple[np.ndarray, dict[str, Any]]:
    if not active.any():
        return spread(np.zeros(0), active), {}
    found = best_fit(level, seed, threads)
    chosen = {"resolution": found.resolution, "evidence_bits": found.evidence / np.log(2)}
    return spread(found.group, active), {key: float(value) for key, value in chosen.items()}

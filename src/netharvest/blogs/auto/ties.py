"""Subscriptions as one undirected graph of blogs and feeds."""

import numpy as np
from scipy.sparse import csr_array

from netharvest import progress
from netharvest.blogs.auto.leiden import Level
from netharvest.blogs.auto.model import fit_at
from netharvest.blogs.subscriptions import readers_of, subscribing
from netharvest.graph.core import Graph
from netharvest.seeds import derive_seed

# Namesakes must agree by this share of the way from chance to always, and by this many deviations.
_LEAST_AGREEMENT, _LEAST_DEVIATIONS = 0.2, 4


def subscription_ties(subscriptions: Graph, joined: bool) -> csr_array:
    """If `joined`, a blog and the feed of its name are one node. If not, the feeds come after."""
    nodes, blogs, feeds = subscriptions.nodes, subscriptions.tails(), subscriptions.indices
    telling = readers_of(subscriptions) > 1  # A feed with one reader relates nobody.
    if joined:
        keep = (telling | subscribing(subscriptions))[feeds] & (blogs != feeds)
    else:
        keep = telling[feeds]
    ends = (blogs[keep], feeds[keep] + np.int32(0 if joined else nodes))
    arcs = csr_array((np.ones(len(ends[0]), dtype=np.float32), ends), shape=(2 * nodes, 2 * nodes))
    return arcs + arcs.T


def feeds_are_their_blogs(subscriptions: Graph, seed: int) -> bool:
    """Whether a feed tends to be read in the group of the blog that has its name.

    It is in a blogroll network. It is not where listeners and artists are both numbered from 1.
    """
    namesakes = subscribing(subscriptions) & (readers_of(subscriptions) > 1)
    if namesakes.sum() < _LEAST_DEVIATIONS**2:
        return False
    progress.note("matching feeds to blogs")
    level, active = level_of(subscription_ties(subscriptions, joined=False))
    both = spread(fit_at(level, 1.0, derive_seed(seed, "namesakes")).group, active).reshape(2, -1)
    as_blog, as_feed = both[:, (both >= 0).all(axis=0)]
    if not len(as_blog):
        return False
    chance = np.bincount(as_blog, minlength=both.max() + 1)[as_feed].mean() / len(as_blog)
    deviation = np.sqrt(chance * (1 - chance) / len(as_blog))
    margin = max(_LEAST_AGREEMENT * (1 - chance), _LEAST_DEVIATIONS * deviation)
    return bool((as_blog == as_feed).mean() > chance + margin)


def level_of(ties: csr_array) -> tuple[Level, np.ndarray]:
    """The graph of the nodes that have a tie, and which those are."""
    active = np.diff(ties.indptr) > 0
    indptr = ties.indptr[np.append(active, True)].astype(np.int64)
    indices = (np.cumsum(active) - 1).astype(np.uint32)[ties.indices]
    # Single precision also hides the rounding that a change of unit leaves in the weights.
    weights = ties.data.astype(np.float32, copy=False)
    strength = np.add.reduceat(weights, indptr[:-1], dtype=float)
    return Level(indptr, indices, weights, strength, np.ones(len(strength))), active


def spread(group: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The groups of all nodes, with -1 for those that have no tie."""
    everyone = np.full(len(active), -1)
    everyone[active] = group
    return everyone

"""Choosing a threshold by the size of graph that it leaves."""

import numpy as np
from scipy.sparse import diags_array

from netharvest.blogs.measures import blog_scales, feed_weights
from netharvest.blogs.subscriptions import readers_of, subscribing
from netharvest.graph.core import Graph

_SAMPLE_CELLS = 10_000_000


def thresholds_for(subscriptions: Graph, measure: str, mean_degrees: list[float]) -> list[float]:
    """For each mean degree, the lowest threshold that keeps to it, ties aside.

    Exact up to about 3,000 blogs, and estimated from evenly spaced blogs above that.
    """
    is_blog = subscribing(subscriptions)
    scale = blog_scales(measure, subscriptions.degrees[is_blog])
    reads = diags_array(scale) @ subscriptions.matrix()[is_blog]
    # Spaced by the length of their blogrolls, since the longest make most of the pairs.
    step = -(-(len(scale) ** 2) // _SAMPLE_CELLS)
    sample = np.argsort(np.diff(reads.indptr), kind="stable")[min(step, len(scale)) // 2 :: step]
    weight = diags_array(feed_weights(measure, readers_of(subscriptions)))
    pairs = (reads[sample] @ weight @ reads.T).tocoo()
    falling = -np.sort(-pairs.data[sample[pairs.row] != pairs.col])
    kept = [max(1, round(degree * len(sample))) for degree in mean_degrees]
    return [float(falling[count - 1]) if count < len(falling) else 0.0 for count in kept]

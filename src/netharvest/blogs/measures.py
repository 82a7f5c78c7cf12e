"""Measures of relatedness: a sum of weights over shared feeds, times a scale for each blog."""

import numpy as np

from netharvest.blogs.methods import COSINE, RARE, SELF_INFORMATION


def feed_weights(measure: str, readers: np.ndarray) -> np.ndarray:
    if measure == SELF_INFORMATION:
        return np.log2(max(readers.sum(), 1) / np.maximum(readers, 1))
    if measure == RARE:
        # With no logarithm, one feed of two readers outweighs fifty feeds of a hundred.
        return 1 / np.maximum(readers - 1, 1)
    return np.ones(len(readers))


def blog_scales(measure: str, blogroll_sizes: np.ndarray) -> np.ndarray:
    return blogroll_sizes**-0.5 if measure == COSINE else np.ones(len(blogroll_sizes))

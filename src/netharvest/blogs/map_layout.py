"""Where each blog stands on the map: communities are discs, placed beside those they resemble."""

import numpy as np
import pandas as pd

from netharvest.blogs.naming import readers_by_cluster
from netharvest.blogs.subscriptions import subscribing
from netharvest.graph.core import Graph

MOST_DISCS = 120
_GAP, _ANGLES = 1.5, 24
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def map_layout(subscriptions: Graph, clusters: pd.DataFrame) -> pd.DataFrame:
    """`clusters` with `feeds`, `x` and `y`. The longest blogrolls are in the middle of a disc.

    The smallest clusters share the last disc but one, and the unplaced have the last.
    """
    count = clusters["cluster"].nunique()
    disc = np.minimum(clusters["cluster"].fillna(0).to_numpy(dtype=int), MOST_DISCS)
    disc[clusters["cluster"].isna()] = min(count, MOST_DISCS + 1)
    sizes = np.bincount(disc)
    readers = readers_by_cluster(subscriptions, clusters)[: min(count, MOST_DISCS)].astype(float)
    overlap = (readers @ readers.T).toarray()
    likeness = np.zeros((len(sizes), len(sizes)))
    norms = np.sqrt(overlap.diagonal())
    likeness[: len(norms), : len(norms)] = overlap / np.outer(norms, norms)
    centres = _pack(np.sqrt(sizes) + _GAP, likeness**2)

    feeds = subscriptions.degrees[subscribing(subscriptions)]
    order = np.lexsort((-feeds, disc))
    turn = np.empty(len(disc))
    turn[order] = np.arange(len(disc)) - (np.cumsum(sizes) - sizes)[disc[order]]
    place = centres[disc] + np.sqrt(turn + 0.3) * np.exp(1j * _GOLDEN_ANGLE * turn)
    return clusters.assign(feeds=feeds, x=place.real.round(1), y=place.imag.round(1))


def _pack(radii: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """Centres as complex numbers. Each disc touches an earlier one, as near its like as it can."""
    centres = np.zeros(len(radii), dtype=complex)
    around = np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
    for disc in range(1, len(radii)):
        placed, reach = centres[:disc], radii[:disc] + radii[disc]
        spots = (placed[:, None] + reach[:, None] * around).ravel()
        distance = np.abs(spots[:, None] - placed)
        free = (distance >= reach - 1e-9).all(axis=1)
        pull = likeness[disc, :disc] + 1e-6
        centres[disc] = spots[free][(distance[free] @ pull).argmin()]
    return centres

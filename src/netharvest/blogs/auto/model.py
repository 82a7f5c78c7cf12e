"""Choosing groups and their resolution by how far they compress a graph.

The model is the planted partition with degree correction: ties fall inside a group at one rate,
and between groups at another, both relative to what the two ends' degrees would give by chance.
Its likelihood is modularity at a resolution that the two rates fix (Newman, 2016). A partition's
evidence is that likelihood, less the cost of naming each node's group.
"""

from dataclasses import dataclass

import numpy as np

from netharvest.blogs.auto.leiden import Level, leiden
from netharvest.compiled.jit import kernel
from netharvest.parallel import thread_map
from netharvest.seeds import derive_seed

_FIRST_OCTAVES = (-1, 0, 1, 2)
_OCTAVES = range(-4, 11)
_MOST_POLISHES = 10
_WORTH_ANOTHER = 1.002
# Small graphs are the ones whose partitions differ between runs, and are cheap to run again.
_MOST_RESTARTS, _RESTART_BUDGET = 8, 1_000_000


@dataclass(frozen=True)
class Fit:
    group: np.ndarray
    evidence: float = 0.0
    """In nats, against one group for all. At 0 or below, chance explains the graph as well."""
    resolution: float = 1.0
    label_price: float = 0.0


def best_fit(level: Level, seed: int, threads: int | None) -> Fit:
    restarts = int(np.clip(_RESTART_BUDGET // len(level.indices), 1, _MOST_RESTARTS))
    return max(
        (_search(level, derive_seed(seed, "auto", each), threads) for each in range(restarts)),
        key=lambda found: found.evidence,
    )


def fit_at(level: Level, resolution: float, seed: int) -> Fit:
    rng, group = np.random.default_rng(seed), np.arange(len(level.size))
    for _ in range(2):
        group = leiden(level, group, resolution, 0.0, rng)
    return assess(level, group)


def assess(level: Level, group: np.ndarray) -> Fit:
    total, inside = level.strength.sum() / 2, _weight_inside(level, group)
    expected = (np.bincount(group, level.strength) ** 2).sum() / (4 * total)
    outside = max(total - inside, 0.5)  # A rate of zero would make every group final.
    if inside <= expected or outside >= total - expected:
        return Fit(group)
    rate_in, rate_out = inside / expected, outside / (total - expected)
    sizes, contrast = np.bincount(group), np.log(rate_in / rate_out)
    likelihood = inside * np.log(rate_in) + outside * np.log(rate_out)
    naming = sizes @ np.log(len(group) / sizes)
    return Fit(group, likelihood - naming, (rate_in - rate_out) / contrast, 1 / contrast)


def _search(level: Level, seed: int, threads: int | None) -> Fit:
    """Double or halve the resolution while that helps, then let the model steer from the best."""

    def try_octave(octave: int) -> Fit:
        return fit_at(level, 2.0**octave, derive_seed(seed, octave))

    fits = dict(zip(_FIRST_OCTAVES, thread_map(try_octave, _FIRST_OCTAVES, threads), strict=True))
    while True:
        peak = max(fits, key=lambda octave: fits[octave].evidence)
        untried = [each for each in (peak - 1, peak + 1) if each in _OCTAVES and each not in fits]
        if not untried or fits[peak].evidence <= 0:
            break
        fits[untried[0]] = try_octave(untried[0])
    if fits[peak].evidence <= 0:
        return fits[0]  # Nothing speaks for any resolution, so this is plain modularity.
    best, rng = fits[peak], np.random.default_rng(seed)
    for _ in range(_MOST_POLISHES):
        before = best
        polished = assess(level, leiden(level, best.group, best.resolution, best.label_price, rng))
        best = max(before, polished, key=lambda found: found.evidence)
        if best.evidence < _WORTH_ANOTHER * before.evidence:
            break
    return best


@kernel
def _weight_inside(level: Level, group: np.ndarray) -> float:
    inside = 0.0
    for node in range(len(group)):
        for entry in range(level.indptr[node], level.indptr[node + 1]):
            inside += level.weights[entry] * (group[level.indices[entry]] == group[node])
    return inside / 2

"""Choosing groups and their resolution by how far they compress a graph.

The model is the planted partition with degree correction: ties fall inside a group at one rate,
and between groups at another, both relative to what the two ends' degrees would give by chance.
Its likelihood is modularity at a resolution that the two rates fix (Newman, 2016). A partition's
evidence is that likelihood, less the cost of naming each node's group.
"""

from dataclasses import dataclass

import numpy as np

from netharvest import progress
from netharvest.blogs.auto.leiden import Level, leiden
from netharvest.compiled.jit import kernel
from netharvest.parallel import thread_map
from netharvest.seeds import derive_seed

_FIRST_OCTAVES = [-1, 0, 1, 2]
_OCTAVES = range(-4, 11)
_MOST_POLISHES = 10
_WORTH_ANOTHER = 1.002
# Small graphs are the ones whose partitions differ between runs, and are cheap to search widely.
_MOST_RESTARTS, _SMALL = 8, 1_000_000


@dataclass(frozen=True)
class Fit:
    group: np.ndarray
    evidence: float = 0.0
    """In nats, against one group for all. At 0 or below, chance explains the graph as well."""
    resolution: float = 1.0
    label_price: float = 0.0


def best_fit(level: Level, seed: int, threads: int | None) -> Fit:
    restarts = int(np.clip(_SMALL // len(level.indices), 1, _MOST_RESTARTS))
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
    """Try resolutions a factor of two apart, then let the model steer from the best."""
    small = len(level.indices) <= _SMALL
    fits: dict[int, Fit] = {}
    untried = _FIRST_OCTAVES if small else _FIRST_OCTAVES[1::2]
    while untried:
        found = thread_map(
            lambda octave: fit_at(level, 2.0**octave, derive_seed(seed, octave)),
            untried,
            threads,
            "trying resolutions",
        )
        fits.update(zip(untried, found, strict=True))
        peak = max(fits, key=lambda octave: fits[octave].evidence)
        if fits[peak].evidence > 0:
            untried = [peak - 1, peak + 1] if small else []
        else:
            untried = _FIRST_OCTAVES
        untried = [octave for octave in untried if octave in _OCTAVES and octave not in fits]
    if fits[peak].evidence <= 0:
        return fits[0]  # Nothing speaks for any resolution, so this is plain modularity.
    best, rng = fits[peak], np.random.default_rng(seed)
    for _ in range(_MOST_POLISHES):
        progress.note(f"improving {best.group.max() + 1:,} groups")
        before = best
        polished = assess(level, leiden(level, best.group, best.resolution, best.label_price, rng))
        best = max(before, polished, key=lambda fit: fit.evidence)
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

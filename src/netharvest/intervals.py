"""Confidence intervals by Student's t."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def mean_interval(
    values: ArrayLike, baseline: ArrayLike | None = None, confidence: float = 0.95
) -> tuple[float, float, float]:
    """The mean and its bounds; or, by Welch, its difference from an independent `baseline`.

    A single value has no bounds, which are then NaN.
    """
    samples = [np.asarray(each, dtype=float) for each in (values, baseline) if each is not None]
    centre = float(samples[0].mean() - sum(sample.mean() for sample in samples[1:]))
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2:
        return centre, np.nan, np.nan
    variances = np.array([sample.var(ddof=1) for sample in samples]) / sizes
    if variances.sum() == 0:
        return centre, centre, centre
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = float(stdtrit(freedom, (1 + confidence) / 2) * variances.sum() ** 0.5)
    return centre, centre - margin, centre + margin


def relative_effect(
    logs: ArrayLike, baseline: ArrayLike | None = None, confidence: float = 0.95
) -> dict[str, float]:
    """`mean_interval` of logarithms, as a relative change: 0.1 is 10% more."""
    bounds = np.expm1(mean_interval(logs, baseline, confidence)).tolist()
    return dict(zip(("effect", "low", "high"), bounds, strict=True))

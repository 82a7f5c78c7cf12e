"""Predicting a query's new nodes: the prior's hidden layers, and a last layer learnt as we go.

The last layer gives the logarithm of the expected gain, and an extended Kalman filter corrects it
after every reply.
"""

import math

import numpy as np

from netharvest.compiled.jit import inline, routine, vectorised
from netharvest.crawl.adaptive.prior import (
    DIRECT,
    DOUBT,
    FEATURES,
    FIRST,
    FIRST_BIAS,
    LAST,
    LEARNT,
    NARROW,
    SECOND,
    SECOND_BIAS,
    WIDE,
)

# `signals` holds the features, the two hidden layers, the second layer of the node last chosen,
# and room for the filter's sums. `belief` has a row for each row of the covariance, then the mean.
_HIDDEN, TOP = FEATURES, FEATURES + WIDE
CHOSEN = TOP + NARROW
_GAIN = CHOSEN + NARROW
SIGNALS = _GAIN + NARROW

DISPERSION = 2.0  # A gain's variance is its mean plus this times its mean squared.
CAUTION = 7.0  # Real networks differ from generated ones more than those do from each other.
DRIFT = 0.001  # The share of the prior's doubt that returns with each query.
LARGEST_SURPRISE = 2.5  # Relative to the expected gain, so that one hub cannot upset the filter.


@routine
def start_from_prior(prior: np.ndarray, belief: np.ndarray) -> None:
    for row in range(NARROW):
        belief[NARROW, row] = prior[LAST + row]
        for column in range(NARROW):
            belief[row, column] = CAUTION * prior[DOUBT + row * NARROW + column]


@vectorised
def predict(prior: np.ndarray, belief: np.ndarray, signals: np.ndarray) -> float:
    """The expected gain for the features in `signals`."""
    for unit in range(WIDE):
        total = prior[FIRST_BIAS + unit]
        for source in range(FEATURES):
            total += prior[FIRST + unit * FEATURES + source] * signals[source]
        signals[_HIDDEN + unit] = max(total, np.float32(0))
    for position, feature in enumerate(DIRECT):
        signals[TOP + LEARNT + position] = 2 * signals[feature] - 1
    for unit in range(LEARNT):
        total = prior[SECOND_BIAS + unit]
        for source in range(WIDE):
            total += prior[SECOND + unit * WIDE + source] * signals[_HIDDEN + source]
        signals[TOP + unit] = max(total, np.float32(0))
    signals[TOP] = 1  # The first unit serves as the last layer's bias.
    return math.exp(_log_gain(belief, signals, TOP))


@vectorised
def correct(prior: np.ndarray, belief: np.ndarray, signals: np.ndarray, gain: float) -> None:
    """Learn from what the node last chosen really brought."""
    expected = math.exp(_log_gain(belief, signals, CHOSEN))
    variance = 1 / expected + DISPERSION
    for row in range(NARROW):
        total = 0.0
        for column in range(NARROW):
            total += belief[row, column] * signals[CHOSEN + column]
        signals[_GAIN + row] = total
        variance += total * signals[CHOSEN + row]
    step = min((gain - expected) / expected, LARGEST_SURPRISE + 2 / expected) / variance
    for row in range(NARROW):
        belief[NARROW, row] += step * signals[_GAIN + row]
        shrink = signals[_GAIN + row] / variance
        for column in range(NARROW):
            left = belief[row, column] - shrink * signals[_GAIN + column]
            belief[row, column] = left + DRIFT * (
                CAUTION * prior[DOUBT + row * NARROW + column] - left
            )


@inline
def _log_gain(belief: np.ndarray, signals: np.ndarray, layer: int) -> float:
    total = 0.0
    for unit in range(NARROW):
        total += belief[NARROW, unit] * signals[layer + unit]
    return min(max(total, -12.0), 12.0)

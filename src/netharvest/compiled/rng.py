"""SplitMix64 (Steele, Lea and Flood, 2014), with its state in an array that the caller owns.

Numba's own generator is one per thread, so results would depend on which thread ran what.
"""

import numpy as np

from netharvest.compiled.jit import inline

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def new_rng(seed: int) -> np.ndarray:
    return np.array([seed], dtype=np.uint64)


@inline
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def below(rng: np.ndarray, bound: int) -> int:
    """A uniform integer from 0 to `bound` - 1, for a bound of at most 2**32."""
    rng[0] += GOLDEN
    draw = (scramble(rng[0]) >> np.uint64(32)) * np.uint64(bound)
    return np.int64(draw >> np.uint64(32))  # type: ignore[return-value]


@inline
def shuffle(rng: np.ndarray, items: np.ndarray) -> None:
    for last in range(len(items) - 1, 0, -1):
        one, other = np.uint64(last), np.uint64(below(rng, last + 1))
        items[one], items[other] = items[other], items[one]

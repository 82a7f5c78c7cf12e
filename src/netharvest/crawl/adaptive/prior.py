"""The prior: a small neural network's weights, learnt offline and stored as JSON."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from netharvest.errors import InputError, require
from netharvest.files.atomic import write_text

FORMAT_VERSION = 1
PACKAGED = Path(__file__).with_name("prior.json")
FEATURES, WIDE, NARROW = 76, 48, 32
# These features also go straight to the end of the second layer, where the online filter can
# reweigh them: sightings, out-links, cash, parents' novelty, closure, age, in-cash and rank.
DIRECT = (0, 3, 5, 7, 9, 12, 72, 74)
LEARNT = NARROW - len(DIRECT)
SHAPES = {
    "first": (WIDE, FEATURES),
    "first_bias": (WIDE,),
    "second": (LEARNT, WIDE),
    "second_bias": (LEARNT,),
    "last": (NARROW,),
    "doubt": (NARROW, NARROW),  # The covariance of `last` from one network to another.
}
Prior = dict[str, np.ndarray]
# Where each array starts in the flat form that compiled code reads.
FIRST, FIRST_BIAS, SECOND, SECOND_BIAS, LAST, DOUBT, LENGTH = np.cumsum(
    [0, *(np.prod(shape) for shape in SHAPES.values())]
).tolist()


def flatten(prior: Prior) -> np.ndarray:
    return np.concatenate([prior[name].ravel() for name in SHAPES]).astype(np.float32)


def save_prior(prior: Prior, about: dict[str, int], path: Path) -> None:
    weights = {name: np.round(prior[name].astype(float), 6).tolist() for name in SHAPES}
    write_text(path, json.dumps({"version": FORMAT_VERSION, "trained_on": about, **weights}))


def load_prior(path: str | Path | None = None) -> np.ndarray:
    """The flat form of the prior at `path`, by default the packaged one."""
    return _packaged() if path is None else _read(Path(path))


@cache
def _packaged() -> np.ndarray:
    return _read(PACKAGED)


def _read(path: Path) -> np.ndarray:
    try:
        stored = json.loads(path.read_bytes())
        version = stored["version"]
        flat = flatten({name: np.reshape(stored[name], shape) for name, shape in SHAPES.items()})
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not a prior that the pipeline wrote") from None
    require(version == FORMAT_VERSION and np.isfinite(flat).all(), f"{path}: train it again")
    return flat

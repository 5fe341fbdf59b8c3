"""The backdrops and figures as arrays. Pillow draws them, unless they were stored beforehand."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from ..pixels import Pixels

WIDTH, HEIGHT = 800, 500
BACKDROPS = 100
LOOKS = 120  # drawings of each class
RIDER = LOOKS  # one more pedestrian, seated to fit a motorcycle that faces right
NAMES = (
    *(f"backdrop/{seed}" for seed in range(BACKDROPS)),
    *(f"figure/{class_id}/{look}" for class_id, look in product(range(3), range(RIDER + 1))),
)

_stored: Mapping[str, Pixels] = {}


@cache
def drawing(name: str) -> Pixels:
    """One of `NAMES`, as small as a network needs it."""
    if name in _stored:
        return _stored[name]
    from .artist import draw

    return np.asarray(draw(name, backdrop_scale=0.8, figure_scale=1))


def store(path: Path) -> None:
    np.savez_compressed(path, allow_pickle=False, **{name: drawing(name) for name in NAMES})


def use_stored(path: Path) -> None:
    """For a Python that has no Pillow."""
    global _stored
    _stored = np.load(path)

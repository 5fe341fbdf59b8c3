"""The plane of width against height, drawn in the picture's place."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from detection_core.anchors import TrueBoxes
from detection_core.boxes import Floats, Size
from stage import kit as k

SIZE = (800, 500)
LEFT, TOP, RIGHT, BOTTOM = 62, 30, 774, 462
PAPER = k.Picture(SIZE, wash=1)
_ORIGIN, _SPAN = np.array([LEFT, BOTTOM]), np.array([RIGHT - LEFT, TOP - BOTTOM])


class Plane(NamedTuple):
    image_size: Size  # its axes are in the pixels of such a picture
    ticks: tuple[list[float], ...]  # across and up, from 0 to the axis's end

    @property
    def ends(self) -> Floats:
        """As fractions of the picture."""
        return np.divide([ticks[-1] for ticks in self.ticks], self.image_size)

    def spot(self, shapes: ArrayLike) -> Floats:
        """Where shapes are drawn. One that is off the scale stays at its edge."""
        return np.asarray(_ORIGIN + (np.asarray(shapes) / self.ends).clip(0, 1) * _SPAN)

    def shape(self, spots: ArrayLike) -> Floats:
        return np.asarray(((np.asarray(spots) - _ORIGIN) / _SPAN).clip(0, 1) * self.ends)

    def axes(self) -> list[k.Mark]:
        across = [(LEFT + _SPAN[0] * t / self.ticks[0][-1], t) for t in self.ticks[0]]
        up = [(BOTTOM + _SPAN[1] * t / self.ticks[1][-1], t) for t in self.ticks[1]]
        rules: list[k.Corners] = [(float(x), TOP, float(x), BOTTOM) for x, _ in across]
        rules += [(LEFT, float(y), RIGHT, float(y)) for y, _ in up]
        # Tags are white, so on a dark border they need no plate.
        return [
            k.Region([(0, 0, *SIZE), (LEFT, TOP, RIGHT, BOTTOM)], "#454d63", 1),
            k.Lines(rules, k.INK, 1, 0.12),
            *(k.Label((float(x), 481), f"{tick:g}", "none") for x, tick in across[1:-1]),
            *(k.Label((34, float(y)), f"{tick:g}", "none") for y, tick in up[1:-1]),
            k.Label((34, 481), "0", "none"),
            k.Label((RIGHT - 20, 481), "width, px", "none"),
            k.Label((34, 14), "height, px", "none"),
        ]


@lru_cache(maxsize=16)
def plane_for(boxes: TrueBoxes, image_size: Size) -> Plane:
    """It depends on the boxes alone, so that it holds still under a dragged anchor."""
    largest = boxes.shape.max(axis=0) if len(boxes.shape) else np.ones(2)
    return Plane(image_size, tuple(map(_ticks, np.maximum(largest * image_size, 1).tolist())))


def _ticks(largest: float) -> list[float]:
    step = k.round_step(largest / 6.5)
    return list((step * np.arange(np.ceil(1.05 * largest / step) + 1)).round(6).tolist())

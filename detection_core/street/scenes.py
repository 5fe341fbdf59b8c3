"""Street scenes from a seed."""

from dataclasses import dataclass
from random import Random

import numpy as np

from ..boxes import Floats, Objects
from ..overlap import overlap
from .drawings import BACKDROPS, HEIGHT, LOOKS, WIDTH

SIZE = (WIDTH, HEIGHT)
CLASS_NAMES = ("pedestrian", "car", "motorcycle")
TYPICAL_SIZES = ((72, 170), (250, 108), (165, 102))  # of each class, in pixels


@dataclass(frozen=True, eq=False)
class Street:
    backdrop: int
    objects: Objects
    looks: tuple[int, ...]  # which drawing each object wears


def street(seed: int, count: int | None = None, *, anywhere: bool = False) -> Street:
    """Up to `count` objects (else two to five) on the road, larger when nearer.

    `anywhere` scatters and stretches them, as a user who drags them does.
    """
    random = Random(seed)
    count = count or random.randint(2, 5)
    boxes: list[Floats] = []
    class_ids = []
    for _ in range(8 * count):
        class_id = random.randrange(3)
        box = _place(random, class_id, anywhere)
        if boxes:
            pair = overlap(box, np.array(boxes).T)
            hidden = pair.intersection / np.minimum(pair.area_a, pair.area_b)
            if hidden.max() > (0.45 if anywhere else 0.2):
                continue
        boxes.append(box)
        class_ids.append(class_id)
        if len(boxes) == count:
            break
    looks = tuple(random.randrange(LOOKS) for _ in boxes)
    return Street(random.randrange(BACKDROPS), Objects(boxes, class_ids), looks)


def _place(random: Random, class_id: int, anywhere: bool) -> Floats:
    nearness = random.random()
    scale = random.uniform(0.55, 1.5) if anywhere else 0.8 + 0.4 * nearness
    stretch = 0.18 if anywhere else 0.05
    width, height = (
        round(side * scale * random.uniform(1 - stretch, 1 + stretch))
        for side in TYPICAL_SIZES[class_id]
    )
    farthest = 275 if class_id == 0 else 325  # only pedestrians use the pavement
    foot = random.randint(height, HEIGHT) if anywhere else farthest + (492 - farthest) * nearness
    left = random.randint(0, WIDTH - width)
    return np.array([left, round(foot) - height, left + width, round(foot)], float)

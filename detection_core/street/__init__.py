"""Street scenes from a seed, with exact true boxes."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING

import numpy as np

from ..boxes import Floats, Objects
from ..overlap import overlap
from ..pixels import Pixels, Sticker, as_sticker, halved, paste, resized, resized_cutout
from .drawings import BACKDROPS, HEIGHT, LOOKS, RIDER, WIDTH, drawing

if TYPE_CHECKING:
    from PIL import Image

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


def depth(foot: float, look: int) -> tuple[bool, float]:
    """The order to paint in: what stands lower is nearer, and a rider is on top."""
    return look == RIDER, foot


@lru_cache(maxsize=BACKDROPS)
def _canvas(seed: int, size: tuple[int, int]) -> Pixels:
    return resized(drawing(f"backdrop/{seed}"), size)


@lru_cache(maxsize=128)  # a figure that is dragged keeps its size
def _figure(class_id: int, look: int, size: tuple[int, int]) -> Sticker:
    return as_sticker(resized_cutout(drawing(f"figure/{class_id}/{look}"), size))


def compose(scene: Street, size: tuple[int, int]) -> Pixels:
    """The scene as a network sees it: a small picture, squeezed to `size`."""
    width, height = 2 * size[0], 2 * size[1]  # drawn double, to place figures to half a pixel
    picture = _canvas(scene.backdrop, (width, height)).copy()
    xyxy = scene.objects.xyxy * np.tile([width / WIDTH, height / HEIGHT], 2)
    corners = np.clip(xyxy, -width, 2 * width).round().astype(int).tolist()
    feet, class_ids = scene.objects.xyxy[:, 3].tolist(), scene.objects.class_id.tolist()
    for index in sorted(range(len(feet)), key=lambda i: depth(feet[i], scene.looks[i])):
        x1, y1, x2, y2 = corners[index]
        if x2 > x1 and y2 > y1:
            figure = _figure(class_ids[index], scene.looks[index], (x2 - x1, y2 - y1))
            paste(picture, figure, x1, y1)
    return halved(picture)


def render(scene: Street, size: tuple[int, int]) -> "Image.Image":
    """`compose`, as a Pillow image."""
    from PIL import Image

    return Image.fromarray(compose(scene, size))

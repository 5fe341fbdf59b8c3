"""A street as a network sees it. It is drawn double, to place figures to half a pixel."""

from functools import lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..pixels import Pixels, Sticker, as_sticker, halved, paste, resized, resized_cutout
from .drawings import BACKDROPS, HEIGHT, RIDER, WIDTH, drawing
from .scenes import Street

if TYPE_CHECKING:
    from PIL import Image


class _Figure(NamedTuple):
    """Its corners are on the double picture."""

    x1: int
    y1: int
    x2: int
    y2: int
    class_id: int
    look: int


def depth(foot: float, look: int) -> tuple[bool, float]:
    """The order to paint in: what stands lower is nearer, and a rider is on top."""
    return look == RIDER, foot


@lru_cache(maxsize=BACKDROPS)
def _canvas(seed: int, size: tuple[int, int]) -> Pixels:
    return resized(drawing(f"backdrop/{seed}"), size)


@lru_cache(maxsize=128)  # a figure that is dragged keeps its size
def _sticker(class_id: int, look: int, size: tuple[int, int]) -> Sticker:
    return as_sticker(resized_cutout(drawing(f"figure/{class_id}/{look}"), size))


def _figures(scene: Street, width: int, height: int) -> list[_Figure]:
    """Farthest first."""
    xyxy = scene.objects.xyxy * ([width / WIDTH, height / HEIGHT] * 2)
    corners = xyxy.clip(-width, 2 * width).round().astype(int).tolist()
    feet, class_ids = scene.objects.xyxy[:, 3].tolist(), scene.objects.class_id.tolist()
    order = sorted(range(len(feet)), key=lambda i: depth(feet[i], scene.looks[i]))
    return [_Figure._make([*corners[i], class_ids[i], scene.looks[i]]) for i in order]


class Composer:
    """It remembers its last scene, and paints again only where the next one differs."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._double = 2 * size[0], 2 * size[1]
        self._pixels = np.empty((size[1], size[0], 3), np.uint8)
        self._backdrop = -1
        self._figures: list[_Figure] = []

    def __call__(self, scene: Street) -> Pixels:
        before, self._figures = self._figures, _figures(scene, *self._double)
        pairs = zip_longest(before, self._figures)
        changed = [each for old, new in pairs if old != new for each in (old, new) if each]
        if scene.backdrop != self._backdrop:
            self._backdrop = scene.backdrop
            self._paint(0, 0, *self._double)
        elif changed:
            x1, y1, x2, y2, *_ = zip(*changed, strict=True)
            self._paint(min(x1), min(y1), max(x2), max(y2))
        return self._pixels.copy()

    def _paint(self, left: int, top: int, right: int, bottom: int) -> None:
        left, top = max(left - left % 2, 0), max(top - top % 2, 0)  # out to whole small pixels
        right, bottom = max(right + right % 2, 0), max(bottom + bottom % 2, 0)
        part = _canvas(self._backdrop, self._double)[top:bottom, left:right].copy()
        for x1, y1, x2, y2, class_id, look in self._figures:
            if max(x1, left) < min(x2, right) and max(y1, top) < min(y2, bottom):
                paste(part, _sticker(class_id, look, (x2 - x1, y2 - y1)), x1 - left, y1 - top)
        self._pixels[top // 2 : bottom // 2, left // 2 : right // 2] = halved(part)


def compose(scene: Street, size: tuple[int, int]) -> Pixels:
    """A small picture, squeezed to `size`."""
    return Composer(size)(scene)


def render(scene: Street, size: tuple[int, int]) -> "Image.Image":
    """`compose`, as a Pillow image."""
    from PIL import Image

    return Image.fromarray(compose(scene, size))

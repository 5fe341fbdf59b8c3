"""A sheet of small pictures, in the place of the one picture."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from detection_core.boxes import Floats, Size

from ..actions import Function
from ..scene.pictures import Picture, Sprite
from .controls import button
from .marks import Label, Mark, Point, Region
from .nodes import Node

PER_PAGE = 6  # few, since the browser may have to send each photo
SIZE = (900, 510)
CAPTION, GAP = 34, 6

Placer = Callable[[ArrayLike], list[float]]  # from a box of an image to where it lies on the sheet


class Sheet(NamedTuple):
    picture: Picture
    washes: list[Mark]  # to go under the boxes
    captions: list[Mark]
    placers: list[Placer]


def page_count(count: int) -> int:
    return max(1, ceil(count / PER_PAGE))


def on_page(images: ArrayLike, page: int) -> list[int]:
    every = np.asarray(images, int).tolist()
    first = min(page, page_count(len(every)) - 1) * PER_PAGE
    return every[first : first + PER_PAGE]


def arrows(count: int, page: int, turn_to: Function, *arguments: object) -> list[Node]:
    """Each sends `turn_to` the next page that way, after `arguments`."""
    pages = page_count(count)
    ways = (("←", "Previous page", -1), ("→", "Next page", 1))
    page = min(page, pages - 1)
    return [
        button(sign, turn_to, *arguments, (page + by) % pages, aria_label=name, disabled=pages < 2)
        for sign, name, by in ways
    ]


def _cell(place: int, count: int) -> Floats:
    """Fewer pictures are drawn larger."""
    rows = 1 if count <= 2 else 2
    columns = ceil(count / rows)
    row, column = divmod(place, columns)
    return np.array([column, row, column + 1, row + 1]) * (SIZE * 2) / ((columns, rows) * 2)


def image_at(images: Sequence[int], point: Point) -> int | None:
    for place, image in enumerate(images):
        x1, y1, x2, y2 = _cell(place, len(images))
        if x1 <= point[0] < x2 and y1 <= point[1] < y2:
            return image
    return None


def _placed(size: Size, cell: Floats, xyxy: ArrayLike) -> list[float]:
    """The box is cut to its image."""
    room = cell + np.array([GAP, CAPTION, -GAP, -GAP])
    scale = ((room[2:] - room[:2]) / size).min()
    corner = (room[0] + room[2] - scale * size[0]) / 2, room[1]
    return (np.clip(xyxy, 0, size * 2) * scale + corner * 2).tolist()


def lay_out(pictures: Sequence[Picture], captions: Sequence[str], if_none: str) -> Sheet:
    sprites: list[Sprite] = []
    sheet = Sheet(Picture(SIZE, sprites), [], [], [])
    for place, (picture, caption) in enumerate(zip(pictures, captions, strict=True)):
        cell = _cell(place, len(pictures))
        sheet.placers.append(placed := partial(_placed, picture.size, cell))
        sprites += [Sprite(sprite.source, placed(sprite.xyxy)) for sprite in picture.sprites]
        whole = placed((0, 0, *picture.size))
        sheet.washes.append(Region([whole], "#fff", 0.2 if picture.sprites else 1))
        sheet.captions.append(Label(((cell[0] + cell[2]) / 2, cell[1] + CAPTION / 2), caption))
    if not pictures:
        sheet.captions.append(Label((SIZE[0] / 2, SIZE[1] / 2), if_none))
    return sheet

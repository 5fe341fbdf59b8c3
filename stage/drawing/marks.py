"""What a lesson can put on the picture. Positions are in the picture's pixels."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from detection_core import Detections, Grid
from detection_core.boxes import Floats

from ..scene.scene import Scene
from .colours import CLASS_COLOURS, INK, INTERSECTION, class_colour

Point = Sequence[float]
MAX_CLOUD = 2_000  # more would be a solid wash; boxes left undrawn still count
MAX_TRUTHS = 60  # drawn one by one; the rest join a cloud


@dataclass(slots=True)
class Rect:
    """Made by `truth`, `prediction`, `anchor` or `highlight`."""

    line: Literal["solid", "dashed", "dotted"]
    xyxy: Sequence[float]
    colour: str
    label: str = ""
    _: KW_ONLY
    weight: float = 2.5
    faded: bool = False
    fill: float = 0
    name: str = ""  # "layer:index" lets the user drag it
    tip: str | Callable[[], str] = ""  # a function, where the words are costly
    front: bool = False  # grabbed before any box under it
    stride: float = 0  # how far an arrow key moves it, if it snaps
    clear: bool = False  # tags keep off it


truth = partial(Rect, "solid")
prediction = partial(Rect, "dashed")
anchor = partial(Rect, "dotted")


def highlight(xyxy: Sequence[float], fill: float = 0.3) -> Rect:
    """A wash of yellow over the box that is being talked about."""
    return Rect("solid", xyxy, INTERSECTION, weight=0, faded=True, fill=fill)


class Cloud(NamedTuple):
    """Many boxes at once, on a canvas."""

    xyxy: Floats
    opacity: ArrayLike
    colour: ArrayLike = 0  # an index into `palette`, for all boxes or for each
    palette: Sequence[str] = CLASS_COLOURS
    weight: float = 1  # 0 fills the boxes


class Region(NamedTuple):
    """Filled boxes. Where two overlap there is a hole."""

    boxes: Sequence[Sequence[float]]
    colour: str
    opacity: float


class Lines(NamedTuple):
    segments: Sequence[Sequence[float]]  # each x1, y1, x2, y2
    colour: str = INK
    weight: float = 1
    opacity: float = 1


class Ruler(NamedTuple):
    """A level or upright measure, with end ticks and a label."""

    segment: Sequence[float]
    colour: str
    label: str


class Dot(NamedTuple):
    """A point. Tags keep off it."""

    at: Point
    colour: str


class Label(NamedTuple):
    at: Point
    text: str
    colour: str = INK


Mark = Rect | Cloud | Region | Lines | Ruler | Dot | Label


def candidate_cloud(found: Detections, opacity: ArrayLike, weight: float = 1) -> Cloud:
    """Boxes in their class colours. Of too many, the best scores are drawn."""
    opacity = np.full(len(found), opacity, float)
    (rows,) = (opacity > 0.01).nonzero()
    if len(rows) > MAX_CLOUD:
        rows = rows[np.argpartition(-found.score[rows], MAX_CLOUD)[:MAX_CLOUD]]
    return Cloud(found.xyxy.take(rows, 0), opacity[rows], found.class_id[rows], weight=weight)


def grid_lines(grid: Grid) -> Lines:
    (width, height), size = grid.image_size, grid.size
    upright = [(width * i / size, 0, width * i / size, height) for i in range(1, size)]
    level = [(0, height * i / size, width, height * i / size) for i in range(1, size)]
    return Lines(upright + level, INK, 1.5 if size < 8 else 1, 0.55 if size < 8 else 0.28)


def object_marks(
    scene: Scene, selected: int | None = None, labelled: bool = True, faded: bool = False
) -> list[Mark]:
    """The scene's true boxes, ready to be dragged."""
    marks: list[Mark] = []
    for index, box in enumerate(scene.objects):
        if index < MAX_TRUTHS or index == selected:
            name, colour = scene.names[box.class_id], class_colour(box.class_id)
            label = name if labelled else ""
            weight, grip = 1.5 if faded else 2.5, f"objects:{index}"
            marks.append(
                truth(box.xyxy, colour, label, weight=weight, faded=faded, name=grip, tip=name)
            )
    if rest := scene.objects[MAX_TRUTHS:]:
        table = np.array(rest, float)
        marks.append(Cloud(table[:, :4], 0.8, table[:, 4].astype(int)))
    return marks

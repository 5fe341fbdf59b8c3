"""From boxes to YOLO's label tensor, and back."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .boxes import (
    Detections,
    Floats,
    Ints,
    Objects,
    Size,
    as_floats,
    cxcywh_to_xyxy,
    require,
    xyxy_to_cxcywh,
)
from .overlap import overlap


@dataclass(frozen=True)
class Grid:
    """`size` x `size` cells over an image.

    `anchors` are (width, height) shapes in pixels; a cell holds one label for each.
    `size_units` is "cell" for bw and bh as the course writes them, "image" for YOLOv1's.
    """

    size: int
    image_size: Size
    num_classes: int = 3
    anchors: tuple[Size, ...] = ()
    size_units: str = "cell"

    def __post_init__(self) -> None:
        for name, count in (("size", self.size), ("num_classes", self.num_classes)):
            if not isinstance(count, Integral) or count < 1:
                raise ValueError(f"{name} must be a whole number from 1, got {count!r}")
        for name, sizes in (("image_size", [self.image_size]), ("anchors", self.anchors)):
            for size in sizes:
                pair = as_floats(size, name)
                if pair.shape != (2,) or not (np.isfinite(pair) & (pair > 0)).all():
                    raise ValueError(f"{name} needs a width and height above 0, got {size!r}")
        if self.size_units not in ("cell", "image"):
            raise ValueError(f'size_units must be "cell" or "image", got {self.size_units!r}')

    @property
    def slots(self) -> int:
        """How many objects one cell can hold."""
        return max(1, len(self.anchors))

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.size, self.size, self.slots * (5 + self.num_classes)

    @property
    def size_scale(self) -> int:
        """The bw of a box as wide as the image."""
        return self.size if self.size_units == "cell" else 1

    @property
    def anchor_sizes(self) -> Floats:
        """(slots, 2). With no anchors, the one slot has the image's shape."""
        return np.reshape(self.anchors or self.image_size, (-1, 2))

    def locate(self, xy: ArrayLike) -> tuple[Ints, Floats]:
        """For points in pixels: their cell's (column, row), and their place in it."""
        # Multiplying first keeps a point on a grid line exactly on it.
        in_cells = np.asarray(xy) * self.size / self.image_size
        # The image's far edge belongs to the last cell.
        cell = np.clip(np.floor(in_cells), 0, self.size - 1)
        return cell.astype(int), in_cells - cell

    def cell_xyxy(self, row: ArrayLike, column: ArrayLike) -> Floats:
        corner = np.stack([column, row], axis=-1)
        return np.concatenate([corner, corner + 1], -1) * np.tile(self.image_size, 2) / self.size


@dataclass(frozen=True, eq=False)
class Encoding:
    tensor: Floats  # (S, S, slots * (5 + C)), indexed [row, column]; "don't care" is 0
    dropped: Ints  # the objects whose place an earlier object took
    place: Ints  # (N, 3): each object's row, column and anchor
    anchor_iou: Floats  # (N, slots): how well each anchor's shape fits each object


def encode(objects: Objects, grid: Grid, *, reach: float = 0) -> Encoding:
    """The cell that holds an object's centre gets [pc, bx, by, bw, bh, classes].

    With `reach`, free cells up to that many cells from the owner get the object too.
    """
    centre, size = _centres_and_sizes(objects, grid)  # in pixels, a row for each object
    cell, place_in_cell = grid.locate(centre)
    column, row = cell.T
    anchor_iou = shape_iou(size, grid.anchor_sizes)
    anchor = anchor_iou.argmax(axis=1)  # the one whose shape fits best

    pc = np.ones(len(objects))
    bx, by = place_in_cell.T
    bw, bh = (size * grid.size_scale / grid.image_size).T  # in cells, by default
    classes = objects.class_id[:, None] == np.arange(grid.num_classes)  # one-hot
    labels = np.column_stack([pc, bx, by, bw, bh, classes])

    y = np.zeros((grid.size, grid.size, grid.slots, 5 + grid.num_classes))
    dropped = []
    for i, label in enumerate(labels):
        if y[row[i], column[i], anchor[i], 0] == 0:  # pc is 0: the place is free
            y[row[i], column[i], anchor[i]] = label
        else:
            dropped.append(i)

    place = np.column_stack([row, column, anchor])
    if reach:
        _share_with_neighbours(y, labels, place, reach)
    return Encoding(y.reshape(grid.shape), np.array(dropped, int), place, anchor_iou)


def _centres_and_sizes(objects: Objects, grid: Grid) -> tuple[Floats, Floats]:
    """Refuses an object for which the grid has no cell or no class."""
    box = xyxy_to_cxcywh(objects.xyxy)
    centre, size = box[:, :2], box[:, 2:]
    inside = ((centre >= 0) & (centre <= grid.image_size)).all(axis=1)
    require(inside, "the centre is outside the image", centre)
    known = objects.class_id < grid.num_classes
    require(known, f"class_id must be below {grid.num_classes}", objects.class_id)
    return centre, size


def shape_iou(sizes: Floats, anchors: Floats) -> Floats:
    """IoU of (N, 2) with (A, 2) widths and heights, laid on the same corner."""
    a = np.concatenate([np.zeros_like(sizes), sizes], axis=1)
    b = np.concatenate([np.zeros_like(anchors), anchors], axis=1)
    return overlap(a.T[:, :, None], b.T[:, None, :]).iou


def _share_with_neighbours(tensor: Floats, labels: Floats, place: Ints, reach: float) -> None:
    span = range(-int(reach), int(reach) + 1)
    moves = sorted((dx * dx + dy * dy, dx, dy) for dx in span for dy in span)
    owners = list(zip(labels, place.tolist(), strict=True))
    for _, dx, dy in (move for move in moves if 0 < move[0] <= reach**2):
        for label, (row, column, anchor) in owners:
            if 0 <= row + dy < len(tensor) and 0 <= column + dx < len(tensor):
                neighbour = tensor[row + dy, column + dx, anchor]
                if not neighbour[0]:
                    neighbour[:] = label
                    neighbour[1] -= dx  # the same centre, seen from the neighbour's corner
                    neighbour[2] -= dy


def decode(tensor: ArrayLike, grid: Grid) -> Detections:
    """One box for each cell and anchor, row by row.

    Its score is pc times its best class score. A negative width or height counts as 0.
    """
    y = as_floats(tensor, "tensor")
    if y.shape != grid.shape:
        raise ValueError(f"tensor must have shape {grid.shape}, got {y.shape}")
    y = y.reshape(-1, 5 + grid.num_classes)
    require(np.isfinite(y), "the tensor must be finite", y)

    row, column = np.divmod(np.arange(len(y)) // grid.slots, grid.size)
    centre = (np.column_stack([column, row]) + y[:, 1:3]) * grid.image_size / grid.size
    size = np.maximum(y[:, 3:5], 0) * grid.image_size / grid.size_scale
    pc, classes = y[:, 0], y[:, 5:]
    xyxy = cxcywh_to_xyxy(np.hstack([centre, size]))
    return Detections(xyxy, pc * classes.max(axis=1), classes.argmax(axis=1))

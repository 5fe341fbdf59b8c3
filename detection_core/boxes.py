"""Boxes as records of parallel arrays, and the ways to write one box as four numbers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Size = tuple[float, float]  # width, height

# Areas of boxes within this range cannot overflow.
MAX_COORDINATE = 1e100


def require(ok: Bools | np.bool_, cause: str, values: NDArray[Any]) -> None:
    """Raise a ValueError that names the first row which is not all `ok`."""
    if np.count_nonzero(ok) < ok.size:
        row = int(np.argwhere(~np.atleast_1d(ok))[0, 0])
        raise ValueError(f"row {row}: {cause}, got {values[row].tolist()}")


def as_floats(values: ArrayLike, name: str) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a regular array of numbers: {error}") from None


def as_xyxy(boxes: ArrayLike) -> Floats:
    """Check boxes once, at the door. From here on they are (N, 4) float64 corners."""
    xyxy = as_floats(boxes, "boxes")
    if xyxy.shape == (0,):
        return xyxy.reshape(0, 4)
    if xyxy.ndim != 2 or xyxy.shape[1] != 4:
        raise ValueError(f"boxes must have shape (N, 4), got {xyxy.shape}")
    require(abs(xyxy) < MAX_COORDINATE, "coordinates must be finite", xyxy)
    x1, y1, x2, y2 = xyxy.T
    require((x1 <= x2) & (y1 <= y2), "corners are swapped (need x1 <= x2 and y1 <= y2)", xyxy)
    return xyxy


def _column(values: ArrayLike, name: str, count: int) -> Floats:
    column = as_floats(values, name)
    if column.shape != (count,):
        raise ValueError(f"{name} needs one value for each of {count} boxes, got {column.shape}")
    require(np.isfinite(column), f"{name} must be finite", column)
    return column


def _class_ids(values: ArrayLike, count: int) -> Ints:
    ids = _column(values, "class_id", count)
    whole = (ids >= 0) & (ids < 2**53) & (ids == np.floor(ids))
    require(whole, "class_id must be a whole number from 0", ids)
    return ids.astype(np.int64)


def _flags(values: ArrayLike | None, name: str, count: int) -> Bools:
    return np.zeros(count, bool) if values is None else _column(values, name, count) != 0


@dataclass(frozen=True, init=False, eq=False)
class Objects:
    """True boxes, in pixels. `evaluate` ignores those marked `crowd` or `difficult`."""

    xyxy: Floats
    class_id: Ints
    crowd: Bools
    difficult: Bools

    def __init__(
        self,
        xyxy: ArrayLike,
        class_id: ArrayLike,
        crowd: ArrayLike | None = None,
        difficult: ArrayLike | None = None,
    ) -> None:
        boxes = as_xyxy(xyxy)
        vars(self).update(
            xyxy=boxes,
            class_id=_class_ids(class_id, len(boxes)),
            crowd=_flags(crowd, "crowd", len(boxes)),
            difficult=_flags(difficult, "difficult", len(boxes)),
        )

    def __len__(self) -> int:
        return len(self.xyxy)


@dataclass(frozen=True, init=False, eq=False)
class Detections:
    """Predicted boxes, in pixels, each with a score."""

    xyxy: Floats
    score: Floats
    class_id: Ints

    def __init__(self, xyxy: ArrayLike, score: ArrayLike, class_id: ArrayLike) -> None:
        boxes = as_xyxy(xyxy)
        vars(self).update(
            xyxy=boxes,
            score=_column(score, "score", len(boxes)),
            class_id=_class_ids(class_id, len(boxes)),
        )

    def __len__(self) -> int:
        return len(self.xyxy)

    def take(self, rows: Ints | Bools) -> Self:
        if np.ndim(rows) != 1:
            raise ValueError(f"rows must be a list of row numbers, or a mask, got {rows!r}")
        taken = object.__new__(type(self))  # they were checked at the door
        vars(taken).update({name: column[rows] for name, column in vars(self).items()})
        return taken


def xyxy_to_cxcywh(xyxy: ArrayLike) -> Floats:
    """Corners to centre and size, as YOLO writes a box."""
    x1, y1, x2, y2 = np.asarray(xyxy, np.float64).T
    return np.array([(x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1]).T


def cxcywh_to_xyxy(cxcywh: ArrayLike) -> Floats:
    cx, cy, w, h = np.asarray(cxcywh, np.float64).T
    return np.array([cx - w / 2, cy - h / 2, cx + w / 2, cy + h / 2]).T


def xyxy_to_xywh(xyxy: ArrayLike) -> Floats:
    """Corners to top left corner and size, as COCO writes a box."""
    x1, y1, x2, y2 = np.asarray(xyxy, np.float64).T
    return np.array([x1, y1, x2 - x1, y2 - y1]).T


def xywh_to_xyxy(xywh: ArrayLike) -> Floats:
    x, y, w, h = np.asarray(xywh, np.float64).T
    return np.array([x, y, x + w, y + h]).T


def to_fractions(pixels: ArrayLike, image_size: Size) -> Floats:
    """Any of the forms above, from pixels to fractions of the image."""
    width, height = image_size
    return np.asarray(pixels, np.float64) / [width, height, width, height]


def to_pixels(fractions: ArrayLike, image_size: Size) -> Floats:
    width, height = image_size
    return np.asarray(fractions, np.float64) * [width, height, width, height]

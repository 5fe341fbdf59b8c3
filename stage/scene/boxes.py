"""One box as a scene holds it, and the way to and from the library's arrays."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, Field

from detection_core import Detections, Objects
from detection_core.files.rows import MAX_CLASSES
from detection_core.street.drawings import RIDER

from ..model import Corners, Fraction, Pixel

NO_FIGURE = -1
ClassId = Annotated[int, Field(ge=0, lt=MAX_CLASSES)]


class Box(NamedTuple):
    x1: Pixel
    y1: Pixel
    x2: Pixel
    y2: Pixel
    class_id: ClassId = 0
    score: Fraction = 1
    look: Annotated[int, Field(ge=NO_FIGURE, le=RIDER)] = NO_FIGURE  # the drawing that fills it
    crowd: bool = False
    difficult: bool = False

    @property
    def xyxy(self) -> Corners:
        return self.x1, self.y1, self.x2, self.y2

    @staticmethod
    def spanning(xyxy: Sequence[float], **fields: Any) -> "Box":
        """A new box between two opposite corners."""
        return Box(0, 0, 0, 0, **fields).at(xyxy)

    def at(self, xyxy: Sequence[float]) -> "Box":
        """The same box elsewhere. A corner past its opposite flips it."""
        xa, ya, xb, yb = map(float, xyxy)
        return self._replace(x1=min(xa, xb), y1=min(ya, yb), x2=max(xa, xb), y2=max(ya, yb))


def _upright(box: Box) -> Box:
    return box if box.x1 <= box.x2 and box.y1 <= box.y2 else box.at(box.xyxy)


ValidBox = Annotated[Box, AfterValidator(_upright)]


def as_objects(boxes: Sequence[Box]) -> Objects:
    table = np.array(boxes, float).reshape(-1, len(Box._fields))
    return Objects(table[:, :4], table[:, 4], table[:, 7], table[:, 8])


def as_detections(boxes: Sequence[Box]) -> Detections:
    table = np.array(boxes, float).reshape(-1, len(Box._fields))
    return Detections(table[:, :4], table[:, 5], table[:, 4])


def true_boxes(objects: Objects) -> tuple[Box, ...]:
    columns = (column.tolist() for column in vars(objects).values())
    return tuple(
        Box(x1, y1, x2, y2, class_id, crowd=crowd, difficult=difficult)
        for (x1, y1, x2, y2), class_id, crowd, difficult in zip(*columns, strict=True)
    )

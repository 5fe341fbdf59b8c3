"""The scene as validated data. Links and saved lessons hold exactly these fields."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from detection_core import Detections, Objects, street
from detection_core.files.gathering import MAX_CANDIDATES, MAX_OBJECTS
from detection_core.files.rows import MAX_CLASSES, MAX_NAME_LENGTH, MAX_PIXEL, Corners
from detection_core.street.figures import RIDER

ASSETS = Path(__file__).parents[2] / "assets"
MAX_FIGURES = 60
MAX_DRAWN = 1_000
NO_FIGURE = -1

Pixel = Annotated[float, Field(ge=-1e3 * MAX_PIXEL, le=1e3 * MAX_PIXEL)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Index = Annotated[int, Field(ge=0, le=10**7)]
Side = Annotated[float, Field(ge=1, le=2 * MAX_PIXEL)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Key = Annotated[str, Field(pattern=r"^[\w-]{0,40}$")]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate(self.__dict__ | changes)


class Box(NamedTuple):
    x1: Pixel
    y1: Pixel
    x2: Pixel
    y2: Pixel
    class_id: Annotated[int, Field(ge=0, lt=MAX_CLASSES)] = 0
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


def scored_boxes(found: Detections) -> tuple[Box, ...]:
    rows = zip(found.xyxy.tolist(), found.class_id.tolist(), found.score.tolist(), strict=True)
    return tuple(Box(x1, y1, x2, y2, class_id, score) for (x1, y1, x2, y2), class_id, score in rows)


class Scene(Model):
    title: Name
    picture: Literal["street", "astronaut", "coffee", "upload"] = "street"
    backdrop: Annotated[int, Field(ge=0, lt=street.BACKDROPS)] = 0
    upload: Key = ""
    size: tuple[Side, Side] = street.SIZE
    names: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_CLASSES)] = (
        street.CLASS_NAMES
    )
    objects: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_OBJECTS)] = ()
    # Figures that belong to the picture and stay put, for the user to label.
    painted: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_FIGURES)] = ()
    # Candidates are those of `source`, with `changed` applied (None deletes), then `drawn`.
    source: Literal["network", "file", "19x19x5", "simulated", "windows", "none"] = "network"
    changed: Annotated[tuple[tuple[Index, ValidBox | None], ...], Field(max_length=MAX_DRAWN)] = ()
    drawn: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_DRAWN)] = ()
    own: bool = False  # the user edited or brought it, so it follows them

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        boxes = (*self.objects, *self.painted, *self.drawn, *(b for _, b in self.changed if b))
        if any(box.class_id >= len(self.names) for box in boxes):
            raise ValueError("a box has a class that the scene does not")
        if any(number >= MAX_CANDIDATES for number, _ in self.changed):
            raise ValueError("there is no such candidate")
        if self.picture == "street":
            if (self.names, self.size) != (street.CLASS_NAMES, street.SIZE):
                raise ValueError("a street keeps its own size and classes")
            if len(self.objects) > MAX_FIGURES:
                raise ValueError(f"a street holds at most {MAX_FIGURES} objects")
        elif self.source in ("network", "19x19x5"):
            raise ValueError("only a street has these candidates")
        return self

    @property
    def figures(self) -> tuple[Box, ...]:
        """Everything drawn on the backdrop."""
        if self.picture != "street":
            return ()
        return tuple(box for box in (*self.painted, *self.objects) if box.look != NO_FIGURE)

    def objects_inside(self) -> Objects:
        """The true boxes cut to the picture, as a label for training needs them."""
        objects = as_objects(self.objects)
        return Objects(objects.xyxy.clip(0, self.size * 2), objects.class_id)

    def object_inside(self, index: int | None) -> Objects:
        """One of `objects_inside`, or none."""
        objects, rows = self.objects_inside(), [] if index is None else [index]
        return Objects(objects.xyxy[rows], objects.class_id[rows])

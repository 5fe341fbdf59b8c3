"""The kinds of picture that a scene can have: as sprites for the browser, and as pixels."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from detection_core import street
from detection_core.boxes import Size
from detection_core.pixels import Pixels, resized

from .. import equipment
from ..model import Key, Model, Name, Side
from .boxes import NO_FIGURE, Box, ValidBox, as_objects

BLANK = "#dfe3ea"
MAX_FIGURES = 60
MAX_SIDE = 1600  # of an uploaded picture, once it is reduced for showing
Boxes = tuple[Box, ...]


class Sprite(NamedTuple):
    source: str  # see `sprite_bytes`
    xyxy: Sequence[float]
    follows: str = ""  # the box that it moves with


class Picture(NamedTuple):
    size: Size
    sprites: Sequence[Sprite] = ()
    wash: float = 0  # of white over the first sprite, so that the scenery yields to the marks


class Street(Model):
    """A drawing, in which each object wears a figure that moves with it."""

    kind: Literal["street"] = "street"
    backdrop: Annotated[int, Field(ge=0, lt=street.BACKDROPS)] = 2
    # Figures that stay put, for the user to label.
    painted: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_FIGURES)] = ()

    size: ClassVar[Size] = street.SIZE
    name: ClassVar[str] = "street.png"
    item: ClassVar[str] = ""

    def figures(self, objects: Boxes) -> Boxes:
        return tuple(box for box in (*self.painted, *objects) if box.look != NO_FIGURE)

    def sprites(self, objects: Boxes) -> list[Sprite]:
        named = [(box, "") for box in self.painted]
        named += [(box, f"objects:{index}") for index, box in enumerate(objects)]
        named.sort(key=lambda entry: street.depth(entry[0].y2, entry[0].look))
        return [Sprite(f"backdrop/{self.backdrop}", (0, 0, *self.size))] + [
            Sprite(f"figure/{box.class_id}/{box.look}", box.xyxy, name)
            for box, name in named
            if box.look != NO_FIGURE
        ]

    def to_compose(self, objects: Boxes) -> street.Street:
        figures = self.figures(objects)
        return street.Street(self.backdrop, as_objects(figures), tuple(b.look for b in figures))

    def pixels(self, objects: Boxes, size: tuple[int, int]) -> Pixels:
        return _street_pixels(self, objects, size)


class _Still(Model):
    """A picture that is one JPEG, whatever is drawn on it."""

    size: tuple[Side, Side]

    @property
    def source(self) -> str:
        raise NotImplementedError

    def figures(self, objects: Boxes) -> Boxes:
        return ()

    def sprites(self, objects: Boxes) -> list[Sprite]:
        return [Sprite(self.source, (0, 0, *self.size))] if self.source else []

    def pixels(self, objects: Boxes, size: tuple[int, int]) -> Pixels:
        return _still_pixels(self.source, size)


class Photo(_Still):
    """One that ships with the app."""

    kind: Literal["photo"] = "photo"
    name: Literal["astronaut.jpg", "cat.jpg", "citrus.jpg", "coffee.jpg"]

    item: ClassVar[str] = ""

    @property
    def source(self) -> str:
        return f"photo/{self.name}"


class Upload(_Still):
    """The user's. It is blank if only boxes have come so far."""

    kind: Literal["upload"] = "upload"
    name: Name
    item: Key = ""

    @property
    def source(self) -> str:
        return self.item and f"item/{self.item}"


AnyPicture = Annotated[Street | Photo | Upload, Field(discriminator="kind")]


def sprite_bytes(source: str) -> bytes:
    """The source is "item/<key>", "photo/<name>", or the name of one of the street's drawings."""
    return equipment.current.sprite(source)


@lru_cache(maxsize=64)
def _street_pixels(picture: Street, objects: Boxes, size: tuple[int, int]) -> Pixels:
    return street.compose(picture.to_compose(objects), size)


@lru_cache(maxsize=4)
def _whole_pixels(source: str) -> Pixels:
    return equipment.current.pixels(source)


@lru_cache(maxsize=64)
def _still_pixels(source: str, size: tuple[int, int]) -> Pixels:
    if not source:
        return np.tile(np.frombuffer(bytes.fromhex(BLANK[1:]), np.uint8), (*size[::-1], 1))
    return resized(_whole_pixels(source), size)

"""A picture, its true boxes and its candidates. Links and saved lessons hold these fields."""

from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from detection_core import Detections, Objects
from detection_core.boxes import Ints, Size
from detection_core.files.rows import MAX_CANDIDATES, MAX_CLASSES, MAX_OBJECTS
from detection_core.pixels import Pixels
from detection_core.street import CLASS_NAMES

from .. import equipment
from ..model import Key, Model, Name
from .boxes import Box, ValidBox, as_detections, as_objects
from .datasets import with_only_its_photos
from .pictures import MAX_FIGURES, AnyPicture, Boxes, Photo, Picture, Sprite, Street, Upload
from .sources import AnySource, Detr, Labelling, Listed, ManyImages, Network, Simulation

MAX_DRAWN = 1_000
Id = int | Name | None
Change = tuple[Annotated[int, Field(ge=0, lt=MAX_CANDIDATES)], ValidBox | None]  # None deletes


class Candidates(NamedTuple):
    found: Detections
    numbers: Ints  # what each is called: deleting a box does not renumber its source's others
    first_drawn: int

    def row_of(self, number: int) -> int | None:
        row = int(np.searchsorted(self.numbers, number))
        return row if row < len(self.numbers) and self.numbers[row] == number else None

    def box(self, row: int) -> Box:
        class_id, score = int(self.found.class_id[row]), float(self.found.score[row])
        return Box.spanning(self.found.xyxy[row].tolist(), class_id=class_id, score=score)


class Scene(Model):
    title: Name
    picture: AnyPicture = Street()
    names: Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_CLASSES)] = CLASS_NAMES
    objects: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_OBJECTS)] = ()
    # Candidates are those of `source`, with `changed` applied, then `drawn`.
    source: AnySource = Network()
    changed: Annotated[tuple[Change, ...], Field(max_length=MAX_DRAWN)] = ()
    drawn: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_DRAWN)] = ()
    edited: bool = False  # by hand
    image_id: Id = None  # as the user's COCO file has them, for exports
    category_ids: Annotated[tuple[Id, ...], Field(max_length=MAX_CLASSES)] = ()
    only: Literal["", "pixels", "fractions"] = ""  # is known of its boxes, as no file gave its size
    tray: Key = ""  # the files that it was read from, to read again with the next ones
    photos: tuple[Key, ...] = ()  # the items that hold those files' pictures

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        boxes = (*self.objects, *self.figures, *self.drawn, *(b for _, b in self.changed if b))
        classes = self.source.classes if isinstance(self.source, Listed) else ()
        if max((*(box.class_id for box in boxes), *classes), default=0) >= len(self.names):
            raise ValueError("a box has a class that the scene does not")
        if self.is_street and (self.names != CLASS_NAMES or len(self.objects) > MAX_FIGURES):
            raise ValueError(f"a street has its own classes, and at most {MAX_FIGURES} objects")
        if isinstance(self.source, Network | Simulation) and not self.is_street:
            raise ValueError("only a street has these candidates")
        if isinstance(self.source, Detr) and not (
            self.source.item or isinstance(self.picture, Photo)
        ):
            raise ValueError("only a bundled photo has DETR's output stored")
        return self

    @property
    def size(self) -> Size:
        return self.picture.size

    @property
    def is_street(self) -> bool:
        return isinstance(self.picture, Street)

    @property
    def brought(self) -> bool:
        """Whether it comes from the user's files."""
        return isinstance(self.picture, Upload) or bool(self.source.item)

    @property
    def private(self) -> bool:
        """Whether it has files that other visitors lack, and so cannot go in a link."""
        published = equipment.current.published
        return self.brought and not (self.items and self.items <= published)

    @property
    def items(self) -> set[str]:
        run = self.source.run if isinstance(self.source, Labelling) else ""
        return {self.picture.item, self.source.item, run, self.tray, *self.photos} - {""}

    @property
    def is_one_picture(self) -> bool:
        return not isinstance(self.source, ManyImages | Labelling)

    @property
    def figures(self) -> Boxes:
        """Everything drawn on a street's backdrop."""
        return self.picture.figures(self.objects)

    def shared(self) -> Self:
        """Without its files, and without any photo of theirs that it does not show."""
        if self.is_one_picture or not self.photos:
            return self.but(tray="", photos=())
        item, photos = with_only_its_photos(self.source.item)
        return self.but(tray="", photos=photos, source=self.source.but(item=item))

    def shown(self, wash: float = 0.3) -> Picture:
        return Picture(self.size, self.picture.sprites(self.objects), wash * self.is_street)

    def shown_image(self, index: int) -> Picture:
        """One image of a data set, with its photo if that was brought."""
        if not isinstance(self.source, ManyImages):
            return self.shown()
        data = self.source.dataset
        size, item = data.sizes[index], data.pictures[index] if data.pictures else ""
        item = item or self.picture.item * (index == self.source.pictured)
        return Picture(size, [Sprite(f"item/{item}", (0, 0, *size))] if item else [])

    def pixels(self, size: tuple[int, int]) -> Pixels:
        """The picture squeezed to a network's input size."""
        return self.picture.pixels(self.objects, size)

    def candidates(self) -> Candidates:
        return _edited(self.source.detections(self.picture, self.objects), self.changed, self.drawn)

    def objects_inside(self) -> Objects:
        """The true boxes cut to the picture, as a label for training needs them."""
        objects = as_objects(self.objects)
        return Objects(objects.xyxy.clip(0, self.size * 2), objects.class_id)

    def object_inside(self, index: int | None) -> Objects:
        """One of `objects_inside`, or none."""
        objects, rows = self.objects_inside(), [] if index is None else [index]
        return Objects(objects.xyxy[rows], objects.class_id[rows])


@lru_cache(maxsize=32)
def _edited(base: Detections, changed: tuple[Change, ...], drawn: Boxes) -> Candidates:
    if not changed and not drawn:
        return Candidates(base, np.arange(len(base)), len(base))
    extra = as_detections(drawn)
    xyxy, score = np.vstack([base.xyxy, extra.xyxy]), np.r_[base.score, extra.score]
    class_id, present = np.r_[base.class_id, extra.class_id], np.ones(len(xyxy), bool)
    for number, box in changed:
        if number < len(base):
            present[number] = box is not None
            if box:
                xyxy[number], score[number], class_id[number] = box.xyxy, box.score, box.class_id
    found = Detections(xyxy[present], score[present], class_id[present])
    return Candidates(found, np.flatnonzero(present), len(base))

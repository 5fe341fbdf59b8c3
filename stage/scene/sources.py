"""The places that a scene's candidate boxes can come from."""

from functools import cache, lru_cache
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from detection_core import Detections
from detection_core.files import Dataset
from detection_core.street.simulation import simulate_grid

from ..model import ASSETS, Index, Key, Model
from .boxes import NO_FIGURE, ClassId, as_objects
from .datasets import dataset, from_item
from .passes import found_on
from .pictures import AnyPicture, Boxes, Street

NOTHING = Detections([], [], [])
Reading = Literal["last", "first", "unattended"]


class Readout(NamedTuple):
    place: int  # among a photo's readings
    title: str
    origin: str


READINGS: dict[Reading, Readout] = {
    "last": Readout(5, "its real answer: the last layer", "DETR's real output"),
    "first": Readout(0, "its first layer of six", "DETR's first decoder layer"),
    "unattended": Readout(6, "with self-attention skipped", "DETR, with self-attention skipped"),
}


def detr_file(reading: Reading) -> str:
    """What its predictions are called among a data set's files."""
    return f"{READINGS[reading].origin}.csv"


@cache
def _stored_readings(photo: str) -> Dataset:
    return from_item((ASSETS / "detr" / photo).with_suffix(".json").read_bytes())


class Network(Model):
    """The shipped detector, run on the picture as it is now."""

    kind: Literal["network"] = "network"

    origin: ClassVar[str] = "the trained network's real output"
    item: ClassVar[str] = ""

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        return found_on(picture, tuple(box for box in objects if box.look != NO_FIGURE))


class Simulation(Model):
    """19 × 19 × 5 made-up boxes round a street's figures."""

    kind: Literal["simulation"] = "simulation"

    origin: ClassVar[str] = "simulated"
    item: ClassVar[str] = ""

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        seed = picture.backdrop if isinstance(picture, Street) else 0
        return _simulated(picture.figures(objects), seed)


class Drawn(Model):
    """No source: the scene lists every candidate itself."""

    kind: Literal["drawn"] = "drawn"
    by: Literal["user", "simulation", "windows"] = "user"

    item: ClassVar[str] = ""

    @property
    def origin(self) -> str:
        return {
            "user": "drawn by you",
            "simulation": "simulated",
            "windows": "the sliding-window classifier's real output",
        }[self.by]

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        return NOTHING


class Listed(Model):
    """One picture's candidates, which an item lists."""

    item: Key
    classes: tuple[ClassId, ...]  # the scene's class for each of the item's


class File(Listed):
    kind: Literal["file"] = "file"
    taught: bool = False

    @property
    def origin(self) -> str:
        return "the detector that you taught" if self.taught else "your file"

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        return _reclassed(dataset(self.item).detections[0], self.classes)


class Detr(Listed):
    """DETR's 100 queries, read out in several ways. A bundled photo has no item of its own."""

    kind: Literal["detr"] = "detr"
    reading: Reading = "last"

    @property
    def origin(self) -> str:
        return READINGS[self.reading].origin

    def readings(self, picture: AnyPicture) -> Dataset:
        """Each decoder layer's boxes, then the last one's without self-attention."""
        return dataset(self.item) if self.item else _stored_readings(picture.name)

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        found = self.readings(picture).detections[READINGS[self.reading].place]
        return _reclassed(found, self.classes)


class ManyImages(Model):
    """The truth and detections of a data set. The scene's picture is that of image `pictured`."""

    kind: Literal["many"] = "many"
    item: Key
    pictured: Index = 0
    reading: Reading | None = None  # if its predictions are DETR's

    origin: ClassVar[str] = "your files"

    @property
    def dataset(self) -> Dataset:
        return dataset(self.item)

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        return NOTHING


class Labelling(Model):
    """Photos to teach a detector with. The scene's picture and true boxes are those of one."""

    kind: Literal["labelling"] = "labelling"
    item: Key = ""  # a data set of them all
    index: Index = 0
    run: Key = ""  # what was last taught

    origin: ClassVar[str] = "none"

    def detections(self, picture: AnyPicture, objects: Boxes) -> Detections:
        return NOTHING


AnySource = Annotated[
    Network | Simulation | Drawn | File | Detr | ManyImages | Labelling, Field(discriminator="kind")
]


# Each gives the same object for the same input, so that later steps can be cached by it.
@lru_cache(maxsize=32)
def _simulated(figures: Boxes, seed: int) -> Detections:
    return simulate_grid(as_objects(figures), seed=seed)


@lru_cache(maxsize=32)
def _reclassed(found: Detections, classes: tuple[int, ...]) -> Detections:
    return Detections(found.xyxy, found.score, np.array(classes, int)[found.class_id])

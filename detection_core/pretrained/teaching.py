"""Teaching a new object: DETR's backbone and encoder stay frozen, and our grid head learns."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

import numpy as np
from PIL import Image, ImageOps

from ..boxes import Detections, Floats, Objects, Size, to_fractions
from ..evaluation import evaluate
from ..grid import Grid, decode, encode
from ..learning.detector import Prediction, activate, cautious, through_activation
from ..learning.layers import Conv, Layer, ReLU
from ..learning.network import Adam, Network, schedule
from ..loss import detection_loss
from ..suppression import nms
from .detr import PATCH, Detr

GRID_SIZE, CHANNELS = 9, 256
SIDE = GRID_SIZE * PATCH  # that each photo is squeezed to
STEPS, BATCH, LEARNING_RATE = 400, 8, 0.003
CHECKPOINTS = (10, 20, 50, 100, 200, STEPS)  # most of the learning comes early
DROPPED = 0.3  # of the channels, at each step, so that the head leans on no single one
NMS_THRESHOLD, LOWEST_SCORE = 0.4, 0.05


class View(NamedTuple):
    """A crop of a photo, in fractions of it, and whether that is mirrored."""

    crop: tuple[float, float, float, float] = (0, 0, 1, 1)
    mirrored: bool = False

    @classmethod
    def number(cls, number: int, seed: int) -> Self:
        """Augmentation. View 0 is the photo as it is, and every second one is mirrored."""
        if number == 0:
            return cls()
        left, top, right, bottom = np.random.default_rng([seed, number]).uniform(0, 0.2, 4).tolist()
        return cls((left, top, 1 - right, 1 - bottom), mirrored=number % 2 == 1)

    def of_image(self, image: Image.Image) -> Image.Image:
        x1, y1, x2, y2 = np.multiply(self.crop, image.size * 2).tolist()
        seen = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, box=(x1, y1, x2, y2))
        return ImageOps.mirror(seen) if self.mirrored else seen

    def of_objects(self, objects: Objects, size: Size) -> Objects:
        """In fractions of the view. An object that is mostly cut off is left out."""
        x1, y1, x2, y2 = self.crop
        in_photo = to_fractions(objects.xyxy, size).clip(0, 1)
        whole = to_fractions(in_photo - (x1, y1, x1, y1), (x2 - x1, y2 - y1))
        cut = whole.clip(0, 1)
        area, whole_area = (np.prod(box[:, 2:] - box[:, :2], axis=1) for box in (cut, whole))
        kept = (area > 0.3 * whole_area) & ~objects.crowd
        if self.mirrored:
            cut[:, [0, 2]] = 1 - cut[:, [2, 0]]
        return Objects(cut[kept], objects.class_id[kept])


WHOLE = View()


def features(detr: Detr, image: Image.Image, view: View = WHOLE) -> Floats:
    """(9, 9, 256): what the frozen network makes of each cell."""
    return detr.encode(view.of_image(image.convert("RGB")), (SIDE, SIDE)).astype(np.float16)


class Example(NamedTuple):
    features: Floats
    objects: Objects  # in fractions


def head_layers(classes: int) -> tuple[Layer, ...]:
    wide = Conv(48, 3, padding=1), ReLU()
    return Conv(48, 1), ReLU(), *wide, *wide, Conv(5 + classes, 1)


@dataclass(frozen=True, eq=False)
class Head:
    """The part that learns: features in, 9 x 9 x (5 + classes) out."""

    network: Network
    mean: Floats  # of each channel, over the training photos
    spread: Floats

    @property
    def classes(self) -> int:
        return len(self.network.arrays[-1]) - 5

    def standardised(self, features: Floats) -> Floats:
        return (features - self.mean) / self.spread

    def predict(self, features: Floats, image_size: Size) -> Prediction:
        """One box for each cell, before any threshold or NMS."""
        z = self.network(self.standardised(features)[None])[0]
        y_hat = activate(z)
        return Prediction(z, y_hat, decode(y_hat, Grid(GRID_SIZE, image_size, self.classes)))

    def to_bytes(self) -> bytes:
        arrays = (*self.network.arrays, self.mean, self.spread)
        np.save(out := io.BytesIO(), np.concatenate([a.ravel() for a in arrays]).astype(np.float16))
        return out.getvalue()

    @classmethod
    def load(cls, file: Path | str | BinaryIO, classes: int) -> Self:
        network, values = Network.random(head_layers(classes), 0, CHANNELS), np.load(file)
        arrays = [*network.arrays, *np.zeros((2, CHANNELS), np.float32)]
        ends = np.cumsum([array.size for array in arrays])
        if values.shape != (ends[-1],) or not np.isfinite(values).all():
            raise ValueError(f"this is not a taught head for {classes} classes")
        for array, part in zip(arrays, np.split(values, ends[:-1]), strict=True):
            array[...] = part.reshape(array.shape)
        return cls(network, *arrays[-2:])


class HeadTrainer:
    def __init__(self, examples: Sequence[Example], classes: int, seed: int = 0) -> None:
        grid = Grid(GRID_SIZE, (1, 1), classes)
        self.x = np.stack([example.features for example in examples])
        self.y = np.stack([encode(each.objects, grid, reach=1).tensor for each in examples])
        cells = self.x.reshape(-1, CHANNELS)
        network = cautious(Network.random(head_layers(classes), seed, CHANNELS))
        mean, spread = cells.mean(0, dtype=np.float32), cells.std(0, dtype=np.float32)
        self.head = Head(network, mean, spread + 0.01)
        self.adam, self.random = Adam(network), np.random.default_rng(seed)

    def step(self) -> None:
        """Learn from one batch. Only the head's weights change."""
        batch = self.random.integers(len(self.x), size=BATCH)
        kept = self.random.random((BATCH, 1, 1, CHANNELS)) >= DROPPED
        x = self.head.standardised(self.x[batch]) * kept / (1 - DROPPED)

        z, backpropagate = self.head.network.forward(x.astype(np.float32))
        y_hat = activate(z)
        loss = detection_loss(
            y_hat,
            self.y[batch],
            log_loss=True,
            coordinate_weight=5,
            no_object_weight=0.5,
            square_roots=True,
        )
        dz = through_activation(loss.gradient, y_hat) / BATCH
        rate = LEARNING_RATE * schedule(self.adam.t, STEPS)
        self.adam.step(backpropagate(dz.astype(np.float32)), rate)


def kept_boxes(found: Detections, score_threshold: float = LOWEST_SCORE) -> Detections:
    return nms(found, score_threshold=score_threshold, iou_threshold=NMS_THRESHOLD).kept


def map50(head: Head, examples: Sequence[Example]) -> float:
    found = [kept_boxes(head.predict(each.features, (1, 1)).detections) for each in examples]
    return evaluate([each.objects for each in examples], found).mean_ap


class Checkpoint(NamedTuple):
    step: int
    head: bytes
    training: float  # mAP50 on the photos that it learns from
    held_out: float


class Course(NamedTuple):
    """A trainer, and the photos to test it on."""

    trainer: HeadTrainer
    training: Sequence[Example]
    held_out: Sequence[Example]

    def checkpoint(self) -> Checkpoint:
        """Scored as it will be stored, in half precision."""
        data = self.trainer.head.to_bytes()
        head = Head.load(io.BytesIO(data), self.trainer.head.classes)
        scores = map50(head, self.training), map50(head, self.held_out)
        return Checkpoint(self.trainer.adam.t, data, *scores)


def teach_on(course: Course, steps: int) -> tuple[Course, list[Checkpoint]]:
    """Take some more steps. Gives the checkpoints that were passed."""
    trainer = course.trainer
    reached = [] if trainer.adam.t else [course.checkpoint()]
    for _ in range(steps):
        trainer.step()
        if trainer.adam.t in CHECKPOINTS:
            reached.append(course.checkpoint())
    return course, reached

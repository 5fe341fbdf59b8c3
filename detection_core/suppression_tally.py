"""What NMS is for: one box on each object. How near some boxes come to that."""

from dataclasses import dataclass

import numpy as np

from .boxes import Bools, Detections, Ints, Objects
from .overlap import pairwise_iou

FIT = 0.5  # the IoU at which a box fits an object of its class
MAX_PAIRS = 1_000_000  # of a box and an object: more take too long to match during a drag


@dataclass(frozen=True, eq=False)
class Tally:
    """Arrays run over `objects`. Crowd and difficult objects are neither found nor missed."""

    objects: Objects
    boxes: Ints  # how many boxes fit it, and fit no other object better
    missed: Bools
    strays: int  # boxes that fit no object

    @property
    def found(self) -> Bools:
        return self.boxes > 0

    @property
    def doubled(self) -> Bools:
        return self.boxes > 1


def tally(objects: Objects, detections: Detections) -> Tally:
    """Each box counts for the object of its class that it overlaps most, as in Pascal VOC."""
    iou = pairwise_iou(detections.xyxy, objects.xyxy)
    iou[detections.class_id[:, None] != objects.class_id] = 0
    fits = iou.max(axis=1, initial=0) >= FIT
    nearest = iou[fits].argmax(axis=1) if fits.any() else np.arange(0)
    counts = ~(objects.crowd | objects.difficult)
    boxes = np.bincount(nearest, minlength=len(objects)) * counts
    return Tally(objects, boxes, counts & (boxes == 0), int((~fits).sum()))

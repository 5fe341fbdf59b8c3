"""What DETR's matching pays for each pair, and what its pairs teach."""

from dataclasses import dataclass

import numpy as np

from .assignment import NO_OBJECT, Assignment
from .boxes import Detections, Floats, Ints, Objects, Size, to_fractions, xyxy_to_cxcywh
from .overlap import pairwise_giou, pairwise_iou

L1_WEIGHT, GIOU_WEIGHT = 5, 2  # DETR's
NEAR_COPY = 0.5  # an IoU


@dataclass(frozen=True, eq=False)
class PairCosts:
    """Each is (predictions, objects)."""

    chance: Floats  # that the prediction gives to the object's class
    l1: Floats
    giou: Floats
    cost: Floats


def pair_cost(chance: Floats, l1: Floats, giou: Floats) -> Floats:
    """DETR's own, plus 3 so that a perfect pair costs 0. A constant changes no assignment."""
    return (1 - chance) + L1_WEIGHT * l1 + GIOU_WEIGHT * (1 - giou)


def pair_costs(found: Detections, objects: Objects, image_size: Size) -> PairCosts:
    """A detection has a score for one class, so its chance of any other is taken as 0."""
    chance = found.score[:, None] * (found.class_id[:, None] == objects.class_id)
    predicted = to_fractions(xyxy_to_cxcywh(found.xyxy), image_size)
    true = to_fractions(xyxy_to_cxcywh(objects.xyxy), image_size)
    l1 = abs(predicted[:, None] - true).sum(axis=2)
    giou = pairwise_giou(found.xyxy, objects.xyxy)
    return PairCosts(chance, l1, giou, pair_cost(chance, l1, giou))


def copied(found: Detections, assignment: Assignment) -> Ints:
    """For each prediction told "no object", the paired one that it nearly copies, or else -1."""
    if not len(found):
        return np.zeros(0, int)
    paired = assignment.object_of != NO_OBJECT
    rivals = ~paired[:, None] & paired & (found.class_id[:, None] == found.class_id)
    iou = pairwise_iou(found.xyxy, found.xyxy) * rivals
    return np.where(iou.max(axis=1) >= NEAR_COPY, iou.argmax(axis=1), -1)


def learnt(found: Detections, assignment: Assignment, share: float) -> Detections:
    """A stand-in for training: each score goes this share of the way to its target."""
    target = assignment.object_of != NO_OBJECT  # 1 for an object, 0 for "no object"
    return Detections(found.xyxy, (1 - share) * found.score + share * target, found.class_id)

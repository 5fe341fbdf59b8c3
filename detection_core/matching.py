"""Which detection found which object: Pascal VOC's rule and COCO's."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .boxes import Bools, Detections, Floats, Ints, Objects
from .overlap import overlap, ratio

COCO_LIMIT = 100  # detections counted for one class in one image
_PAIRS_AT_ONCE = 100_000


class Outcome(IntEnum):
    HIT = 0
    DUPLICATE = 1  # its object was already found
    WRONG_CLASS = 2  # it fits an object of another class
    POOR_OVERLAP = 3  # it fits no object well enough
    IGNORED = 4  # on a crowd or a difficult object, or past COCO's limit


@dataclass(frozen=True, eq=False)
class Pool:
    """All images' boxes in one list, with the detections ranked by score.

    The last four fields list every (detection, object) pair of one image that overlaps.
    """

    objects: Objects
    object_image: Ints
    ranked: Detections
    image: Ints
    detection: Ints
    target: Ints
    iou: Floats
    share_inside: Floats  # intersection over the detection's area: COCO's measure for crowds

    @property
    def ignored(self) -> Bools:
        return self.objects.crowd | self.objects.difficult

    @property
    def same_class(self) -> Bools:
        return np.equal(self.ranked.class_id[self.detection], self.objects.class_id[self.target])


def pool(truths: Sequence[Objects], detections: Sequence[Detections]) -> Pool:
    truths = [*truths, Objects([], [])]  # an empty image, so that there is something to join
    detections = [*detections, Detections([], [], [])]
    objects = Objects(*map(np.concatenate, zip(*(vars(t).values() for t in truths), strict=True)))
    found = Detections(
        *map(np.concatenate, zip(*(vars(d).values() for d in detections), strict=True))
    )
    images, counts = np.arange(len(truths)), np.array([len(truth) for truth in truths])
    rank = np.argsort(-found.score, kind="stable")
    ranked, image = found.take(rank), np.repeat(images, [len(d) for d in detections])[rank]

    first_object, blocks = np.cumsum(counts) - counts, []
    block_count = 1 + int(counts[image].sum()) // _PAIRS_AT_ONCE
    for block in np.array_split(np.arange(len(ranked)), block_count):
        partners = counts[image[block]]
        detection = np.repeat(block, partners)
        target = first_object[image[detection]] + _count_within(partners)
        pair = overlap(ranked.xyxy[detection].T, objects.xyxy[target].T)
        columns = detection, target, pair.iou, ratio(pair.intersection, pair.area_a)
        blocks.append([column[pair.intersection > 0] for column in columns])
    pairs = map(np.concatenate, zip(*blocks, strict=True))
    return Pool(objects, np.repeat(images, counts), ranked, image, *pairs)


def _count_within(lengths: Ints) -> Ints:
    """[2, 3] gives [0, 1, 0, 1, 2]."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def best_pairs(boxes: Pool, allowed: Bools) -> Ints:
    """For each detection, its allowed pair of highest IoU, or -1."""
    pairs = np.flatnonzero(allowed)
    pairs = pairs[np.lexsort((-boxes.iou[pairs], boxes.detection[pairs]))]
    detection, first = np.unique(boxes.detection[pairs], return_index=True)
    best = np.full(len(boxes.ranked), -1)
    best[detection] = pairs[first]
    return best


def match_voc(boxes: Pool, iou_threshold: float) -> Ints:
    """Each detection, best score first, claims the object it overlaps most, unless that is taken.

    Gives each detection's pair, or -1.
    """
    claim = best_pairs(boxes, boxes.same_class & (boxes.iou >= iou_threshold))
    ignored, taken = boxes.ignored, set()
    for detection in np.flatnonzero(claim >= 0):
        target = boxes.target[claim[detection]]
        if target in taken:
            claim[detection] = -1
        elif not ignored[target]:
            taken.add(target)
    return claim


def match_coco(boxes: Pool, iou_threshold: float, counted: Bools) -> Ints:
    """Each detection, best score first, takes the free object it overlaps most.

    Ignored regions are its last resort, and a crowd is never used up.
    """
    crowd = boxes.objects.crowd[boxes.target]
    fit = np.where(crowd, boxes.share_inside, boxes.iou)
    enough = fit >= min(iou_threshold, 1 - 1e-10)
    pairs = np.flatnonzero(boxes.same_class & enough & counted[boxes.detection])
    preference = (-boxes.target, -fit, boxes.ignored[boxes.target], boxes.detection)
    pairs = pairs[np.lexsort([key[pairs] for key in preference])]

    claim, taken = [-1] * len(boxes.ranked), set()
    options = np.column_stack([pairs, boxes.detection[pairs], boxes.target[pairs], crowd[pairs]])
    for pair, detection, target, is_crowd in options.tolist():
        if claim[detection] < 0 and (is_crowd or target not in taken):
            claim[detection] = pair
            taken.add(target)
    return np.array(claim, int)


def within_coco_limit(boxes: Pool) -> Bools:
    order = np.lexsort((boxes.ranked.class_id, boxes.image))
    starts = (np.diff(boxes.image[order]) != 0) | (np.diff(boxes.ranked.class_id[order]) != 0)
    lengths = np.diff(np.flatnonzero(np.r_[True, starts, True]))
    counted = np.ones(len(order), bool)
    counted[order] = _count_within(lengths)[: len(order)] < COCO_LIMIT
    return counted

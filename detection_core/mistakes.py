"""Why mAP is low: six kinds of mistake, and what mending each would gain.

After Bolya, Foley, Hays and Hoffman, "TIDE: A General Toolbox for Identifying Object Detection
Errors", 2020.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from .boxes import Bools, Ints
from .evaluation import Evaluation, class_curves
from .pooling import count_by_value, rows_by_value

BACKGROUND_IOU = 0.1  # a box that overlaps an object less than this is not about it
NO_MISTAKE = -1


class Mistake(IntEnum):
    DUPLICATE = 0  # it fits an object of its class that was found already
    POOR_OVERLAP = 1  # it is near an object of its class, but does not fit it
    WRONG_CLASS = 2  # it fits an object of another class
    BOTH = 3  # it is near an object of another class, but does not fit it
    BACKGROUND = 4  # it is near no object
    MISS = 5  # an object that was not found, and that no poor overlap or wrong class is about


@dataclass(frozen=True, eq=False)
class Mistakes:
    result: Evaluation
    kind: Ints  # for each detection its `Mistake`, or -1 if it hit or is ignored
    pair: Ints  # the pair in `result.boxes` that explains it, or -1
    mendable: Ints  # the detections that would be hits if mended: the best for each missed object
    overlooked: Bools  # for each object, whether it is a `MISS`

    @cached_property
    def counts(self) -> dict[Mistake, int]:
        counts = {kind: int(np.count_nonzero(self.kind == kind.value)) for kind in Mistake}
        return counts | {Mistake.MISS: int(self.overlooked.sum())}

    @cached_property
    def gains(self) -> dict[Mistake, float]:
        """The rise in mAP if one kind alone were mended. They need not add up to 1 - mAP."""
        return {
            kind: mended_map(self, kind) - self.result.mean_ap if count else 0.0
            for kind, count in self.counts.items()
        }


def find_mistakes(result: Evaluation) -> Mistakes:
    """Each false alarm is of the first kind that describes it."""
    boxes, needed = result.boxes, result.iou_threshold
    own, other = boxes.nearest_own, boxes.nearest_other
    own_iou, other_iou = boxes.iou_of(own), boxes.iou_of(other)
    cases = [
        (result.hit | result.ignored, NO_MISTAKE, result.claim),
        ((own_iou >= BACKGROUND_IOU) & (own_iou < needed), Mistake.POOR_OVERLAP, own),
        ((other >= 0) & (other_iou >= needed), Mistake.WRONG_CLASS, other),
        ((own >= 0) & (own_iou >= needed), Mistake.DUPLICATE, own),
        (other_iou > BACKGROUND_IOU, Mistake.BOTH, other),
    ]
    conditions, kinds, pairs = zip(*cases, strict=True)
    kind = np.select(conditions, kinds, Mistake.BACKGROUND)
    pair = np.select(conditions, pairs, -1)

    # Of the boxes that nearly find a missed object, the best-scoring can be mended.
    near = np.flatnonzero((kind == Mistake.POOR_OVERLAP) | (kind == Mistake.WRONG_CLASS))
    near = near[result.missed[boxes.target[pair[near]]]]
    nearly_found, best = np.unique(boxes.target[pair[near]], return_index=True)
    overlooked = result.missed.copy()
    overlooked[nearly_found] = False
    return Mistakes(result, kind, pair, near[best], overlooked)


def mended_map(mistakes: Mistakes, kind: Mistake) -> float:
    """mAP without this kind: its boxes become hits where they can, or else go."""
    result, boxes = mistakes.result, mistakes.result.boxes
    hit, class_id = result.hit.copy(), boxes.ranked.class_id.copy()
    mended = mistakes.mendable[mistakes.kind[mistakes.mendable] == kind]
    hit[mended] = True
    class_id[mended] = boxes.objects.class_id[boxes.target[mistakes.pair[mended]]]
    gone = result.ignored | ((mistakes.kind == kind) & ~hit)
    excused = boxes.ignored | (mistakes.overlooked & (kind == Mistake.MISS))
    objects = count_by_value(boxes.objects.class_id[~excused])
    curves = class_curves(rows_by_value(class_id), hit, gone, objects, result.method)
    aps = [curve.ap for curve in curves.values()]
    if not aps:  # every object was excused, or there never was one
        return 1.0 if result.curves else 0.0
    return sum(aps) / len(aps)


def class_costs(result: Evaluation) -> dict[int, float]:
    """The rise in mAP if one class had an AP of 1, largest first. They add up to 1 - mAP."""
    ap = result.ap
    return {class_id: (1 - ap[class_id]) / len(ap) for class_id in sorted(ap, key=lambda c: ap[c])}

"""Which classes are taken for which."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .boxes import Ints
from .evaluation import Evaluation
from .matching import coco_claims

NOTHING = -1


@dataclass(frozen=True, eq=False)
class Confusion:
    """An entry for each detection that counts, and for each object that none was paired with.

    Each array has -1 on the side of an entry that is empty.
    """

    rank: Ints  # of the detection
    target: Ints  # the object
    predicted: Ints  # their classes
    true: Ints

    @property
    def mixed_up(self) -> list[tuple[int, int, int]]:
        """(true class, predicted class, how often) where the two differ, commonest first."""
        wrong = (self.true != self.predicted) & (self.true >= 0) & (self.predicted >= 0)
        pairs = zip(self.true[wrong].tolist(), self.predicted[wrong].tolist(), strict=True)
        return [(*pair, count) for pair, count in Counter(pairs).most_common()]

    def table(self, classes: Sequence[int]) -> Ints:
        """Counts: a row for each true class and a column for each predicted one.

        After `classes` come one row and column for all other classes, then one for nothing.
        """
        size = len(classes) + 2
        highest = max(self.true.max(initial=0), self.predicted.max(initial=0), *classes)
        place = np.full(highest + 2, size - 2)  # by class id; the last is for NOTHING
        place[[*classes, NOTHING]] = [*range(len(classes)), size - 1]
        cells = place[self.true] * size + place[self.predicted]
        return np.bincount(cells, minlength=size * size).reshape(size, size)


def confusion_matrix(result: Evaluation, score_threshold: float = 0) -> Confusion:
    """Hits keep their objects. Then false alarms take missed ones of other classes.

    So the diagonal adds up to TP, the rest of the classes' columns to FP, and of
    their rows to FN.
    """
    boxes, passing = result.boxes, result.passing(score_threshold)
    counted = ~result.ignored & (np.arange(len(result.hit)) < passing)
    false_alarm, missed = counted & ~result.hit, result.missed_by(passing)
    free = false_alarm[boxes.detection] & missed[boxes.target] & ~boxes.same_class
    mix_up = coco_claims(boxes, result.iou_threshold, free)
    claim = np.where(result.hit, result.claim, mix_up)

    # An entry for each detection, then one for each object that is still missed.
    rank = np.flatnonzero(counted)
    target = _or_nothing(boxes.target, claim[rank])
    missed[target[target != NOTHING]] = False
    rank = np.append(rank, np.full(missed.sum(), NOTHING))
    target = np.append(target, np.flatnonzero(missed))
    predicted = _or_nothing(boxes.ranked.class_id, rank)
    true = _or_nothing(boxes.objects.class_id, target)
    return Confusion(rank, target, predicted, true)


def _or_nothing(values: Ints, rows: Ints) -> Ints:
    """values[rows], where the row -1 gives NOTHING."""
    return np.append(values, NOTHING)[rows]

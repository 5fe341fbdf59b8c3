"""What a run of NMS decided. Its steps are derived from that when someone asks."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .boxes import Bools, Detections, Floats, Ints
from .overlap import overlap
from .suppression_steps import Steps


@dataclass(frozen=True)
class Rule:
    score_threshold: float
    iou_threshold: float
    per_class: bool
    suppress_at_threshold: bool
    method: str = "hard"
    sigma: float = 0.5
    floor: float = 0  # Soft-NMS drops a box whose score it lowers below this

    def __post_init__(self) -> None:
        if math.isnan(self.score_threshold):
            raise ValueError("score_threshold must be a number, got nan")
        if math.isnan(self.floor):
            raise ValueError("floor must be a number, got nan")
        if not 0 <= self.iou_threshold <= 1:
            raise ValueError(f"iou_threshold must be from 0 to 1, got {self.iou_threshold}")
        if not self.sigma > 0:
            raise ValueError(f"sigma must be above 0, got {self.sigma}")

    def group_of(self, detections: Detections) -> Ints:
        """Boxes compete only within their group."""
        return detections.class_id if self.per_class else np.zeros(len(detections), int)

    def classes(self, detections: Detections) -> list[Ints]:
        """The boxes of each class, or without `per_class` all boxes as one."""
        group = self.group_of(detections)
        return [np.flatnonzero(group == each) for each in np.unique(group)]

    def too_close(self, iou: Floats) -> Bools:
        if self.suppress_at_threshold:
            return iou >= self.iou_threshold
        return iou > self.iou_threshold

    def decay(self, iou: Floats) -> Floats:
        """What Soft-NMS multiplies a rival's score by."""
        if self.method == "gaussian":
            return np.exp(-(iou**2) / self.sigma)
        return np.where(self.too_close(iou), 1 - iou, 1.0)


@dataclass(frozen=True, eq=False)
class Suppression:
    detections: Detections
    rule: Rule
    picks: Ints  # the kept boxes in the order they were picked, class by class
    suppressed_by: Ints  # for each box, the kept box that dropped it, or -1
    score: Floats  # each box's last score, which only Soft-NMS changes

    @cached_property
    def keep(self) -> Ints:
        """The kept boxes, highest score first."""
        return self.picks[np.lexsort((self.picks, -self.score[self.picks]))]

    @cached_property
    def kept(self) -> Detections:
        """The boxes of `keep`, with their last scores."""
        kept = self.detections.take(self.keep)
        kept.score[:] = self.score[self.keep]
        return kept

    @cached_property
    def passed(self) -> Bools:
        return self.detections.score >= self.rule.score_threshold

    @cached_property
    def group(self) -> Ints:
        return self.rule.group_of(self.detections)

    @cached_property
    def suppressor_iou(self) -> Floats:
        """For each box, its IoU with the box that dropped it, or 0."""
        xyxy, dropped = self.detections.xyxy, np.flatnonzero(self.suppressed_by >= 0)
        iou = np.zeros(len(xyxy))
        iou[dropped] = overlap(xyxy[dropped].T, xyxy[self.suppressed_by[dropped]].T).iou
        return iou

    @cached_property
    def steps(self) -> Steps:
        groups = self.group[self.picks]
        return Steps(self.picks, groups, some_group_is_empty=not np.isin(self.group, groups).all())

    @cached_property
    def settled_at(self) -> Ints:
        """For each box, the index of the step that keeps or drops it."""
        steps = self.steps
        settled = np.full(len(self.detections), len(steps) - 2)
        for first in steps.first_picks:
            settled[self.group == steps.groups[first]] = steps.picked_at[first] - 1
        settled[self.picks] = steps.picked_at
        dropped = self.suppressed_by >= 0
        settled[dropped] = settled[self.suppressed_by[dropped]] + 2
        return settled

    def rivals(self, best: int) -> tuple[Ints, Floats]:
        """The boxes still in play when `best` was picked, and their IoU with it."""
        later = self.settled_at > self.settled_at[best]
        rivals = np.flatnonzero(later & (self.group == self.group[best]))
        xyxy = self.detections.xyxy
        return rivals, overlap(xyxy[best], xyxy[rivals].T).iou

    @cached_property
    def _passing(self) -> tuple[Ints, Floats]:
        boxes = np.flatnonzero(self.passed)
        return boxes, self.detections.xyxy[boxes].T.copy()

    def neighbours(self, box: int) -> tuple[Ints, Floats]:
        """The other passing boxes, of any class, that overlap `box`, and their IoU with it."""
        (boxes, corners), (x1, y1, x2, y2) = self._passing, self.detections.xyxy[box].tolist()
        near = (corners[0] < x2) & (corners[1] < y2) & (corners[2] > x1) & (corners[3] > y1)
        boxes, iou = boxes[near], overlap(self.detections.xyxy[box], corners[:, near]).iou
        others = (boxes != box) & (iou > 0)
        return boxes[others], iou[others]

    def lowered_by(self, box: int) -> tuple[Ints, Floats]:
        """The kept boxes that lowered its score, in that order, and their IoU with it."""
        boxes, iou = self.neighbours(box)
        turn = self.settled_at[boxes]
        earlier = (self.suppressed_by[boxes] < 0) & (turn < self.settled_at[box])
        lowers = earlier & (self.group[boxes] == self.group[box]) & (self.rule.decay(iou) < 1)
        order = turn[lowers].argsort()
        return boxes[lowers][order], iou[lowers][order]

    def scores_at(self, step: int, boxes: Ints) -> Floats:
        """The scores of `boxes` once that step has run."""
        score = self.detections.score[boxes]
        if self.rule.method == "hard":
            return score
        xyxy, settled = self.detections.xyxy, self.settled_at
        finished = self.picks[settled[self.picks] + 2 <= step]
        for place, box in enumerate(boxes):
            if settled[box] <= step:
                score[place] = self.score[box]
            else:
                earlier = finished[self.group[finished] == self.group[box]]
                score[place] *= self.rule.decay(overlap(xyxy[box], xyxy[earlier].T).iou).prod()
        return score

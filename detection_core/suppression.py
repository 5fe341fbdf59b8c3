"""Non-max suppression, hard and soft."""

import numpy as np

from .boxes import Detections, Floats, Ints
from .overlap import overlap
from .suppression_record import Rule, Suppression


def nms(
    detections: Detections,
    *,
    score_threshold: float = 0.6,
    iou_threshold: float = 0.5,
    per_class: bool = True,
    suppress_at_threshold: bool = True,
) -> Suppression:
    """Keep the best box, drop its near-copies, repeat.

    A box passes at score >= score_threshold. It is dropped at IoU >= iou_threshold with a
    kept box, or at > without `suppress_at_threshold`. Of equal scores the earlier box wins.
    """
    rule = Rule(score_threshold, iou_threshold, per_class, suppress_at_threshold)
    corners = detections.xyxy.T.copy()
    picks = []
    suppressed_by = np.full(len(detections), -1)

    for remaining in _passing_by_class(detections, rule):
        while remaining.size:
            best, rivals = remaining[0], remaining[1:]
            picks.append(best)
            iou = overlap(corners[:, best], corners.take(rivals, axis=1)).iou
            near_copy = rule.too_close(iou)
            suppressed_by[rivals[near_copy]] = best
            remaining = rivals[~near_copy]

    return Suppression(detections, rule, np.array(picks, int), suppressed_by, detections.score)


def soft_nms(
    detections: Detections,
    *,
    method: str = "linear",
    sigma: float = 0.5,
    score_threshold: float = 0.6,
    iou_threshold: float = 0.5,
    per_class: bool = True,
    suppress_at_threshold: bool = True,
) -> Suppression:
    """Lower the rivals' scores, and drop only those that fall below `score_threshold`.

    "linear" multiplies by 1 - IoU from `iou_threshold` on; "gaussian" by exp(-IoU² / sigma).
    """
    if method not in ("linear", "gaussian"):
        raise ValueError(f'method must be "linear" or "gaussian", got {method!r}')
    rule = Rule(score_threshold, iou_threshold, per_class, suppress_at_threshold, method, sigma)
    corners = detections.xyxy.T.copy()
    score: Floats = detections.score.copy()
    picks = []
    suppressed_by = np.full(len(detections), -1)

    for passing in _passing_by_class(detections, rule):
        remaining = np.sort(passing)  # so that argmax gives a tie to the earlier box
        while remaining.size:
            best = remaining[score[remaining].argmax()]
            rivals = remaining[remaining != best]
            picks.append(best)
            iou = overlap(corners[:, best], corners.take(rivals, axis=1)).iou
            score[rivals] *= rule.decay(iou)
            too_low = score[rivals] < score_threshold
            suppressed_by[rivals[too_low]] = best
            remaining = rivals[~too_low]

    return Suppression(detections, rule, np.array(picks, int), suppressed_by, score)


def _passing_by_class(detections: Detections, rule: Rule) -> list[Ints]:
    """For each class, the boxes that pass the score threshold, highest score first."""
    passing = np.flatnonzero(detections.score >= rule.score_threshold)
    group = rule.group_of(detections)[passing]
    order = np.lexsort((-detections.score[passing], group))
    return np.split(passing[order], np.flatnonzero(np.diff(group[order])) + 1)

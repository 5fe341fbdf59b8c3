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
    picks: list[int] = []
    suppressed_by = np.full(len(detections), -1)

    for remaining in _passing_by_class(detections, rule):
        while remaining.size:
            batch = _best_with_near_copies(remaining, corners, rule, len(picks))
            for best, near_copies in batch:
                if suppressed_by[best] < 0:  # a box that has gone suppresses nothing
                    picks.append(best)
                    for rival in near_copies:
                        if suppressed_by[rival] < 0:
                            suppressed_by[rival] = best
            remaining = remaining[len(batch) :]
            remaining = remaining[suppressed_by[remaining] < 0]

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
    picks: list[int] = []
    suppressed_by = np.full(len(detections), -1)

    for passing in _passing_by_class(detections, rule):
        remaining = np.sort(passing)  # so that argmax gives a tie to the earlier box
        while remaining.size:
            best = remaining[score[remaining].argmax()]
            rivals = remaining[remaining != best]
            picks.append(int(best))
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


def _best_with_near_copies(
    remaining: Ints, corners: Floats, rule: Rule, picked: int
) -> list[tuple[int, list[int]]]:
    """The first few of `remaining`, each with the later boxes that overlap it too much.

    numpy is slow to call and quick to run, so one call serves several boxes. The first picks
    tend to drop their whole batch, so batches start small; they stop growing at the CPU's cache.
    """
    fewest, most = 300 // len(remaining), 12_000 // len(remaining)
    few = max(1, fewest, min(picked // 2, most))
    boxes = corners.take(remaining, axis=1)
    too_close = rule.too_close(overlap(boxes[:, :few, None], boxes[:, None, :]).iou)
    batch: list[tuple[int, list[int]]] = [(best, []) for best in remaining[:few].tolist()]
    rows, columns = np.divmod(np.flatnonzero(too_close), len(remaining))
    later = columns > rows
    for row, rival in zip(rows[later].tolist(), remaining[columns[later]].tolist(), strict=True):
        batch[row][1].append(rival)
    return batch

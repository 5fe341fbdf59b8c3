"""The candidates on the picture at one step, and their legend."""

from functools import partial

import numpy as np

from detection_core import Detections, pairwise_iou
from detection_core.boxes import Bools, Ints
from stage import kit as k

from .reasons import Reasons, in_full

MAX_GRIPS = 40  # boxes drawn one by one; a click lifts any other out of the cloud
MAX_COMPARED = 2  # with a tag: in a cluster, more tags would bury the object
FEW = 12  # candidates, so that each can have a tag
KEPT_WEIGHT = 3.5


def candidate_marks(
    reasons: Reasons, index: int, selected: int | None
) -> tuple[list[k.Mark], list[k.Node]]:
    result = reasons.result
    found, step = result.detections, result.steps[index]
    settled = result.settled_at <= index
    kept = settled & result.passed & (result.suppressed_by < 0)
    resting = ~settled & (result.group != step.group) & (step.kind != "start")  # not their turn

    few = len(found) <= FEW
    compared: dict[int, float] = {}
    if step.best is not None and step.kind != "pick":
        rivals, iou = result.rivals(step.best)
        top = np.argsort(-iou)[: FEW if few else MAX_COMPARED]
        compared = {int(rivals[i]): float(iou[i]) for i in top if iou[i] > 0 or len(rivals) <= 3}
    special = [row for row in (selected, step.best) if row is not None]
    if selected is not None and settled[selected] and result.suppressed_by[selected] >= 0:
        special.append(int(result.suppressed_by[selected]))
    importance = np.where(kept, result.score, found.score) + result.passed + 2 * kept
    importance[[*compared, *special]] += 10
    eligible = np.flatnonzero((importance > 10) | result.passed | (len(found) <= MAX_GRIPS))
    rows = eligible[np.argsort(importance[eligible], kind="stable")[-MAX_GRIPS:]]

    opacity = np.where(settled, 0.07, 0.24) + np.where(settled | resting, 0.25, 0.7) * found.score
    opacity[kept] = 1
    opacity[rows] = 0
    opacity[~kept] *= min(1, 600 / max(1, len(found))) ** 0.5  # thousands would be a solid wash
    marks: list[k.Mark] = [k.candidate_cloud(found, opacity)]

    shown, crowded = set(), set() if few else _crowded(found, rows[kept[rows]])
    scores = result.scores_at(index, rows).tolist()
    for row, xyxy, score in zip(rows.tolist(), found.xyxy[rows].tolist(), scores, strict=True):
        gone, label = bool(settled[row] and not kept[row]), ""
        if row in compared and not (reasons.soft and step.kind == "discard"):
            label = f"{reasons.tag(row)} IoU {reasons.iou_text(compared[row])}"
        elif kept[row] or few or row in special or row in compared:
            class_name = (
                "" if gone or row in compared or row in crowded else f" {reasons.class_name(row)}"
            )
            label = f"{reasons.tag(row)}{class_name} {reasons.score_text(row, score)}"
        state = (
            "kept" if kept[row] else "dropped" if gone else "waiting" if resting[row] else "open"
        )
        shown.add(state)
        faded = state in ("dropped", "waiting") and row != selected
        if row == step.best:
            marks.append(k.highlight(xyxy))
        marks.append(
            k.prediction(
                xyxy,
                k.class_colour(found.class_id[row]),
                f"✕ {label}" if gone and label else label,
                weight=KEPT_WEIGHT if kept[row] else 1.5 if faded else 2,
                faded=faded,
                name=f"candidates:{reasons.numbers[row]}",
                tip=partial(reasons.so_far, row, index),
                front=bool(kept[row]) and not few,
            )
        )
    return marks, _legend(reasons, index, shown, rows, opacity > 0)


def _legend(
    reasons: Reasons, index: int, shown: set[str], outlined: Ints, in_cloud: Bools
) -> list[k.Node]:
    """`shown` holds the states that the outlined boxes are in."""
    result = reasons.result
    found, step = result.detections, result.steps[index]
    few, legend = len(found) <= FEW, []
    if "kept" in shown:
        legend.append(k.key("bold", "kept: #, class, score" if step.best is None else "kept"))
    if step.best is not None:
        legend.append(k.key("fill", "just picked", k.INTERSECTION))
    if "open" in shown:
        text = "candidate: #, class, score" if few else "candidate that passes"
        plain = step.kind != "start" or not (few or result.passed[outlined].all())
        legend.append(k.key("dashed", "undecided" if plain else text))
    if faded_states := sorted(shown & {"dropped", "waiting"}):
        legend.append(k.key("faded", " or ".join(faded_states)))
    if in_cloud.any():
        low = f"score < {in_full(result.rule.score_threshold)}"
        legend.append(k.key("thin", "the rest" if result.passed[in_cloud].any() else low))
    if step.kind == "start" and not few:  # no tag names the classes yet
        classes = np.unique(found.class_id).tolist()
        for each in classes if len(classes) <= 3 else ():
            legend.append(k.key("dot", k.shortened(reasons.names[each], 14), k.class_colour(each)))
    return legend


def _crowded(found: Detections, rows: Ints) -> set[int]:
    """Those that lie on another of their class, where there is room only for short tags."""
    xyxy, class_id = found.xyxy[rows], found.class_id[rows]
    near = (pairwise_iou(xyxy, xyxy) > 0.3) & (class_id == class_id[:, None])
    return set(rows[near.sum(axis=1) > 1].tolist())

"""Each detection's verdict and its reason, and the sentences about the whole."""

from collections.abc import Sequence

import numpy as np

from detection_core import Mistake
from detection_core.mistakes import BACKGROUND_IOU, NO_MISTAKE
from detection_core.pooling import COCO_LIMIT
from stage import kit as k

from .scoring import Scoring

_WORDS = {
    NO_MISTAKE: "TP",
    Mistake.DUPLICATE: "FP, duplicate",
    Mistake.POOR_OVERLAP: "FP, poor overlap",
    Mistake.WRONG_CLASS: "FP, wrong class",
    Mistake.BOTH: "FP, class and overlap",
    Mistake.BACKGROUND: "FP, background",
}


def listed(names: Sequence[str], most: int = 2) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(k.shortened(name, 20) for name in names[:most]) + more


def word(scoring: Scoring, rank: int) -> str:
    return "ignored" if scoring.result.ignored[rank] else _WORDS[scoring.mistakes.kind[rank]]


def reason(scoring: Scoring, rank: int) -> str:
    result, boxes, names = scoring.result, scoring.boxes, scoring.data.names
    kind, pair = scoring.mistakes.kind[rank], scoring.mistakes.pair[rank]
    name, needed = k.shortened(names[boxes.ranked.class_id[rank]]), result.iou_threshold
    if result.ignored[rank]:
        if pair < 0:
            return f"COCO counts {COCO_LIMIT} boxes of a class in an image"
        return "It lies on a crowd or a difficult object"
    if pair < 0:
        if boxes.image[rank] in scoring.data.unlabelled:
            return "No file gives this image's true boxes"
        return f"Its IoU is at most {BACKGROUND_IOU} with every true box that counts"
    iou, target = k.against(float(boxes.iou[pair]), needed), boxes.target[pair]
    other = k.shortened(names[boxes.objects.class_id[target]])
    if kind == Mistake.DUPLICATE:
        return f"IoU {iou}, but {_winner(scoring, rank, result.found_by[target])}"
    return {
        NO_MISTAKE: f"IoU {iou} with a true {name} not found before",
        Mistake.POOR_OVERLAP: f"Its best IoU with a true {name} is {iou}, below {needed:g}",
        Mistake.WRONG_CLASS: f"IoU {iou} with a true {other}, but it says {name}",
        Mistake.BOTH: f"IoU {iou} with a true {other} is below {needed:g}, and it says {name}",
    }[kind]


def _winner(scoring: Scoring, rank: int, winner: int) -> str:
    score, result = scoring.boxes.ranked.score, scoring.result
    iou = k.against(float(scoring.boxes.iou[result.claim[winner]]), result.iou_threshold)
    which = "a higher score" if score[winner] > score[rank] else "an equal score, listed earlier,"
    return f"a box with {which} got there first, with IoU {iou}"


def about_detection(scoring: Scoring, rank: int) -> k.Node:
    result = scoring.result
    text = f"{word(scoring, rank).replace('ignored', 'Ignored')}. {reason(scoring, rank)}."
    if result.ignored[rank]:
        return k.says(text)
    if curve := result.curves.get(int(scoring.boxes.ranked.class_id[rank])):
        seen = int(np.searchsorted(curve.ranks, rank + 1))
        hits = int(result.hit[curve.ranks[:seen]].sum())
        text += f" Precision {hits:,}/{seen:,}, recall {hits:,}/{curve.objects:,}."
    else:
        text += " Its class has no objects, so mAP leaves it out."
    return k.says(text, tone="good" if result.hit[rank] else "bad")


def nothing_to_score(scoring: Scoring, can_draw: bool, can_detect: bool) -> k.Node | None:
    boxes = scoring.boxes
    if len(boxes.objects) and not boxes.objects_by_class:
        return k.says("Every true box is a crowd or difficult, so there is nothing to find.")
    if not boxes.objects_by_class:
        how = "Draw some, or see" if can_draw else "See"
        return k.says(f"There are no true boxes to find. {how} Files for how to bring them.")
    if not len(boxes.ranked):
        how = "Press Detect, or see" if can_detect else "See"
        return k.says(
            f"There are no detections, so every object is missed. {how} Files to bring some."
        )
    many = min(len(boxes.ranked), len(boxes.objects)) >= 10
    if many and scoring.iou_threshold <= 0.5 and not scoring.result.hit.any():
        return k.says(
            "Not one detection is a hit. Check that the boxes are in the pictures' own pixels, "
            "and not those of a resized copy, and that their classes mean the same.",
            tone="bad",
        )
    return None


def no_shared_class(scoring: Scoring, by_detr: bool) -> k.Node | None:
    boxes, names = scoring.boxes, scoring.data.names
    true, predicted = np.unique(boxes.objects.class_id).tolist(), list(boxes.ranks_by_class)
    if not true or not predicted or set(true) & set(predicted):
        return None
    mend = (
        "DETR knows only COCO's 80 classes, so"
        if by_detr
        else "Bring a file of class names under Files, or"
    )
    return k.says(
        "No score: the predictions and the true boxes share no class name. The predictions say "
        f"{listed([names[c] for c in predicted], 4)}; the true boxes say "
        f"{listed([names[c] for c in true], 4)}. {mend} select a box and change its Class.",
        tone="bad",
    )

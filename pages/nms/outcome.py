"""Where the truth is known: the objects that the boxes find, miss and double."""

from functools import lru_cache

import numpy as np

from detection_core import Detections, pairwise_iou
from detection_core.boxes import Floats, Ints
from detection_core.suppression_record import Suppression
from detection_core.suppression_tally import FIT, MAX_PAIRS, Tally, tally
from stage import kit as k

from .reasons import Reasons, listed

Truth = tuple[k.Box, ...]
MAX_TAGGED = 12
MAX_OUTLINED = 20  # of each outcome, drawn one by one; the rest join a cloud


def truth_of(scene: k.Scene) -> Truth | None:
    """A street knows what is on it, even if that is nothing. A photo needs true boxes."""
    return scene.figures or scene.objects or (() if scene.is_street else None)


def _count(truth: Truth, found: Detections, rows: bytes, scores: bytes) -> Tally:
    chosen = np.frombuffer(rows, np.intp)
    boxes = Detections(found.xyxy[chosen], np.frombuffer(scores), found.class_id[chosen])
    return tally(k.as_objects(truth), boxes)


# Cached by the boxes themselves, since most moves of a threshold leave the same ones.
_of_few, _of_many = lru_cache(128)(_count), lru_cache(4)(_count)


def _tally(truth: Truth | None, found: Detections, rows: Ints, score: Floats) -> Tally | None:
    if truth is None or len(truth) * len(rows) > MAX_PAIRS:
        return None
    count = _of_few if len(found) <= 2_000 else _of_many
    return count(truth, found, rows.astype(np.intp).tobytes(), score[rows].tobytes())


def before(truth: Truth | None, result: Suppression) -> Tally | None:
    return _tally(truth, result.detections, np.flatnonzero(result.passed), result.detections.score)


def after(truth: Truth | None, result: Suppression) -> Tally | None:
    return _tally(truth, result.detections, result.keep, result.score)


def row(truth: Truth | None, counts: Tally | None, done: bool) -> k.Node:
    if counts is None:
        why = "This picture has no" if truth is None else "There are too many boxes to match with"
        return k.note(f"{why} true boxes, so misses are not counted.")

    def count(name: str, number: int, colour: str) -> k.Node:
        parts = k.node("b", f"{number:,}"), " ", k.term(name, f"{name} after NMS")
        return k.node("span.tint" if number else "span", *parts, style=f"--tint:{colour}")

    found, missed = int(counts.found.sum()), int(counts.missed.sum())
    return k.node(
        "div.stats.spoken",
        k.node("span", "Objects:" if done else "Objects, after NMS:"),
        count("found", found, k.GOOD),
        count("missed", missed, k.BAD),
        count("doubled", int(counts.doubled.sum()), k.ACCENT),
        count("stray", counts.strays, k.GREY) if counts.strays else None,
        style="flex-wrap:wrap;row-gap:0",
    )


def problem_tags(counts: Tally) -> list[k.Mark]:
    """How many passing boxes each object starts with."""
    if len(counts.objects) > MAX_TAGGED:
        return []
    pairs = zip(counts.objects.xyxy.tolist(), counts.boxes.tolist(), strict=True)
    return [
        k.truth(xyxy, k.INK, k.counted(boxes, "box", "boxes"), weight=0, faded=True)
        for xyxy, boxes in pairs
        if boxes
    ]


def true_boxes(counts: Tally, size: k.Point) -> tuple[list[k.Mark], list[k.Node]]:
    """Each object in the colour of its outcome, and the legend."""
    marks: list[k.Mark] = []
    legend = []
    for name, among, colour in (
        ("found once", counts.found & ~counts.doubled, k.GOOD),
        ("doubled", counts.doubled, k.ACCENT),
        ("missed", counts.missed, k.BAD),
    ):
        xyxy = counts.objects.xyxy[among]
        legend += [k.key("solid", name, colour)] if len(xyxy) else []
        marks.append(k.Cloud(xyxy[MAX_OUTLINED:], 0.9, palette=[colour], weight=2))
        for box in xyxy[:MAX_OUTLINED].tolist():
            if name == "found once":
                marks.append(k.truth(box, colour, weight=2, faded=True))
            elif spot := _free_side(box, counts.objects.xyxy, size):
                marks += [k.truth(box, colour, fill=0.14), k.Label(spot, name, colour)]
            else:
                marks.append(k.truth(box, colour, name, fill=0.14))
    return marks, legend


def _free_side(box: list[float], objects: Floats, size: k.Point) -> k.Point | None:
    """A place for a tag, clear of all objects. Above and below are for the candidates' tags."""
    x1, y1, x2, y2 = box
    half, y = max(size[0], 1.6 * size[1]) / 21, (y1 + y2) / 2  # of a tag's width
    for left, right in ((x1 - 2 * half, x1), (x2, x2 + 2 * half)):
        covers = pairwise_iou([(left, y - half / 4, right, y + half / 4)], objects).any()
        if not covers and left >= 0 and right <= size[0]:
            return left + half, y
    return None


def verdict(counts: Tally, reasons: Reasons) -> str:
    missed, doubled = int(counts.missed.sum()), int(counts.doubled.sum())
    faults = [
        f"{k.counted(number, *words)} {fault}"
        for number, words, fault in (
            (missed, ("object is", "objects are"), "missed"),
            (doubled, ("object is", "objects are"), "doubled"),
            (counts.strays, ("box fits", "boxes fit"), "no object"),
        )
        if number
    ]
    if not faults:
        return "Each object has exactly one." if counts.found.any() else "There is nothing to find."
    return f"But {listed(faults)}.{_first_loss(counts, reasons) if missed else ''}"


def _first_loss(counts: Tally, reasons: Reasons) -> str:
    """What became of the box that would have found the first missed object."""
    result, lost = reasons.result, counts.missed.argmax()
    found = result.detections
    iou = pairwise_iou([counts.objects.xyxy[lost]], found.xyxy)[0]
    gone = ~result.passed | (result.suppressed_by >= 0)
    fits = np.flatnonzero(gone & (iou >= FIT) & (found.class_id == counts.objects.class_id[lost]))
    if not len(fits):
        return ""
    box = fits[found.score[fits].argmax()]
    winner = result.suppressed_by[box]
    fate = f"{reasons.tag(winner)} dropped it" if winner >= 0 else "it scores too low"
    return f" {reasons.tag(box)} fits a missed {reasons.class_name(box)}, and {fate}."

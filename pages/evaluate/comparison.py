"""The two IoUs that are easily confused, side by side."""

from detection_core import pairwise_iou
from detection_core.boxes import Floats
from detection_core.overlap import hull
from stage import kit as k

from .scoring import NO_NMS, Scoring


def two_thresholds(scoring: Scoring, rank: int) -> k.Node:
    """The same detection against its nearest rival, and against its true box."""
    boxes, pair = scoring.boxes, scoring.mistakes.pair[rank]
    own, raw = boxes.ranked.xyxy[rank], scoring.data.detections[boxes.image[rank]]
    others = raw.xyxy[(raw.class_id == boxes.ranked.class_id[rank]) & (raw.xyxy != own).any(axis=1)]
    iou = pairwise_iou([own], others)[0]
    rival = others[iou.argmax()] if iou.any() else None
    truth = boxes.objects.xyxy[boxes.target[pair]] if pair >= 0 else None
    near, fit = float(iou.max(initial=0)), float(boxes.iou[pair]) if pair >= 0 else 0
    off = scoring.nms_threshold == NO_NMS
    thinning = f"IoU {near:.2f}, NMS off" if off else _compared(near, scoring.nms_threshold)
    matching = _compared(fit, scoring.iou_threshold)
    return k.tiles(
        2,
        _pair("NMS", "two predictions", own, rival, thinning, dashed=True),
        _pair("Matching", "prediction, truth", own, truth, matching, dashed=False),
    )


def _compared(iou: float, threshold: float) -> str:
    return f"IoU {k.against(iou, threshold)} {'≥' if iou >= threshold else '<'} {threshold:g}"


def _pair(
    title: str, what: str, own: Floats, other: Floats | None, verdict: str, dashed: bool
) -> k.Node:
    shapes = []
    if other is None:
        verdict = "none to compare"
    else:
        x1, y1, x2, y2 = hull(own, other)
        scale = min(54 / max(x2 - x1, 1e-9), 44 / max(y2 - y1, 1e-9))
        for box, colour, dashes in ((other, k.GREY, dashed), (own, k.ACCENT, True)):
            a, b, c, d = ((box - [x1, y1, x1, y1]) * scale + 3).round(1).tolist()
            paint = {"stroke": colour, "stroke_width": 2, "stroke_dasharray": dashes and "4 4"}
            shapes.append(k.node("path.line", d=f"M{a} {b}H{c}V{d}H{a}z", **paint))
    drawing = k.node("svg.plot", *shapes, viewBox="0 0 60 50", aria_hidden="true")
    return k.node(
        "div.beside",
        drawing,
        k.node("div", k.node("b", title), k.note(what), k.note(verdict)),
        style="--first:3.8em;gap:0.4em",
    )

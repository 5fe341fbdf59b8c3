"""The first tab: precision against recall, and how mAP comes from it."""

import numpy as np

from detection_core.boxes import Floats
from detection_core.evaluation import Curve
from stage import kit as k

from .comparison import two_thresholds
from .looks import Look
from .scoring import NO_NMS, USUAL_NMS, Scoring
from .state import look_at, use_pair
from .words import about_detection, listed

MAX_CURVES = 3
MAX_DOTS = 20
WORTH_NMS = 0.01  # the rise in mAP from which NMS is offered


def staircase(curve: Curve) -> tuple[Floats, Floats]:
    """The corners of the line whose area is the AP."""
    steps = np.flatnonzero(np.diff(curve.recall, prepend=0))
    return np.r_[0, curve.recall[steps]].repeat(2)[1:-1], curve.envelope[steps].repeat(2)


def panel(
    scoring: Scoring, step: int | None, current: int | None, warning: k.Node | None
) -> list[k.Node | None]:
    """`step` is None at the end of the ranking."""
    plot = _plot(scoring, step, current)
    if current is not None:
        return [plot, about_detection(scoring, current), two_thresholds(scoring, current)]
    sums = k.stack(_mean(scoring), _at_threshold(scoring), _others(scoring))
    return [plot, sums, warning or _sentence(scoring, step)]


def _classes(scoring: Scoring, current: int | None = None) -> list[int]:
    """The class being judged, then the commonest."""
    curves = scoring.result.curves
    active = None if current is None else int(scoring.boxes.ranked.class_id[current])
    return sorted(curves, key=lambda c: (c != active, -curves[c].objects))


def _plot(scoring: Scoring, step: int | None, current: int | None) -> k.Node:
    """The first curve is shaded."""
    curves, shown = scoring.result.curves, _classes(scoring, current)
    series: list[k.Series] = []
    key: list[k.Child] = []
    many = len(scoring.data.names) > MAX_CURVES  # whose own colours might be the same
    for place, class_id in enumerate(shown[:MAX_CURVES]):
        curve, colour = curves[class_id], k.class_colour(place if many else class_id)
        seen = int(np.searchsorted(curve.ranks, scoring.passing if step is None else step))
        edges, filled = staircase(curve)
        if step is not None:
            corners = 2 * int(scoring.result.hit[curve.ranks[:seen]].sum())
            edges, filled = edges[:corners], filled[:corners]
        if class_id == shown[0]:
            series.append(k.Series("", edges, filled, colour, shaded=True))
        dots = slice(seen - 1 if len(curve.ranks) > MAX_DOTS and seen else 0, seen)
        series += [
            k.Series("", edges, filled, colour),
            k.Series("", curve.recall[dots], curve.precision[dots], colour, dots=True),
        ]
        key += [
            k.tint(f"{k.shortened(scoring.data.names[class_id], 14)} {curve.ap:.4f}", colour),
            " ",
        ]
    more = len(shown) - MAX_CURVES
    return k.stack(
        k.small_plot(
            series, "recall: share of objects found", "precision: share right", height=190
        ),
        k.note("AP: ", *key, f"+{more:,}" if more > 0 else None) if key else None,
    )


def _mean(scoring: Scoring) -> k.Node | None:
    aps = [scoring.result.curves[class_id].ap for class_id in _classes(scoring)]
    total = f"{scoring.result.mean_ap:.4f}"
    if not aps:
        return None
    terms = f"the sum of the {len(aps):,} APs"
    if len(aps) <= MAX_CURVES:
        terms = f"({' + '.join(k.operands(lambda *each: sum(each) / len(each), aps, total, 4))})"
    return k.formula(["mAP", f"{terms} / {len(aps):,} = {total}"])


def _at_threshold(scoring: Scoring) -> k.Node:
    counts = scoring.counts
    precision, recall = share("precision", counts.precision), share("recall", counts.recall)
    start = f"At score ≥ {scoring.score_threshold:g}: precision "
    return k.note(start, precision, ", recall ", recall, ", F1 ", share("f1", counts.f1), ".")


def share(name: str, value: float) -> k.Node:
    return k.readout(name, f"{value:.3f}")


def _others(scoring: Scoring) -> k.Node:
    coco = k.readout("coco", f"{np.mean(scoring.coco):.4f}")
    without = scoring.map_with_nms(NO_NMS)
    off = (k.term("If NMS were off"), f": {without:.4f}.")
    differs = without != scoring.result.mean_ap
    return k.note(k.term("By COCO's stricter rule"), ": ", coco, ". ", *(off if differs else ()))


def _sentence(scoring: Scoring, step: int | None) -> k.Node:
    result, boxes, data = scoring.result, scoring.boxes, scoring.data
    if step == 0:
        objects = k.counted(sum(boxes.objects_by_class.values()), "true box", "true boxes")
        found = k.counted(len(boxes.ranked), "detection")
        return k.says(f"{found}, best score first, against {objects}. Step down the list.")
    if data.unlabelled:
        names = listed([data.images[image] for image in data.unlabelled])
        show = k.button("Show", look_at, Look(at="unlabelled").model_dump(), style="inline")
        return k.says(f"No truth for {names}, so each box there is an FP. ", show, tone="bad")
    if scoring.nms_threshold == NO_NMS:
        thinned = scoring.map_with_nms(USUAL_NMS)
        if thinned >= result.mean_ap + WORTH_NMS:
            run = k.button("Run NMS", use_pair, scoring.score_threshold, USUAL_NMS, style="inline")
            text = f"Near-copies count as FP. With NMS at {USUAL_NMS}, mAP would be {thinned:.4f}. "
            return k.says(text, run)
    if scoring.passing < len(boxes.ranked):
        return k.says(
            f"{scoring.passing:,} of {k.counted(len(boxes.ranked), 'detection')} "
            f"{'passes' if scoring.passing == 1 else 'pass'}. That moves the dots, but not mAP, "
            "which ranks them all."
        )
    how = "the area under a line" if result.method == "all-points" else "a line's mean height"
    unscored = [data.names[c] for c in boxes.ranks_by_class if c not in result.curves]
    if unscored:
        have = "has" if len(unscored) == 1 else "have"
        return k.says(f"AP is {how}. With no true box, {listed(unscored, 1)} {have} no AP.")
    return k.says(f"Each line follows one class's detections, best score first. AP is {how}.")

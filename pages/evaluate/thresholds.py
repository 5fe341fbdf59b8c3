"""The tab for choosing a detector's two thresholds: F1 here, and a map of it everywhere else."""

from functools import lru_cache

import numpy as np

from detection_core.f1 import F1Map
from stage import kit as k

from .curve import share
from .marks import MISSED
from .scoring import NO_NMS, Scoring
from .state import use_pair, use_spot

WIDTH, HEIGHT, LEFT, BELOW = 420, 170, 56, 20
SHADES = 12
STAR = "m0 -9l2.6 5.6 6 .7 -4.4 4.2 1.2 6 -5.4 -3 -5.4 3 1.2 -6 -4.4 -4.2 6 -.7z"


def panel(scoring: Scoring, warning: k.Node | None) -> list[k.Node | None]:
    if warning:
        return [_working(scoring), warning]
    key = k.note(
        k.term("F1 map"),
        f": colour grows from 0 to {scoring.f1_map.f1.max():.3f}. Ring: now. Star: best.",
    )
    return [_working(scoring), k.stack(_map(scoring), key), _best(scoring)]


def _working(scoring: Scoring) -> k.Node:
    counts = scoring.counts
    tp, fp = k.tint(f"{counts.tp:,}", k.GOOD), k.tint(f"{counts.fp:,}", k.BAD)
    fn = k.tint(f"{counts.fn:,}", MISSED)

    def result(name: str, value: float, divisor: int) -> list[k.Child]:
        return [") = " if divisor else "), taken as ", share(name, value)]

    found, objects = counts.tp + counts.fp, counts.tp + counts.fn
    f1 = result("f1", counts.f1, found + objects)
    return k.formula(
        ["precision", tp, " / (", tp, " + ", fp, *result("precision", counts.precision, found)],
        ["recall", tp, " / (", tp, " + ", fn, *result("recall", counts.recall, objects)],
        ["F1", "2·", tp, " / (2·", tp, " + ", fp, " + ", fn, *f1],
    )


def _pair(score: float, nms: float) -> str:
    return f"score ≥ {score:g} and " + ("NMS off" if nms == NO_NMS else f"NMS at {nms:g}")


def _best(scoring: Scoring) -> k.Node:
    best, highest = scoring.f1_map.best, scoring.f1_map.f1.max()
    if not highest:
        return k.says("None of these pairs of thresholds gives a single TP.")
    if scoring.counts.f1 >= highest:
        now = _pair(scoring.score_threshold, scoring.nms_threshold)
        advice = "Give your detector these two."
        if scoring.nms_threshold == NO_NMS:
            advice = "Give your detector that score, and leave its own NMS alone."
        return k.says(f"F1 is at its best with {now}. {advice}", tone="good")
    use = k.button("Use the best pair", use_pair, *best, style="inline.primary")
    return k.says(f"F1 is best, {highest:.3f}, with {_pair(*best)}. ", use)


def _spot(score: float, nms: float) -> tuple[float, float]:
    """Each row is centred on its threshold."""
    return round(LEFT + score * (WIDTH - LEFT - 10), 1), round(min(1.05 - nms, 1) * HEIGHT, 1)


@lru_cache(maxsize=8)
def _shades(found: F1Map) -> list[k.Node]:
    """One path for each shade, made of runs along the rows."""
    levels = np.floor(found.f1 / (found.f1.max() or 1) * SHADES).clip(0, SHADES - 1).astype(int)
    edges = np.r_[0, found.score_thresholds[1:] - 0.005, 1]
    paths = [""] * SHADES
    for nms, row in zip(found.nms_thresholds, levels, strict=True):
        starts = np.flatnonzero(np.diff(row, prepend=-1))
        for start, end in zip(starts, [*starts[1:], len(row)], strict=True):
            (x1, y1), (x2, y2) = _spot(edges[start], nms + 0.05), _spot(edges[end], nms - 0.05)
            paths[row[start]] += f"M{x1} {y1}H{x2}V{y2}H{x1}z"
    return [
        k.node("path.shade", d=path, opacity=round(0.05 + 0.95 * (level / (SHADES - 1)) ** 2.5, 2))
        for level, path in enumerate(paths)
        if path
    ]


def _map(scoring: Scoring) -> k.Node:
    found, right = scoring.f1_map, _spot(1, 1)[0]
    words = [
        k.node("text", "score threshold", x=(LEFT + right) / 2, y=HEIGHT + 15),
        k.node("text", "NMS threshold", transform=f"translate(11 {HEIGHT / 2}) rotate(-90)"),
        *(k.node("text", f"{x:g}", x=_spot(x, 1)[0], y=HEIGHT + 15) for x in (0, 0.25, 0.75, 1)),
        *(
            k.node("text", text, x=LEFT - 12, y=_spot(0, y)[1] + 4, text_anchor="end")
            for y, text in ((1, "off"), (0.7, "0.7"), (0.4, "0.4"), (0.1, "0.1"))
        ),
    ]
    x, y = _spot(scoring.score_threshold, scoring.nms_threshold)
    return k.node(
        "svg.plot",
        *_shades(found),
        *words,
        k.node("path.star", d="M{} {}".format(*_spot(*found.best)) + STAR)
        if found.f1.any()
        else None,
        k.node("circle.ring.halo", cx=x, cy=y, r=8),
        k.node("circle.ring", cx=x, cy=y, r=8),
        k.node(
            "rect", x=LEFT, width=right - LEFT, height=HEIGHT, fill_opacity=0, **k.picks(use_spot)
        ),
        viewBox=f"0 -4 {WIDTH} {HEIGHT + BELOW + 4}",
        role="img",
        aria_label="F1 at each score threshold and NMS threshold",
    )

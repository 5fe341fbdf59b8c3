"""NMS at any threshold, against a detector that has learnt matching's pairs."""

from typing import NamedTuple

import numpy as np

from detection_core import Detections, nms
from detection_core.boxes import Bools
from detection_core.one_to_one import learnt
from detection_core.suppression_sweep import Span
from detection_core.suppression_tally import Tally, tally
from stage import kit as k

from . import parts
from .runs import MAX_SWEPT, SCORE_THRESHOLD, Match, match
from .state import State, set_learnt, set_threshold

JUDGES = {"nms": "With NMS", "matching": "Without NMS"}
LEDE = (
    "Move the IoU threshold, and try to give each object one box. Then slide Learnt from matching."
)
OUTCOMES = {"found once": k.GOOD, "missed": k.BAD, "doubled": k.ACCENT, "ignored": k.GREY}


class Answer(NamedTuple):
    found: Detections
    kept: Bools
    counts: Tally


def answers(state: State) -> dict[str, Answer]:
    run = match(state.scene)
    result = nms(run.found, iou_threshold=state.iou_threshold)
    taught = learnt(run.found, run.cheapest, state.learnt)

    def answer(found: Detections, kept: Bools) -> Answer:
        return Answer(found, kept, tally(run.objects, found.take(kept)))

    return {
        "nms": answer(run.found, result.passed & (result.suppressed_by < 0)),
        "matching": answer(taught, taught.score >= SCORE_THRESHOLD),
    }


def view(state: State) -> k.Frame:
    run, both = match(state.scene), answers(state)
    told = nms_verdict(run)
    if state.judge == "matching":
        told = taught_verdict(state, run, both["matching"].counts)
    panel = parts.nothing_to_match(state, run) or [
        _row("With NMS", f"at IoU {k.short(state.iou_threshold, 4)}", both["nms"].counts, "nms"),
        _strip(run.spans, state.iou_threshold),
        _row(
            "Without NMS", f"{state.learnt:.0%} learnt, simulated", both["matching"].counts, "none"
        ),
        k.says(told),
    ]
    threshold = k.bind(set_threshold, value=state.iou_threshold, low=0, high=1)
    share = k.bind(set_learnt, value=state.learnt, low=0, high=1)
    marks, legend = _marks(run, both.get(state.judge), run.row_of(state.selection("candidates")))
    return k.Frame(
        state.scene.shown(0.45),
        marks,
        [parts.tabs(state), *panel, parts.origin(run)],
        [
            k.tabs("On the picture", state.bind("judge"), JUDGES),
            k.slider("IoU threshold", threshold),
            k.slider("Learnt from matching", share, f"{state.learnt:.0%}"),
            parts.drawing(state),
        ],
        legend=legend,
        lede=LEDE,
        says=told if len(run.found) and len(run.objects) else "",
        draws=state.draws,
    )


def _row(title: str, setting: str, counts: Tally, name: str) -> k.Node:
    numbers = {
        "missed": counts.missed.sum(),
        "doubled": counts.doubled.sum(),
        "stray": counts.strays,
    }
    stats = (
        k.stat(word, str(number), f"{name}_{word}", f"{word} in the answer")
        for word, number in numbers.items()
    )
    return k.node("div.verdict", k.node("div", k.heading(title), k.note(setting)), *stats)


def _faults(counts: Tally) -> list[str]:
    have = {"missed": counts.missed.any(), "doubled": counts.doubled.any(), "stray": counts.strays}
    return [word for word, any_ in have.items() if any_]


def _strip(spans: list[Span], now: float) -> k.Node | None:
    """A lane for each outcome, filled at the thresholds that give it."""
    if not spans:
        return None
    left, width, lane = 72, 330, 30
    lanes = {"missed": k.BAD, "doubled": k.ACCENT, "stray": k.GREY, "all right": k.GOOD}
    shapes: list[k.Child] = []
    bottom = lane * len(lanes) + 2
    for place, (word, colour) in enumerate(lanes.items()):
        y = 6 + lane * place
        shapes.append(k.node("text", word, x=left - 8, y=y + 15, text_anchor="end"))
        shapes.append(k.node("path.rule", d=f"M{left} {y + 11}h{width}"))
        bars = "".join(
            f"M{left + width * span.low:.1f} {y}H{left + width * span.high:.1f}"
            f"v22H{left + width * span.low:.1f}z"
            for span in spans
            if word in (_faults(span.counts) or ["all right"])
        )
        shapes.append(k.node("path", d=bars, fill=colour) if bars else None)
    shapes += [
        k.node("text", text, x=left + width * at, y=bottom + 17)
        for at, text in ((0, "0"), (0.5, "IoU threshold"), (1, "1"))
    ]
    needle = f"M{left + width * now:.1f} 0V{bottom + 2}"
    shapes += [k.node("path.halo", d=needle), k.node("path.ring", d=needle)]
    name = "What NMS gets wrong at each IoU threshold"
    return k.node(
        "svg.plot", *shapes, viewBox=f"0 0 420 {bottom + 22}", role="img", aria_label=name
    )


def nms_verdict(run: Match) -> str:
    if not run.spans:
        return f"Over {MAX_SWEPT} boxes pass, too many to try every threshold. Try some by hand."
    if right := [span for span in run.spans if span.right]:
        best = max(right, key=lambda span: span.high - span.low)
        digits = next((d for d in range(2, 9) if best.high - best.low > 2 * 10**-d), 9)
        middle = k.fixed((best.low + best.high) / 2, digits)
        return f"Here NMS can be right: a threshold of {middle} leaves one box on each object."
    kinds = [_faults(span.counts) for span in run.spans]
    if all("missed" in each for each in kinds):
        return "No IoU threshold is right: at every one, some object has no box."
    if "missed" in kinds[0] and all({"missed", "doubled"} & set(each) for each in kinds):
        return (
            "No IoU threshold is right: any that finds every object doubles one. NMS cannot tell "
            "two objects that overlap from two boxes on one."
        )
    return "No IoU threshold is right: any that finds every object leaves a box too many."


def taught_verdict(state: State, run: Match, counts: Tally) -> str:
    spare = len(run.found) - len(run.cheapest.pairs)
    lesson = (
        f"Matching tells {k.counted(spare, 'prediction')} “no object”, and the rest to score high."
        if spare
        else "Matching gives every prediction an object, and tells it to score high."
    )
    if not _faults(counts):
        return (
            f"{lesson} A score threshold of {SCORE_THRESHOLD} now leaves one box on each object, "
            "with no NMS."
        )
    if state.learnt < 1:
        return f"{lesson} Slide on, and the scores move that way."
    return f"{lesson} Scores alone do not mend this: the paired boxes do not fit well enough."


def _marks(
    run: Match, answer: Answer | None, selected: int | None
) -> tuple[list[k.Mark], list[k.Node | None]]:
    found, outcomes = run.found, ["true box"] * len(run.objects)
    kept = found.score >= SCORE_THRESHOLD
    if answer:
        found, kept, counts = answer
        cases = [counts.missed, counts.doubled, counts.found]
        outcomes = np.select(cases, ["missed", "doubled", "found once"], "ignored").tolist()
    remarks = [word if word in ("missed", "doubled") else "" for word in outcomes]
    outlined = kept | (len(found) <= parts.FEW) | (np.arange(len(found)) == selected)
    marks: list[k.Mark] = [k.Cloud(found.xyxy[~outlined], 0.2, palette=[k.GREY])]
    for row in np.flatnonzero(outlined).tolist():
        tag = f"{run.tag(row)} {k.against(found.score[row], SCORE_THRESHOLD)}"
        tag = tag if outlined.sum() <= parts.FEW or row == selected else ""
        marks.append(parts.predicted(run, row, k.INK if kept[row] else k.GREY, tag, not kept[row]))
    marks += parts.true_boxes(run, [OUTCOMES.get(word, k.INK) for word in outcomes], remarks)
    return marks, [
        *(k.key("solid", word, OUTCOMES.get(word, k.INK)) for word in dict.fromkeys(outcomes)),
        k.key("dashed", "prediction, with its score"),
        None if kept[outlined].all() else k.key("faded", "dropped"),
        None if outlined.all() else k.key("thin", "other predictions"),
    ]

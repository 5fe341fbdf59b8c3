"""The picture, panel and controls at one step."""

from functools import partial
from typing import Any

import numpy as np

from detection_core.suppression_record import Suppression
from stage.drawing import controls as c
from stage.drawing.colours import INTERSECTION, class_colour
from stage.drawing.marks import Mark, Rect, candidate_cloud
from stage.drawing.nodes import Node, node
from stage.drawing.readouts import note, says, stat, stats
from stage.lesson import Frame
from stage.live import editing
from stage.scene.candidates import ORIGINS, candidates_of
from stage.scene.pictures import picture_of

from .state import State, run
from .words import Narrator

MAX_GRIPS = 40  # boxes drawn one by one; a click lifts any other out of the cloud
MAX_COMPARED = 8
METHODS = {"hard": "Hard NMS", "linear": "Soft, linear", "gaussian": "Soft, Gaussian"}


def view(state: State) -> Frame:
    scene, candidates, result = state.scene, candidates_of(state.scene), run(state)
    last = len(result.steps) - 1
    step = state.step_of(last)
    narrator = Narrator(result, candidates.numbers, scene.names)
    number = state.selection("candidates")
    selected = None if number is None else candidates.row_of(number)

    if not len(candidates.found):
        sentence = says("No candidates yet. Draw some, or upload a detector's output under Files.")
    elif selected is not None:
        sentence = says(narrator.about(selected, step))
    else:
        sentence = narrator.warning() or says(narrator.sentence(step))
    counts = len(candidates.found), int(result.passed.sum()), len(result.picks)
    edited = (
        ", edited" if scene.changed or (scene.drawn and scene.source in ("network", "file")) else ""
    )
    panel = [
        stats(
            stat("candidates", str(counts[0]), "candidates"),
            node("span", "→"),
            stat("pass the score", str(counts[1]), "passed"),
            node("span", "→"),
            stat("kept", str(counts[2]), "kept"),
        ),
        narrator.pseudocode(step),
        sentence,
        _rule_controls(state, None if selected is None else number),
        note(f"Candidates: {ORIGINS[scene.source]}{edited}. pc is a box's score."),
    ]
    second = (
        c.slider("Sigma", "sigma", state.sigma, 0.05, 1, 0.05)
        if state.method == "gaussian"
        else c.slider("IoU threshold", "iou_threshold", state.iou_threshold)
    )
    controls = [
        c.stepper(step, last),
        c.slider("Score threshold", "score_threshold", state.score_threshold),
        second,
    ]
    line = (
        "{:,} candidates → {:,} pass → {:,} kept".format(*counts)
        if step == last
        else f"Step {step}. {narrator.sentence(step)}"
    )
    marks = _marks(result, narrator, 0 if state.veiled else step, selected)
    return Frame(
        picture_of(scene), marks, panel, controls, last_step=last, says=line, draws="candidates"
    )


def _rule_controls(state: State, number: int | None) -> Node:
    signs = {True: "IoU ≥", False: "IoU >"}
    return c.stack(
        node(
            "div.stats",
            c.choice("Method", "method", state.method, METHODS),
            c.tabs("Discard at", "suppress_at_threshold", state.suppress_at_threshold, signs),
        ),
        node(
            "div.stats",
            c.switch("Per class", "per_class", state.per_class),
            c.number("Explain box #", "explain", number, min=0, step=1),
        ),
    )


def _marks(result: Suppression, narrator: Narrator, index: int, selected: int | None) -> list[Mark]:
    found, step = result.detections, result.steps[index]
    settled = result.settled_at <= index
    kept = settled & result.passed & (result.suppressed_by < 0)
    resting = (
        ~settled & (result.group != step.group) & (step.kind != "start")
    )  # another class's turn

    compared: dict[int, float] = {}
    if step.best is not None and step.kind != "pick":
        rivals, iou = result.rivals(step.best)
        top = np.argsort(-iou)[:MAX_COMPARED]
        compared = {int(rivals[i]): float(iou[i]) for i in top if iou[i] > 0 or len(rivals) <= 3}
    special = [row for row in (selected, step.best) if row is not None]
    if selected is not None and settled[selected] and result.suppressed_by[selected] >= 0:
        special.append(int(result.suppressed_by[selected]))
    importance = found.score + result.passed + 2 * kept
    importance[[*compared, *special]] += 10
    eligible = np.flatnonzero((importance > 10) | result.passed | (len(found) <= MAX_GRIPS))
    rows = eligible[np.argsort(importance[eligible], kind="stable")[-MAX_GRIPS:]]

    opacity = np.where(settled, 0.1, 0.2) + np.where(settled | resting, 0.25, 0.7) * found.score
    opacity[kept] = 1
    opacity[rows] = 0
    opacity[~kept] *= min(1, 600 / max(1, len(found))) ** 0.5  # thousands would be a solid wash
    marks: list[Mark] = [candidate_cloud(found, opacity)]
    few = len(found) <= 12
    scores = result.scores_at(index, rows).tolist()
    for row, xyxy, score in zip(rows.tolist(), found.xyxy[rows].tolist(), scores, strict=True):
        number, class_id, label = narrator.numbers[row], found.class_id[row], ""
        gone = settled[row] and not kept[row]
        if row in compared:
            lowered = step.kind == "discard" and result.rule.method != "hard"
            label = f"#{number} pc {score:.2f}" if lowered else f"#{number} IoU {compared[row]:.2f}"
        elif kept[row] or few or row in special:
            class_name = "" if gone else f" {narrator.names[class_id]}"
            label = f"#{number}{class_name} {score:.2f}"
        label = f"✕ {label}" if gone and label else label
        faded = bool(gone or resting[row]) and row != selected
        weight = 3.5 if kept[row] else 1.5 if faded else 2
        name, tip = f"candidates:{number}", partial(narrator.about, row, index)
        if row == step.best:
            marks.append(Rect(xyxy, INTERSECTION, weight=0, faded=True, fill=0.3))
        marks.append(
            Rect(
                xyxy,
                class_colour(class_id),
                "prediction",
                label,
                weight,
                faded,
                0,
                name,
                tip,
                bool(kept[row]) and not few,
            )
        )
    return marks


def click(state: State, point: Any) -> State:
    """Select the box whose edge is under a click, even one that is only in the cloud."""
    state = state.but(point=point)
    candidates = candidates_of(state.scene)
    if state.point is None or not len(candidates.found):
        return state
    distance = editing.distance_to_edges(candidates.found.xyxy, state.point)
    row = int(distance.argmin())
    if state.selected or distance[row] > max(state.scene.size) / 150:
        return state
    return editing.select(state, f"candidates:{candidates.numbers[row]}")


def explain(state: State, number: Any) -> State:
    if number is None:
        return state.but(selected="")
    number = editing.INDEX.validate_python(number)
    if candidates_of(state.scene).row_of(number) is None:
        raise ValueError(f"there is no box #{number}")
    return editing.select(state, f"candidates:{number}")

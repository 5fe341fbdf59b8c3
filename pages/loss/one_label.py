"""One prediction against one label, term by term."""

from typing import Any

import numpy as np

from detection_core import (
    Grid,
    detection_loss,
    encode,
    pairwise_iou,
    to_fractions,
    xyxy_to_cxcywh,
)
from detection_core.boxes import Floats
from stage.drawing import controls as c
from stage.drawing.colours import INK, class_colour
from stage.drawing.marks import MAX_TRUTHS, Mark, Rect
from stage.drawing.nodes import Child, Node, node
from stage.drawing.readouts import bar, channels, says, shown_classes, stat, stats, table, tint
from stage.lesson import Frame
from stage.live import editing
from stage.scene.pictures import picture_of

from .state import State


def _target(state: State) -> int | None:
    count = len(state.scene.objects)
    return min(state.target, count - 1) if state.present and count else None


def _true_class(state: State) -> int:
    index = _target(state)
    return 0 if index is None else state.scene.objects[index].class_id


def vectors(state: State) -> tuple[Floats, Floats]:
    """The prediction and the label."""
    scene = state.scene
    truth = scene.object_inside(_target(state))
    y = encode(truth, Grid(1, scene.size, len(scene.names))).tensor[0, 0]
    y_hat = np.zeros_like(y)
    y_hat[:5] = state.pc, *to_fractions(xyxy_to_cxcywh(state.guess[0].xyxy), scene.size)
    for class_id, score in zip(
        shown_classes(scene.names, _true_class(state)), state.scores, strict=False
    ):
        y_hat[5 + class_id] = score
    return y_hat, y


def view(state: State) -> Frame:
    scene, index, guess = state.scene, _target(state), state.guess[0]
    y_hat, y = vectors(state)
    loss = detection_loss(y_hat, y, **state.keywords)
    marks: list[Mark] = []
    if state.present:
        marks += [
            Rect(
                box.xyxy,
                class_colour(box.class_id),
                "truth",
                "truth" if i == index else "",
                3 if i == index else 1.5,
                i != index,
                name=f"objects:{i}",
                tip=scene.names[box.class_id],
            )
            for i, box in enumerate(scene.objects[:MAX_TRUTHS])
        ]
    marks.insert(
        0,
        Rect(
            guess.xyxy,
            INK,
            "prediction",
            f"prediction, pc {state.pc:.2f}",
            3,
            name="guess:0",
            front=True,
        ),
    )
    iou = (
        "–"
        if index is None
        else f"{pairwise_iou([guess.xyxy], [scene.objects[index].xyxy])[0, 0]:.3f}"
    )

    shown = channels(scene.names, _true_class(state))
    counted = shown if y[0] else shown[:1]
    parts: list[Child] = []
    for place, _, colour in counted:
        parts += ["+" if parts else None, tint(f"{loss.terms[place]:.3f}", colour)]
    branch = (
        says(f"The label has pc = 1, so all {len(y)} terms count, whatever the prediction says.")
        if y[0]
        else says(
            "The label has pc = 0, so only pc counts. The label picks the branch, not the "
            "prediction.",
            tone="bad",
        )
    )
    panel = [
        stats(
            stat("loss", f"{loss.total:.4f}", "loss"),
            stat("IoU", iou, "iou"),
            c.switch("Object present", "present", state.present),
        ),
        _terms(state, y_hat, y, loss.terms, shown),
        node("p.sum", *parts, f"= {loss.total:.3f}"),
        branch,
    ]
    sliders = [
        c.slider(f"{name} {scene.names[place - 5]}", f"scores.{slot}", state.scores[slot])
        for slot, (place, name, _) in enumerate(shown[5:])
    ]
    controls = [
        c.slider("Predicted pc", "pc", state.pc),
        *sliders,
        c.button("Scramble", "scramble"),
    ]
    picture = picture_of(scene if state.present else scene.but(objects=(), painted=()))
    draws = "" if scene.objects else "objects"
    return Frame(picture, marks, panel, controls, says=f"loss = {loss.total:.4f}", draws=draws)


def _terms(
    state: State, y_hat: Floats, y: Floats, terms: Floats, shown: list[tuple[int, str, str]]
) -> Node:
    longest, rows = max(0.08, float(terms.max())), []
    for place, name, colour in shown:
        if y[0] or not place:
            working = _working(state, place, y_hat[place], y[place])
            rows.append(
                [
                    tint(name, colour),
                    working,
                    bar(terms[place] / longest, colour),
                    f"{terms[place]:.4f}",
                ]
            )
        else:
            off = [name, f"{y_hat[place]:.2f} against ?", None, "ignored"]
            rows.append([node("span.off", text) if text else bar(0, colour) for text in off])
    return table(["term", "prediction, label", "", "loss"], rows)


def _working(state: State, place: int, predicted: float, true: float) -> str:
    if 1 <= place <= 4:
        root = "√" if state.square_roots and place >= 3 else ""
        return f"{'5 × ' * state.weigh_coordinates}({root}{predicted:.3f} − {root}{true:.3f})²"
    weight = "0.5 × " if state.weigh_empty and not place and not true else ""
    if state.log_loss:
        return f"{weight}−ln {predicted:.2f}" if true else f"{weight}−ln(1 − {predicted:.2f})"
    return f"{weight}({predicted:.2f} − {true:.0f})²"


def select(state: State, name: Any) -> State:
    state = editing.select(state, name)
    index = state.selection("objects")
    return state if index is None else state.but(target=index)


def scramble(state: State, _: Any) -> State:
    """New values for all but pc, seeded by the old ones."""
    random = np.random.default_rng([abs(round(value)) for value in state.guess[0].xyxy])
    corner, size = random.uniform(0, 0.5, 2), random.uniform(0.15, 0.5, 2)
    xyxy = (np.r_[corner, corner + size] * (state.scene.size * 2)).round()
    return state.but(
        guess=(state.guess[0].at(xyxy.tolist()),), scores=random.random(3).round(2).tolist()
    )

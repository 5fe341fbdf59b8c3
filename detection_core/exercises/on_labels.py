"""Exercises on the box, the grid and the loss."""

from random import Random

import numpy as np

from ..boxes import (
    Detections,
    cxcywh_to_xyxy,
    to_fractions,
    to_pixels,
    xywh_to_xyxy,
)
from ..grid import Grid, encode
from ..loss import detection_loss
from ..street import SIZE
from .marking import Exercise, covers, dressed, listed, near

TERMS = ("pc", "bx", "by", "bw", "bh", "c1", "c2", "c3")


def draw_the_box(random: Random) -> Exercise:
    bx, by = random.choice([0.3, 0.4, 0.6, 0.7]), random.choice([0.6, 0.7, 0.8])
    label = np.array([bx, by, random.choice([0.3, 0.4]), 0.2])
    pixels = to_pixels(label, SIZE)
    xyxy = cxcywh_to_xyxy(pixels).round()
    return Exercise(
        "Draw the box",
        "The car is hidden, but here is its label. Drag the box to where the car is. The lines "
        "are 0.1 apart.",
        "box",
        dressed(random, [xyxy.tolist()], [1]),
        xyxy.tolist(),
        [
            f"The centre is ({bx} × 800, {by} × 500) = ({pixels[0]:g}, {pixels[1]:g}) px.",
            f"The size is {pixels[2]:g} × {pixels[3]:g} px, half to each side.",
            f"So the corners are {listed(xyxy, 'g')}.",
        ],
        covers(xyxy),
        [
            (
                covers(xywh_to_xyxy(pixels).clip(0, SIZE * 2)),
                "You took bx, by for the top left corner. They are the centre.",
            ),
            (
                covers(cxcywh_to_xyxy(to_pixels(label[[0, 1, 3, 2]], SIZE))),
                "You swapped bw and bh.",
            ),
            (
                covers(cxcywh_to_xyxy(to_pixels([bx, 1 - by, *label[2:]], SIZE))),
                "You measured by from the bottom. It runs down from the top.",
            ),
        ],
        givens=[["", *TERMS], ["label", "1", *(f"{value:g}" for value in label), "0", "1", "0"]],
        grid_size=10,
    )


def encode_an_object(random: Random) -> Exercise:
    cx, cy = (
        200 * random.randint(1, 2) + random.choice([40, 60, 140, 160]),
        250 + random.choice([50, 75, 100, 150]),
    )
    w, h = random.choice([240, 280, 300]), random.choice([100, 125])
    scene = dressed(random, [cxcywh_to_xyxy([cx, cy, w, h]).tolist()], [1])
    encoding = encode(scene.objects, Grid(4, SIZE))
    row, column, _ = encoding.place[0]
    label, in_image = encoding.tensor[row, column, 1:5], to_fractions([cx, cy, w, h], SIZE)
    return Exercise(
        "Encode the car",
        f"Each cell is 200 × 125 px. The car's centre is ({cx}, {cy}) and its size {w} × {h} px. "
        "Give its label in cell units.",
        "numbers",
        scene,
        label.tolist(),
        [
            f"The centre is in row {row}, column {column}, which starts at ({200 * column}, "
            f"{125 * row}).",
            f"bx = {cx - 200 * column} / 200 = {label[0]:.2f}, by = {cy - 125 * row} / 125 = "
            f"{label[1]:.2f}.",
            f"bw = {w} / 200 = {label[2]:.2f}, bh = {h} / 125 = {label[3]:.2f}.",
        ],
        near(label),
        [
            (near(in_image), "You used image units. On a grid, measure in cells."),
            (
                near([*label[:2], *in_image[2:]]),
                "You gave bw and bh in image units, as YOLOv1 does. The course uses cells.",
            ),
            (
                near(in_image * 4),
                "You measured the centre from the picture's corner, not the cell's.",
            ),
            (
                near([*label[:2], 1, label[3]]),
                "You capped bw at 1. A box may be wider than its cell.",
            ),
            (near(label[[0, 1, 3, 2]]), "You swapped bw and bh."),
        ],
        fields=("bx", "by", "bw", "bh"),
        grid_size=4,
    )


def compute_a_loss(random: Random) -> Exercise:
    y = np.array([1, 0.4, 0.7, 0.4, 0.3, 0, 1, 0])
    y_hat = y + [
        random.choice(errors)
        for errors in (
            [-0.4, -0.3],
            [0.1, 0.2],
            [-0.1, 0],
            [0, 0.1],
            [0],
            [0.1, 0.2],
            [-0.3, -0.2],
            [0],
        )
    ]
    true, guess = cxcywh_to_xyxy(to_pixels([y[1:5], y_hat[1:5]], SIZE))
    present = random.random() < 0.6
    label = y * present
    terms = detection_loss(y_hat, label).terms
    total = terms.sum()
    branch = "1, so all eight terms count" if present else "0, so only pc counts"
    other_branch = terms[0] if present else (y_hat**2).sum()
    return Exercise(
        "Compute the loss",
        "What is the course's squared-error loss for this prediction?",
        "numbers",
        dressed(random, [true.tolist()] * present, [1] * present),
        [round(total, 4)],
        [
            f"The label has pc = {branch}.",
            " + ".join(f"{np.sqrt(term):.1f}²" for term in terms if term > 1e-9)
            + f" = {total:.2f}.",
        ],
        near([total], 0.004),
        [
            (
                near([other_branch], 0.004),
                f"You took the wrong branch. The label has pc = {branch}.",
            ),
            (near([np.sqrt(terms).sum()], 0.004), "You added the errors without squaring them."),
            (near([total / 8], 0.004), "You took the mean. The loss is the sum."),
        ],
        fields=("loss",),
        givens=[
            ["", *TERMS],
            ["label", *(f"{v:g}" if present or not i else "?" for i, v in enumerate(label))],
            ["guess", *(f"{v:.1f}" for v in y_hat)],
        ],
        detections=Detections([guess], [y_hat[0]], [1]),
    )

"""Exercises on the box, the grid and the loss."""

from random import Random

import numpy as np

from ..boxes import (
    Detections,
    Floats,
    cxcywh_to_xyxy,
    to_fractions,
    to_pixels,
    xywh_to_xyxy,
    xyxy_to_cxcywh,
)
from ..grid import Grid, encode
from ..loss import detection_loss
from ..street import SIZE
from .marking import Exercise, Test, dressed, listed, near

TERMS = ("pc", "bx", "by", "bw", "bh", "c1", "c2", "c3")
WIDTH, HEIGHT = SIZE
SLACK = 0.03  # of the picture, for each edge: under half a step of the lines


def _edges_at(xyxy: Floats) -> Test:
    at_edges = near(to_fractions(xyxy, SIZE), SLACK + 1e-9)
    return lambda answer: at_edges(to_fractions(answer, SIZE))


def draw_the_box(random: Random) -> Exercise:
    bx, by = random.choice([0.3, 0.4, 0.6, 0.7]), random.choice([0.6, 0.7, 0.8])
    label = np.array([bx, by, random.choice([0.3, 0.4]), 0.2])
    pixels = to_pixels(label, SIZE)
    xyxy = cxcywh_to_xyxy(pixels).round()

    def matches(*terms: int) -> Test:
        places = list(terms)
        close = near(label[places], SLACK + 1e-9)
        return lambda answer: close(to_fractions(xyxy_to_cxcywh(answer), SIZE)[places])

    return Exercise(
        "Draw the box",
        "A car is hidden, but here is its label. Drag your box to where the car is. The lines are "
        f"0.1 apart, and each edge may be {SLACK} out.",
        "bx, by is the centre, from the top left. Go half of bw left and right from it, and half "
        "of bh up and down.",
        "box",
        dressed(random, [xyxy.tolist()], [1]),
        xyxy.tolist(),
        [
            f"The centre is ({bx} × {WIDTH}, {by} × {HEIGHT}) = ({pixels[0]:g}, {pixels[1]:g}) px.",
            f"The size is {pixels[2]:g} × {pixels[3]:g} px, half to each side.",
            f"So the corners are ({listed(xyxy[:2], 'g')}) and ({listed(xyxy[2:], 'g')}).",
        ],
        _edges_at(xyxy),
        [
            (
                _edges_at(xywh_to_xyxy(pixels).clip(0, SIZE * 2)),
                "You took bx, by for the top left corner. They are the centre.",
            ),
            (
                _edges_at(cxcywh_to_xyxy(to_pixels(label[[0, 1, 3, 2]], SIZE))),
                "You swapped bw and bh.",
            ),
            (
                _edges_at(cxcywh_to_xyxy(to_pixels([bx, 1 - by, *label[2:]], SIZE))),
                "You measured by from the bottom. It runs down from the top.",
            ),
            (matches(0, 1, 2, 3), "Very close, but an edge is a little too far out."),
            (matches(0, 1, 3), "The centre and the height are right. Check the width."),
            (matches(0, 1, 2), "The centre and the width are right. Check the height."),
            (matches(0, 1), "The centre is right. Check the size."),
            (matches(2, 3), "The size is right. Check the centre."),
        ],
        givens=[["", *TERMS], ["label", "1", *(f"{value:g}" for value in label), "0", "1", "0"]],
        grid_size=10,
        hidden=True,
    )


def encode_an_object(random: Random) -> Exercise:
    grid = Grid(4, SIZE)
    across, down = map(int, grid.cell_xyxy(0, 0)[2:])
    cx = across * random.randint(1, 2) + random.choice([40, 60, 140, 160])
    cy = 2 * down + random.choice([50, 75, 100, 150])
    w, h = random.choice([240, 280, 300]), random.choice([100, 125])
    scene = dressed(random, [cxcywh_to_xyxy([cx, cy, w, h]).tolist()], [1])
    encoding = encode(scene.objects, grid)
    row, column, _ = encoding.place[0]
    label, in_image = encoding.tensor[row, column, 1:5], to_fractions([cx, cy, w, h], SIZE)
    return Exercise(
        "Encode the car",
        f"Each cell is {across} × {down} px. The car's centre is ({cx}, {cy}) and its size is "
        f"{w} × {h} px. Give its box in cell units, where a cell is 1 wide and 1 tall.",
        "Measure the centre from the top left corner of its own cell. Then divide lengths across "
        "by a cell's width, and lengths down by its height.",
        "numbers",
        scene,
        label.tolist(),
        [
            f"The centre's cell starts at ({across * column}, {down * row}).",
            f"bx = {cx - across * column} / {across} = {label[0]:.2f}, "
            f"by = {cy - down * row} / {down} = {label[1]:.2f}.",
            f"bw = {w} / {across} = {label[2]:.2f}, bh = {h} / {down} = {label[3]:.2f}.",
        ],
        near(label),
        [
            (near(in_image), "You used image units. On a grid, measure in cells."),
            (
                near([*label[:2], *in_image[2:]]),
                "You gave bw and bh in image units, as YOLOv1 does. The course uses cells.",
            ),
            (
                near(in_image * grid.size),
                "You measured the centre from the picture's corner, not the cell's.",
            ),
            (
                near([*label[:2], 1, label[3]]),
                "You capped bw at 1. A box may be wider than its cell.",
            ),
            (near(label[[0, 1, 3, 2]]), "You swapped bw and bh."),
        ],
        fields=("bx", "by", "bw", "bh"),
        grid_size=grid.size,
    )


def compute_a_loss(random: Random) -> Exercise:
    y = np.array([1, 0.4, 0.7, 0.4, 0.3, 0, 1, 0])
    slips = [-0.4, -0.3], [0.1, 0.2], [-0.1, 0], [0, 0.1], [0], [0.1, 0.2], [-0.3, -0.2], [0]
    y_hat = y + [random.choice(each) for each in slips]
    true, guess = cxcywh_to_xyxy(to_pixels([y[1:5], y_hat[1:5]], SIZE))
    present = random.random() < 0.6
    label = y * present
    terms = detection_loss(y_hat, label).terms
    total = terms.sum()
    branch = "1, so all eight terms count" if present else "0, so only pc counts"
    errors = {
        name: f"{np.sqrt(term):.1f}" for name, term in zip(TERMS, terms, strict=True) if term > 1e-9
    }
    named = ", ".join(f"{error} in {name}" for name, error in errors.items())
    other_branch = terms[0] if present else (y_hat**2).sum()
    return Exercise(
        "Compute the loss",
        "What is the course's loss for this prediction? It uses squared error, with no weights.",
        "The label's pc says which terms count. For each of those, square prediction − label, "
        "and add them up.",
        "numbers",
        dressed(random, [true.tolist()] * present, [1] * present),
        [round(total, 4)],
        [
            f"The label has pc = {branch}.",
            f"The prediction is out by {named}.",
            " + ".join(f"{error}²" for error in errors.values()) + f" = {total:.2f}.",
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
            ["prediction", *(f"{v:.1f}" for v in y_hat)],
        ],
        detections=Detections([guess], [y_hat[0]], [1]),
    )

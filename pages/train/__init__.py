"""Training a detector, live."""

import io
from functools import partial

import numpy as np

from detection_core import decode, nms
from detection_core.files import Dataset
from detection_core.learning.detector import DESIGNS, Detector, activate
from detection_core.learning.layers import Conv, ReLU
from detection_core.learning.network import RGB, Adam, Network, shapes
from detection_core.learning.training import Trainer
from detection_core.street import CLASS_NAMES
from stage import kit as k

from .cell import OUTPUT_COLOURS, OUTPUTS, PASSES
from .held_out import curve
from .inside import article
from .state import DEEPEST, Run, State, shown
from .view import view


def _describe(run: Run) -> str:
    recipe = run.recipe
    loss = "log-loss" if recipe.log_loss else "squared error"
    cells = "owner + 4" if recipe.reach else "owner only"
    size = recipe.grid_size
    return f"{size} × {size}, {loss}, rate {recipe.learning_rate:g}, {cells}, seed {recipe.seed}"


def _layers(grid_size: int) -> dict[str, list[str]]:
    """The input and each layer, with the shape of what it gives."""
    side, _, layers = DESIGNS[grid_size]
    made = [each for each in shapes(layers, side, side) if not isinstance(each.layer, ReLU)]
    names = ["conv" if isinstance(each.layer, Conv) else "pool" for each in made]
    gives = [f"{each.height} × {each.width} × {each.channels}" for each in made]
    return {"layer": ["input", *names], "gives": [f"{side} × {side} × {RGB}", *gives]}


def exhibits(state: State) -> list[k.Exhibit]:
    return [*_curves(state), k.Exhibit("The network's layers", _layers(state.grid.size))]


def _curves(state: State) -> list[k.Exhibit]:
    runs = [run for run in (state.current, state.other) if run]
    charted = state.run_on_show or state.current or state.other
    if not charted or not (trained := charted.checkpoints[1:]):
        return [
            k.Exhibit(
                "Learning curves",
                "Each loss term and the held-out mAP50 appear once a run has a checkpoint.",
            )
        ]
    steps, terms = [point.step for point in trained], np.array([point.terms for point in trained])
    losses = [
        k.Series(name, steps, values, colour, dashed=name[0] == "c")
        for name, values, colour in zip(OUTPUTS, terms.T, OUTPUT_COLOURS, strict=True)
    ]
    scores = [curve(state, run)._replace(name=_describe(run)) for run in runs]
    title = "Each loss term" + ("" if charted is state.current else ", in the earlier run")
    return [
        k.Exhibit(title, k.Chart(losses, "training steps", "loss for one scene", log_y=True)),
        k.Exhibit("Held-out mAP50", k.Chart(scores, "training steps", "mAP50")),
    ]


def as_python(state: State) -> str:
    if state.mode == "inside":
        return article.script(state)
    grid_size = shown(state).detector.grid_size
    if state.mode == "scene":
        return k.script(
            k.DETECT + "result = nms(found)" + k.PRINT_COUNTS,
            grid_size=grid_size,
            size=state.scene.size,
        )
    template = """
        # Download detector.npz, under Files, into this folder.
        from detection_core.learning.detector import Detector
        from detection_core.learning.training import HELD_OUT_SEEDS, map50
        from detection_core.street import street

        detector = Detector.load({grid_size}, "detector.npz")
        scenes = [street(seed) for seed in HELD_OUT_SEEDS]
        print("map50", f"{{map50(detector, scenes):.3f}}")
    """
    return k.script(template, grid_size=grid_size)


def _weights(state: State) -> bytes:
    out = io.BytesIO()
    shown(state).detector.network.save(out, np.float32)
    return out.getvalue()


def downloads(state: State) -> k.Downloads:
    size = shown(state).detector.input_size
    return {
        "detector.npz": partial(_weights, state),
        "input.png": partial(k.input_png, state.scene, size),
    }


def boxes(state: State) -> Dataset:
    scene = state.scene
    if state.mode == "held-out":  # so the scene is not on show
        return k.scene_boxes(scene, truth=())
    found = k.predict(shown(state).detector, scene.picture, scene.objects).detections
    return k.scene_boxes(scene, nms(found, score_threshold=PASSES).kept, classes=CLASS_NAMES)


def code(state: State) -> k.Functions:
    """Training is shown once it has made the weights on show."""
    predicting: k.Functions = [Detector.predict, activate, decode]
    if state.mode == "inside":
        predicting = article.code(state)
    learning: k.Functions = [Trainer.step, Network.forward, Adam.step]
    return [*learning, *predicting] if shown(state).step else predicting


SKY = (700, 40)
INSIDE = {"mode": "inside", "weights": "shipped"}
SMALLEST_GRID = min(DESIGNS)
COURSE_SHAPES = _layers(SMALLEST_GRID)["gives"]

LESSON = k.Lesson(
    slug="train",
    trains=True,
    title="Train a detector",
    lede=(
        "Where do boxes come from? Each cell of the grid guesses one. Press Train, and watch the "
        "guesses find the objects."
    ),
    state=State,
    view=view,
    scenes=[
        {"scene": k.library.STREET},
        *(
            {"scene": scene, "mode": "scene", "weights": "shipped"}
            for scene in (
                k.library.ONE_CAR,
                k.library.BUSY_STREET,
                k.library.EMPTY_ROAD,
                k.library.ASTRONAUT,
            )
        ),
    ],
    topic=lambda state: state.mode == "inside",
    experiments=[
        k.Experiment(
            "A cell in the sky",
            "A cell in the sky names a class too, but its pc sinks the score. Click "
            "an object to compare.",
            {"mode": "scene", "weights": "shipped", "point": SKY},
        ),
        k.Experiment(
            "No duplicates",
            "Now only the owning cell is taught to find an object. Press Train: it ends with about "
            "one box for each.",
            {"neighbours": False},
        ),
        k.Experiment(
            "The course's network",
            f"{COURSE_SHAPES[0]} down to {COURSE_SHAPES[-1]}. Press Train: {SMALLEST_GRID**2} "
            "cells are too few, and some objects have to share one.",
            {"grid_size": SMALLEST_GRID, "neighbours": False},
        ),
        k.Experiment(
            "Too large a step",
            "A learning rate of 1 overshoots, and the loss blows up. Press Train.",
            {"learning_rate": 1},
        ),
        k.Experiment(
            "Edges",
            "A number of the first layer sees only 3 × 3 pixels, so these maps show edges and "
            "colours. Drag the car, then click a bright spot.",
            {**INSIDE, "depth": 1},
        ),
        k.Experiment(
            "Out of sight",
            "The picked number is pinned to the empty road. Drag the car towards it: it stays the "
            "same until the car enters the dotted box.",
            {**INSIDE, "scene": k.library.ONE_CAR, "depth": 5, "channel": 2, "spot": (0.9, 0.75)},
        ),
        k.Experiment(
            "Eight maps",
            "The last layer's eight maps are the Grid lesson's tensor. Drag an object and pc "
            "follows it. Press Trace back to reach a pixel.",
            {**INSIDE, "depth": DEEPEST},
        ),
    ],
    exhibits=exhibits,
    script=as_python,
    boxes=boxes,
    predictions="Kept boxes",
    downloads=downloads,
    code=code,
    why="""
Nothing searches for boxes. The last layer has eight numbers for each cell, and we **read** them
as pc, a box and a chance for each class. At first they are noise. Each step draws new scenes,
encodes their labels on the grid, measures the loss and moves the weights a little downhill.

**What is inside?** A convolution makes each of its maps with one filter, which has a small kernel
for every map of the layer before. At each place it multiplies patch by kernel, adds everything up
with a bias, and ReLU turns a negative sum to 0. The same filter serves every place, so when an
object moves, its pattern moves with it. Each layer widens the receptive field, until a cell sees
enough of an object to give its box. The maps look square because the picture is squeezed to a
square, and each is shaded against its own largest number.

**No cell is an owner at test time.** Owners come from the true boxes, and only the labels know
those. The network sees pixels alone, so every cell answers, and the scores sort the answers out.

**Why is the score a product?** The loss reads a cell's classes only where its label has an object.
So they answer "if there is an object, which?", and an empty cell may say anything. pc answers "is
there one?", and pc × the class's chance needs both to be high.

**Why are there duplicates?** Neighbouring cells see almost the same pixels, and by default the
owner's four neighbours are taught to find its object too. YOLOv5 does something similar, and
leaves the tidying to NMS. On these drawings it is no gain: train with "Owner only", and compare.

**The loss is not quite YOLOv1's.** It borrows the weights for coordinates and for empty cells, and
the square roots of bw and bh. But YOLOv1 uses squared error throughout, has two boxes to a cell,
measures sizes as fractions of the picture, and teaches its confidence to be the box's IoU. Here
sizes are in cells, and pc is taught to be 1.

mAP50 is measured on scenes that are never trained on. **This network knows only these drawings**,
and would be lost on a real street. Real detectors have millions of weights, and learn from photos.
""",
)

"""The network at work: on held-out scenes as it learns, or on the user's own."""

from functools import cache, lru_cache

import numpy as np

from detection_core import Detections, Grid, nms, street
from detection_core.learning.detector import DESIGNS, Detector
from detection_core.learning.layers import Conv, ReLU
from detection_core.learning.network import receptive_field, shapes
from detection_core.learning.training import HELD_OUT_SEEDS, Checkpoint
from stage.drawing import controls as c
from stage.drawing.cells import cell_fields, picked_cell
from stage.drawing.colours import ACCENT, GOOD, GREY, INTERSECTION, class_colour
from stage.drawing.marks import Cloud, Lines, Mark, Rect, candidate_cloud, grid_lines, object_marks
from stage.drawing.nodes import Node, node
from stage.drawing.plots import Series, small_plot
from stage.drawing.readouts import TERM_COLOURS, TERMS, note, says, stat, stats, table, tint
from stage.lesson import Frame
from stage.scene.candidates import predict
from stage.scene.library import seeded
from stage.scene.model import Scene
from stage.scene.pictures import Layer, Picture, picture_of

from .state import State, shown, shown_checkpoints

RATES = (0.0003, 0.001, 0.003, 0.01, 0.03, 1.0)
GRIDS = {3: "3 × 3, the course's", 8: "8 × 8", 19: "19 × 19"}
HALF = np.array(street.SIZE) / 2
CORNERS = [np.tile(HALF * place, 2) for place in ((0, 0), (1, 0), (0, 1), (1, 1))]


def grid_of(state: State) -> Grid:
    return Grid(shown(state).detector.grid_size, state.scene.size)


def view(state: State) -> Frame:
    checkpoints, run = shown_checkpoints(state), state.current
    index = state.step_of(len(checkpoints) - 1)
    running = bool(run and (run.wanted or run.busy))
    options = {"run": "This run" if run else "Untrained", "shipped": "Shipped"}
    options |= {"earlier": "Earlier run"} if state.other else {}
    header = stats(
        c.tabs("Show", "mode", state.mode, {"held-out": "Held-out scenes", "scene": "Your scene"}),
        c.choice(
            "Weights", "weights", state.weights if state.weights in options else "run", options
        ),
    )
    build = _held_out if state.mode == "held-out" else _own_scene
    picture, marks, panel = build(state, checkpoints[index])
    controls = [
        c.group(
            c.button("Pause", "pause", style="primary")
            if run and run.wanted
            else c.button("Train", "train", style="primary"),
            c.button("Step", "one_burst", title="Train for 20 steps"),
            c.button("Restart", "restart", title="Back to random weights"),
        ),
        c.slider(
            "Checkpoint",
            "step",
            index,
            0,
            len(checkpoints) - 1,
            1,
            f"step {checkpoints[index].step}" if state.weights != "shipped" else "–",
        ),
        c.choice("Grid", "grid_size", state.grid_size, GRIDS),
        c.choice("Loss", "log_loss", state.log_loss, {True: "Log-loss", False: "Squared error"}),
        c.choice(
            "Learning rate",
            "learning_rate",
            state.learning_rate,
            {rate: f"{rate:g}" for rate in (*RATES, state.learning_rate)},
        ),
        c.choice(
            "Cells that answer",
            "neighbours",
            state.neighbours,
            {True: "Owner + 4 near", False: "Owner only"},
        ),
        c.number("Seed", "seed", state.seed, min=0, step=1),
    ]
    line = f"Every cell's box, with pc as opacity. Held-out mAP50 {checkpoints[index].map50:.3f}"
    revision = (len(run.checkpoints) // 8 if running else 100 + len(run.checkpoints)) if run else 0
    draws = "objects" if state.mode == "scene" else ""
    return Frame(
        picture,
        marks,
        [header, *panel],
        controls,
        says=line,
        draws=draws,
        refresh=running,
        revision=revision,
    )


@cache
def _four_scenes() -> tuple[list[Scene], Picture]:
    scenes = [seeded("held out", seed) for seed in HELD_OUT_SEEDS[:4]]
    layers = [
        Layer(layer.source, (np.array(layer.xyxy) / 2 + corner).tolist())
        for scene, corner in zip(scenes, CORNERS, strict=True)
        for layer in picture_of(scene).layers
    ]
    return scenes, Picture(street.SIZE, layers)


@lru_cache(maxsize=64)
def _four_clouds(detector: Detector) -> list[Mark]:
    clouds: list[Mark] = []
    for scene, corner in zip(_four_scenes()[0], CORNERS, strict=True):
        prediction = predict(detector, scene)
        found, pc = prediction.detections, prediction.y_hat[..., 0].ravel()
        inside = found.xyxy.clip(0, street.SIZE * 2) / 2 + corner
        clouds.append(candidate_cloud(Detections(inside, pc, found.class_id), pc))
        clouds.append(
            Cloud(inside[pc > 0.6], pc[pc > 0.6] * 0.6, found.class_id[pc > 0.6], weight=2)
        )
    return clouds


def _held_out(state: State, now: Checkpoint) -> tuple[Picture, list[Mark], list[Node]]:
    width, height = street.SIZE
    cross = Lines(
        [(width / 2, 0, width / 2, height), (0, height / 2, width, height / 2)], "#fff", 4
    )
    run, steps = state.current, state.recipe.steps
    series = [
        Series(
            "",
            [point.step for point in each.checkpoints],
            [point.map50 for point in each.checkpoints],
            colour,
            dashed=colour == GREY,
        )
        for each, colour in ((state.other, GREY), (run, ACCENT))
        if each
    ]
    if state.weights != "shipped":
        series.append(Series("", [now.step], [now.map50], ACCENT, dots=True))
    done = run.step if run else 0
    panel = [
        stats(
            stat("held-out mAP50", f"{now.map50:.3f}", "map50"),
            stat("loss", f"{now.terms.sum():.1f}" if len(now.terms) else "–"),
            node(
                "div.stack",
                node("progress", value=done, max=steps, aria_label="Training progress"),
                note(f"{done} of {steps} steps"),
            ),
        ),
        small_plot(
            series,
            "training steps" + " (dashed: earlier run)" * bool(state.other),
            "mAP50",
            (0, steps),
            128,
        ),
        _diagram(now.detector.grid_size),
        _status(state),
    ]
    return _four_scenes()[1], [*_four_clouds(now.detector), cross], panel


def _status(state: State) -> Node:
    run = state.current
    if state.weights == "shipped":
        return says(
            "These weights ship with the app and power the other lessons. They know only these "
            "drawings."
        )
    if run is None:
        gone = "The server no longer has your run. " if state.run and not state.other else ""
        return says(
            f"{gone}The weights are random, so the boxes are too: one for each cell, with pc as "
            "opacity. Press Train."
        )
    if run.failure:
        return says(run.failure, tone="bad")
    if run.wanted and not run.busy:
        return says("Waiting for a turn: other people are training.")
    if not run.finished:
        return says(
            "Each step compares every cell's eight numbers with its label, and nudges the "
            "weights. It never trains on these four scenes."
        )
    if run.checkpoints[-1].map50 < 0.05:
        return says(
            "This run learned almost nothing. Try a learning rate nearer 0.003.", tone="bad"
        )
    return says(
        "Trained. It knows only these drawings. Scrub through the checkpoints, open “Your "
        "scene”, or change a setting and compare.",
        tone="good",
    )


@cache
def _diagram(grid_size: int) -> Node:
    side, _, layers = DESIGNS[grid_size]
    stages = [("input", side, 3)] + [
        ("conv" if isinstance(shape.layer, Conv) else "pool", shape.height, shape.channels)
        for shape in shapes(layers, side, side)
        if not isinstance(shape.layer, ReLU)
    ]
    blocks = (
        node(
            "div",
            node(
                "i", style=f"height:{0.3 + 2.7 * size / side:.2f}em;width:{0.25 + depth / 28:.2f}em"
            ),
            node("div", f"{size}²"),
            node("div", f"×{depth}"),
            node("div.off", name),
        )
        for name, size, depth in stages
    )
    words = ", ".join(f"{name} {size} by {size} by {depth}" for name, size, depth in stages)
    return node("div.layers", *blocks, role="img", aria_label=words)


def _own_scene(state: State, now: Checkpoint) -> tuple[Picture, list[Mark], list[Node]]:
    scene, detector, grid = state.scene, now.detector, grid_of(state)
    prediction = predict(detector, scene)
    found, (row, column) = prediction.detections, picked_cell(state, grid)
    raw, y_hat, index = (
        prediction.raw[row, column],
        prediction.y_hat[row, column],
        row * grid.size + column,
    )
    class_id, result = int(found.class_id[index]), nms(found)
    field = (
        receptive_field(DESIGNS[grid.size].layers, row, column)
        / detector.input_size[0]
        * (scene.size * 2)
    )
    name = street.CLASS_NAMES[class_id]
    marks = [
        candidate_cloud(found, prediction.y_hat[..., 0].ravel()),
        grid_lines(grid),
        *object_marks(scene, labelled=False, faded=True),
        Rect(
            field.clip(0, scene.size * 2).tolist(),
            GOOD,
            "anchor",
            "all that this cell can see",
            3,
            fill=0.1,
        ),
        Rect(grid.cell_xyxy(row, column).tolist(), INTERSECTION, weight=3, fill=0.5),
        Rect(
            found.xyxy[index].tolist(),
            class_colour(class_id),
            "prediction",
            f"{name} {found.score[index]:.2f}",
            3.5,
        ),
    ]
    rules = ["sigmoid", "+ 0.5", "+ 0.5", *[f"{grid.size / 5:g} × exp"] * 2, *["sigmoid"] * 3]
    names, colours = (*TERMS, *street.CLASS_NAMES), (*TERM_COLOURS, *map(class_colour, range(3)))
    rows = [
        [tint(term, colour), f"{z:.2f}", rule, f"{value:.2f}{' cells' * (1 <= place <= 4)}"]
        for place, (term, colour, z, rule, value) in enumerate(
            zip(names, colours, raw, rules, y_hat, strict=True)
        )
    ]
    limit = (
        "It sees far beyond its cell, so its box can be larger too."
        if scene.picture == "street"
        else "This network knows only the street drawings."
    )
    panel = [
        stats(
            stat("pass 0.6", str(result.passed.sum()), "passed"),
            stat("kept", str(len(result.keep)), "kept"),
            cell_fields(row, column, grid),
        ),
        table(["output", "raw", "through", "decoded"], rows),
        says(
            f"Score = pc × {name} = {y_hat[0]:.2f} × {y_hat[5 + class_id]:.2f} = "
            f"{found.score[index]:.2f}. {limit}"
        ),
    ]
    return picture_of(scene), marks, panel

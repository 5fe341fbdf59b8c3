"""Inside one cell, on the user's scene: from its raw outputs to its box and its score."""

from functools import partial

import numpy as np

from detection_core import nms, street
from detection_core.learning.detector import (
    CENTRE,
    DESIGNS,
    LARGEST_POWER,
    MIDDLE,
    activate,
    usual_size,
)
from detection_core.learning.network import receptive_field
from detection_core.learning.training import Checkpoint
from detection_core.loss import BOX, SIZE
from stage import kit as k

from .cell import OUTPUT_COLOURS, PASSES, Cell, cell_keys, clouds, score_working
from .state import State
from .words import trouble, verdict

NAMES = (*k.TERMS, *street.CLASS_NAMES)
HEADER = ("output", k.term("raw", "raw output"), "through", k.term("decoded", "decoded output"))
PLACES = np.arange(len(NAMES))


def inspector(state: State, now: Checkpoint) -> k.Frame:
    scene, detector, grid = state.scene, now.detector, state.grid
    cell = Cell(k.predict(detector, scene.picture, scene.objects), *state.cell)
    found = cell.prediction.detections
    result = nms(found, score_threshold=PASSES)
    field = receptive_field(DESIGNS[grid.size].layers, cell.row, cell.column)
    seen = (field / detector.input_size[0] * (scene.size * 2)).clip(0, scene.size * 2)
    box, square = found.xyxy[cell.number].tolist(), grid.cell_xyxy(*state.cell).tolist()
    clear_of_the_cell = cell.row > 0 and box[1] <= square[1]  # a tag sits on top of its box
    label = f"{cell.name} {k.against(cell.score, PASSES)}" if clear_of_the_cell else ""
    marks = [
        *clouds(found, grid.size),
        k.grid_lines(grid),
        *k.object_marks(scene, labelled=False, faded=True),
        k.anchor(seen.tolist(), k.GOOD, weight=3, fill=0.1),
        k.truth(square, k.INTERSECTION, weight=3, fill=0.4),
        k.prediction(box, cell.colour, label, weight=3.5),
    ]
    passing = f"of {len(found)} pass {PASSES}"
    panel = [
        k.stats(
            k.stat(passing, str(result.passed.sum()), "passed", "cells that pass"),
            k.stat("kept", str(len(result.keep)), "kept"),
            k.node("div", k.cell_fields(state.cell, grid), style="font-size:0.85em"),
        ),
        k.table(HEADER, _rows(cell, grid.size)),
        score_working(cell, cell.name),
        trouble(state) or verdict(state, now, cell, result),
    ]
    legend = [
        *cell_keys(cell),
        k.key("dotted", "all that it can see", k.GOOD),
        k.key("thin", "other cells' boxes"),
        k.key("solid", "true box") if scene.objects else None,
    ]
    lede = (
        f"Click any cell. At test time none is an owner: all {len(found)} give a box, "
        "and the scores sort them out."
    )
    return k.Frame(scene.shown(), marks, panel, [], legend=legend, lede=lede, draws="objects")


def _rows(cell: Cell, grid_size: int) -> list[list[k.Child]]:
    raws = cell.prediction.raw[cell.row, cell.column].tolist()
    rows: list[list[k.Child]] = []
    for output, (raw, value) in enumerate(zip(raws, cell.y_hat.tolist(), strict=True)):
        decoded = k.fixed(value, 2)
        (printed,) = k.operands(partial(activated, grid_size, output), [raw], decoded)
        unit = " cells" if output in PLACES[BOX] else ""
        through = rule(grid_size, output, raw)
        name = k.tint(NAMES[output], OUTPUT_COLOURS[output])
        rows.append([name, printed, through, decoded + unit])
    return rows


def activated(grid_size: int, output: int, raw: float) -> float:
    return float(activate(np.full((grid_size, len(NAMES)), raw))[0, output])


def rule(grid_size: int, output: int, raw: float) -> k.Child:
    if output in PLACES[CENTRE]:
        return f"raw + {MIDDLE}"
    if output in PLACES[SIZE]:
        power = "raw" if raw <= LARGEST_POWER else str(LARGEST_POWER)
        return k.term(f"{usual_size(grid_size):g} × exp({power})", "size rule")
    return k.term("sigmoid(raw)", "sigmoid") if output == 0 else "sigmoid(raw)"

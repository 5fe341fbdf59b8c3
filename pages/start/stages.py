"""The stages of a grid detector. From the candidates on, DETR shares them."""

from functools import cache

import numpy as np

from detection_core import Detections, Grid
from detection_core.boxes import Floats, Size
from stage import kit as k

from .pipeline import Pipeline, Stage, figure


def network(run: Pipeline) -> list[Stage]:
    scene, detector = run.scene, k.shipped_detector()
    side, pixels = detector.grid_size, "{} × {}".format(*detector.input_size)
    lines, squares = _grid(side, scene.size)
    cells = scene.source.detections(scene.picture, scene.objects)  # before any edit by hand
    shape = f"{side} × {side}"
    return [
        Stage(
            "Picture",
            "box",
            k.node("span", f"{pixels} pixels"),
            f"The network sees only pixels: this picture, squeezed to {pixels}.",
        ),
        Stage(
            "Grid",
            "grid",
            figure(shape, "cells", "cells"),
            "It answers once for each cell of a grid. The stronger a cell's colour, the higher "
            "its box's score.",
            [lines, k.Cloud(squares, 0.85 * cells.score, cells.class_id, weight=0)],
            [k.key("fill", "a cell's score", k.GREY)],
            np.arange(len(scene.names)),
        ),
        candidates(
            run,
            "Every cell proposes a box, even where there is nothing: "
            f"{shape} = {side**2:,} candidates{run.edits}.",
        ),
    ]


@cache
def _grid(side: int, size: Size) -> tuple[k.Cloud, Floats]:
    grid = Grid(side, size)
    return k.Cloud(np.array(k.grid_lines(grid).segments), 0.2, palette=[k.INK]), k.all_cells(grid)


def from_elsewhere(run: Pipeline) -> list[Stage]:
    return [
        Stage("Picture", "box", k.node("span"), run.origin),
        Stage("Grid", "grid", k.node("span", "not used"), run.origin),
        candidates(run, run.origin),
    ]


def guesses(found: Detections) -> tuple[list[k.Mark], list[k.Node]]:
    keys = [k.key("thin", "candidate: paler scores less")] if len(found) else []
    return [k.candidate_cloud(found, 0.22 + 0.7 * found.score)], keys


def candidates(run: Pipeline, sentence: str) -> Stage:
    count = figure(k.readout("candidates", str(len(run.found))), "boxes", "candidates")
    return Stage("Candidates", "train", count, sentence, *guesses(run.found), run.found.class_id)


def threshold(run: Pipeline) -> Stage:
    gone, left = len(run.found) - run.passed, k.counted(run.passed, "is left", "are left")
    return Stage(
        "Threshold",
        "nms",
        figure(k.readout("passed", str(run.passed)), "pass", "Score threshold"),
        f"Candidates that score below {run.threshold} are dropped: {gone:,}. {left}.",
        [k.candidate_cloud(run.found, 0.85 * run.passing, 1 if run.scene.is_street else 2)],
        [k.key("thin", f"score ≥ {run.threshold}")] if run.passed else [],
        run.found.class_id[run.passing],
    )


def suppression(run: Pipeline) -> Stage:
    iou, dropped = run.iou_threshold, run.passed - len(run.kept)
    rule = f"IoU {k.against(iou, iou)} or more with a better kept box of its class"
    added = " DETR itself has no NMS." * run.from_detr
    return Stage(
        "NMS",
        "nms",
        figure(k.node("b", str(dropped)), "copies go", "NMS"),
        f"NMS drops any box that has {rule}: {k.counted(dropped, 'box', 'boxes')} here.{added}",
        [k.candidate_cloud(run.found, 0.45 * run.dropped), k.candidate_cloud(run.kept, 1, 2)],
        [*_kept_key(run), *[k.key("thin", "dropped by NMS")] * bool(dropped)],
        ends_in_kept=True,
    )


def result(run: Pipeline, sentence: str) -> Stage:
    count = figure(k.readout("kept", str(len(run.kept))), "kept", "kept")
    marks = [k.candidate_cloud(run.kept, 1, 2)]
    return Stage("Result", "evaluate", count, sentence, marks, _kept_key(run), ends_in_kept=True)


def _kept_key(run: Pipeline) -> list[k.Node]:
    return [k.key("dashed", "kept box, with its class and score")] if len(run.kept) else []

"""The whole pipeline on one scene."""

from functools import partial

import numpy as np

from detection_core import Detections, Grid, nms
from detection_core.learning.detector import Detector
from detection_core.street import CLASS_NAMES
from stage.drawing import controls as c
from stage.drawing.cells import all_cells
from stage.drawing.colours import INK, class_colour
from stage.drawing.marks import Cloud, Mark, Rect, candidate_cloud, grid_lines, object_marks
from stage.drawing.nodes import node
from stage.drawing.painter import canvas
from stage.drawing.readouts import readout, says, tile, tiles
from stage.lesson import Experiment, Frame, Lesson, LessonState
from stage.scene import library
from stage.scene.candidates import candidates_of, predict, shipped_detector
from stage.scene.model import Box, Fraction, Scene
from stage.scene.pictures import as_url, encoded, picture_of, pixels
from stage.sharing import exports
from stage.sharing.scripts import (
    DETECT,
    PRINT_COUNTS,
    READ_CANDIDATES,
    Downloads,
    network_files,
    script,
)

STAGES = (
    ("Picture", "box"),
    ("Grid", "grid"),
    ("Raw boxes", "train"),
    ("Threshold", "nms"),
    ("NMS", "nms"),
    ("Result", "evaluate"),
)
LAST = len(STAGES) - 1
MAX_LABELLED = 30


class State(LessonState):
    score_threshold: Fraction = 0.6
    iou_threshold: Fraction = 0.5


def _found(scene: Scene) -> tuple[Detections, tuple[str, ...]]:
    if scene.source in ("file", "network"):
        return candidates_of(scene).found, scene.names
    return predict(shipped_detector(), scene).detections, CLASS_NAMES


def view(state: State) -> Frame:
    scene, step, detector = state.scene, state.step_of(LAST), shipped_detector()
    found, names = _found(scene)
    result = nms(found, score_threshold=state.score_threshold, iou_threshold=state.iou_threshold)
    grid, kept = Grid(detector.grid_size, scene.size), found.take(result.keep)
    lines = Cloud(np.array(grid_lines(grid).segments), 0.2, palette=[INK])
    heat = (
        [Cloud(all_cells(grid), 0.85 * found.score, found.class_id, weight=0)]
        if len(found) == grid.size**2 and scene.source != "file"
        else []
    )
    clouds: list[list[Mark]] = [
        [],
        [lines, *heat],
        [candidate_cloud(found, 0.22 + 0.7 * found.score)],
        [candidate_cloud(found, 0.85 * result.passed)],
        [candidate_cloud(found, 0.3 * result.passed), candidate_cloud(kept, 1, 2)],
        [candidate_cloud(kept, 1, 2)],
    ]
    survivors = [
        Rect(xyxy, class_colour(class_id), "prediction", f"{names[class_id]} {score:.2f}", 3.5)
        for xyxy, score, class_id in zip(
            kept.xyxy[:MAX_LABELLED].tolist(), kept.score, kept.class_id, strict=False
        )
    ][::-1]
    answer = clouds[step]
    if step >= 4:
        rest = kept.take(np.arange(MAX_LABELLED, len(kept)))
        answer = [*answer[:-1], candidate_cloud(rest, 1, 2), *survivors]

    passed = int(result.passed.sum())
    figures = (
        None,
        node("span", "19 × 19"),
        readout("candidates", str(len(found))),
        readout("passed", str(passed)),
        node("span", f"{passed - len(kept)} dropped"),
        readout("kept", str(len(kept))),
    )
    small = as_url(encoded(pixels(scene, detector.input_size), "jpeg"), "jpeg")
    cards = []
    for index, ((title, page), figure) in enumerate(zip(STAGES, figures, strict=True)):
        link = node("a", f"{index + 1} {title}", href=page, data_go=page)
        picture = tile(
            node("img", src=small, alt=""),
            canvas(clouds[index], scene.size),
            shape=1.8,
            data_pick=f"show_{index}",
        )
        cards.append(
            node(
                "div.lit" if index == step else "div",
                node("div.stats.spoken", link, figure),
                picture,
            )
        )
    panel = [
        tiles(2, *cards),
        says(_sentence(state, step, len(found), passed, len(kept))),
    ]
    controls = [
        c.stepper(step, LAST, "Stage", 1400, STAGES[step][0]),
        c.slider("Score threshold", "score_threshold", state.score_threshold),
        c.slider("IoU threshold", "iou_threshold", state.iou_threshold),
    ]
    marks = object_marks(scene, labelled=False, faded=True)
    line = f"{STAGES[step][0]}: {len(found):,} boxes, {passed:,} pass, {len(kept):,} kept"
    return Frame(
        picture_of(scene), marks, panel, controls, answer, LAST, says=line, draws="objects"
    )


def _sentence(state: State, step: int, candidates: int, passed: int, kept: int) -> str:
    if state.scene.picture != "street":
        own = state.scene.source == "file"
        return (
            "These raw boxes are from your file."
            if own
            else "This network knows only the street drawings, so it is lost on a photo. Bring "
            "your own detector's boxes under Files."
        )
    return (
        "The network sees only pixels: this picture, squeezed to 152 × 152.",
        "It answers once for each cell of a grid. The darker the cell, the surer it is of a "
        "centre nearby.",
        f"Every cell proposes a box, even where there is nothing: {candidates} in all.",
        f"Boxes that score below {state.score_threshold:.2f} go. {passed} are left, several to "
        "an object.",
        f"Non-max suppression keeps the best of each cluster, and drops {passed - kept} "
        "near-copies.",
        f"{kept} found by a real network, run again on every move. Each stage's name opens its "
        "lesson.",
    )[step]


def show(state: State, _: object, step: int) -> State:
    return state.at_step(step)


def as_python(state: State) -> str:
    call = (
        "result = nms(found, score_threshold={state.score_threshold}, "
        "iou_threshold={state.iou_threshold})"
    )
    source = READ_CANDIDATES if _from_boxes(state.scene) else DETECT
    return script(source + call + PRINT_COUNTS, state=state, grid_size=19, size=state.scene.size)


def _from_boxes(scene: Scene) -> bool:
    return scene.source == "file" or (
        scene.source == "network" and bool(scene.changed or scene.drawn)
    )


def downloads(state: State) -> Downloads:
    if _from_boxes(state.scene):
        return {"candidates.csv": lambda: exports.candidates_csv(state.scene)}
    return network_files(state.scene, shipped_detector().input_size, "detector.npz")


FLYING = library.STREET.but(
    objects=(
        Box(440, 30, 700, 142, library.CAR, look=8),
        Box(250, 430, 266, 468, library.PEDESTRIAN, look=5),
        Box(480, 350, 670, 470, library.MOTORCYCLE, look=3),
    )
)

LESSON = Lesson(
    slug="start",
    title="Detection Lab",
    lede=(
        "How does a computer find objects in a picture? Drag a car, and watch every stage of a "
        "real detector follow."
    ),
    state=State,
    view=view,
    scenes=[
        {"scene": scene}
        for scene in (library.BUSY_STREET, library.STREET, library.EMPTY_ROAD, library.TWENTY)
    ],
    actions={f"show_{index}": partial(show, step=index) for index in range(len(STAGES))},
    experiments=[
        Experiment(
            "See every guess",
            "This is all that the network gives: one box for each cell. The rest of the "
            "pipeline only throws boxes away.",
            {"step": 2},
        ),
        Experiment(
            "Switch off NMS",
            "At an IoU threshold of 1 no box is close enough to be dropped, so each object is "
            "found several times.",
            {"iou_threshold": 1},
        ),
        Experiment(
            "Fool the network",
            "It finds a car in the sky, but not a pedestrian smaller than any it was trained "
            "on. Enlarge the pedestrian.",
            {"scene": FLYING},
        ),
    ],
    script=as_python,
    downloads=downloads,
    code=[Detector.predict, nms],
    why="""
A detector is a network and a little arithmetic. The lessons take them in the order of the course:

1. **Box and label**: how an object is written as eight numbers.
2. **Loss**: how wrong a guess at those numbers is.
3. **Sliding window**: the older way to search a picture.
4. **Grid**: one label for each cell, all in one pass.
5. **Train a detector**: where the predicted boxes come from.
6. **IoU**: how much two boxes agree.
7. **Non-max suppression**: one box for each object.
8. **Evaluate**: one score for the whole detector.
9. **Practice**: predict first, then check.

Solid boxes are truth, dashed ones predictions, dotted ones anchors. A scene that you edit follows
you from lesson to lesson. This small network knows only these drawings.
""",
)

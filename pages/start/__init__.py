"""The whole pipeline on one scene."""

from detection_core import nms
from detection_core.files import Dataset
from detection_core.learning.detector import Detector
from detection_core.pretrained import Detr
from stage import kit as k

from . import detr
from .view import State, view

NMS = (
    "result = nms(found, score_threshold={state.score_threshold}, "
    "iou_threshold={state.iou_threshold})"
)
NO_NMS = """passed = found.score >= {state.score_threshold}
print("candidates", len(found))
print("passed", passed.sum())
print("kept", passed.sum())  # DETR has no NMS
"""


def as_python(state: State) -> str:
    scene = state.scene
    if not len(scene.candidates().found):
        return ""
    if _from_boxes(scene):
        start = k.READ_CANDIDATES
    else:
        start = detr.script(scene, scene.source) if isinstance(scene.source, k.Detr) else k.DETECT
    end = NMS + k.PRINT_COUNTS if state.run().has_nms else NO_NMS
    return k.script(
        start + end, state=state, grid_size=k.shipped_detector().grid_size, size=scene.size
    )


def _from_boxes(scene: k.Scene) -> bool:
    return not isinstance(scene.source, k.Network | k.Detr) or bool(scene.changed or scene.drawn)


def code(state: State) -> k.Functions:
    run = state.run()
    if run.from_detr:
        return [Detr.encode, Detr.decode, Detr.read_out, *[nms] * run.has_nms]
    return [Detector.predict, nms] if run.from_network else [nms] if run.has_nms else []


def downloads(state: State) -> k.Downloads:
    scene = state.scene
    if not len(scene.candidates().found):
        return {}
    if _from_boxes(scene):
        return {"candidates.csv": lambda: k.candidates_csv(scene)}
    if isinstance(scene.source, k.Detr):
        return {"photo.jpg": lambda: k.photo_jpeg(scene)}
    return k.network_files(scene, k.shipped_detector().input_size, "detector.npz")


def boxes(state: State) -> Dataset:
    scene = state.scene
    return k.scene_boxes(scene, state.run().kept, scene.figures or scene.objects)


FLYING = k.library.STREET.but(
    objects=(
        k.Box(440, 30, 700, 142, k.library.CAR, look=8),
        k.Box(250, 430, 266, 468, k.library.PEDESTRIAN, look=5),
        k.Box(480, 350, 670, 470, k.library.MOTORCYCLE, look=3),
    )
)

LESSON = k.Lesson(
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
        for scene in (
            k.library.BUSY_STREET,
            k.library.STREET,
            k.library.EMPTY_ROAD,
            k.library.TWENTY,
            *k.library.DETECTED,
        )
    ],
    experiments=[
        k.Experiment(
            "See every guess",
            "The network gives one box for each cell, and later stages only throw boxes away. "
            "Press Play to see them go.",
            {"step": 2},
        ),
        k.Experiment(
            "Switch off NMS",
            "At an IoU threshold of 1, NMS drops only exact copies, so each object is found "
            "several times. Lower it again.",
            {"iou_threshold": 1},
        ),
        k.Experiment(
            "Fool the network",
            "It finds a car in the sky, but not a pedestrian smaller than any it was trained "
            "on. Enlarge the pedestrian.",
            {"scene": FLYING},
        ),
        k.Experiment(
            "A real photo",
            "DETR finds the slices, and calls them all oranges: it was never taught limes. Move "
            "the score threshold, and see what else it suspects.",
            {"scene": k.with_detr(k.library.CITRUS)},
        ),
    ],
    script=as_python,
    boxes=boxes,
    predictions="Kept boxes",
    downloads=downloads,
    detects=True,
    code=code,
    why="""
A detector is a network and a little arithmetic. On the drawn streets it is our own small one, which
answers once for each cell of a grid and leaves its copies to NMS. It knows only these drawings.

On a photo it is **DETR**, trained on COCO's 80 everyday classes. It has no grid of answers: 100
queries each give one box, and are trained to agree on one for each object, so it needs no NMS.
To try a photo of your own, see Files.

The lessons take them in the order of the course:

1. **Box and label**: how an object is written as eight numbers.
2. **Loss**: how wrong a guess at those numbers is.
3. **Sliding window**: the older way to search a picture.
4. **Grid**: one label for each cell, all in one pass.
5. **Train a detector**: where the predicted boxes come from.
6. **IoU**: how much two boxes agree.
7. **Non-max suppression**: one box for each object.
8. **Evaluate**: one score for the whole detector.
9. **Practice**: predict first, then check.

Under **Beyond the course** are anchors, detectors that need no NMS, and teaching one of your own.

Solid boxes are truth, dashed ones predictions, dotted ones anchors. A scene that you edit or bring
follows you from lesson to lesson, and stays under Scene until you delete it.
""",
)

"""Non-max suppression."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from detection_core import Detections, nms, soft_nms
from detection_core.files import Dataset
from detection_core.files.writing import table_to_csv
from detection_core.suppression_record import Rule
from stage import kit as k

from . import scenes
from .outcome import truth_of
from .reasons import Reasons
from .state import State, run, suppress
from .view import view

MAX_CHARTED = 2_000  # passing boxes: the chart runs NMS 21 times
MAX_LISTED = 500
MAX_NAMED = 20  # boxes that lowered one box's score; any more become one factor


def trace(state: State, most: int | None = None) -> dict[str, list[Any]]:
    """Every box with its fate, best score first."""
    result, candidates = run(state), state.scene.candidates()
    found, numbers = candidates.found, candidates.numbers
    rows = np.argsort(-found.score, kind="stable")[:most]
    reasons = Reasons(result, numbers, state.scene.names)
    winners = result.suppressed_by[rows].tolist()
    return {
        "box": numbers[rows].tolist(),
        "class": [state.scene.names[class_id] for class_id in found.class_id[rows]],
        "score": found.score[rows].tolist(),
        "reason": [reasons.reason(row, MAX_NAMED) for row in rows],
        "step": result.settled_at[rows].tolist(),
        "suppressed_by": [None if winner < 0 else int(numbers[winner]) for winner in winners],
        "iou": result.suppressor_iou[rows].tolist(),
        "final_score": result.score[rows].tolist(),
        **dict(zip(("xmin", "ymin", "xmax", "ymax"), found.xyxy[rows].T.tolist(), strict=True)),
    }


def trace_csv(state: State) -> bytes:
    columns = trace(state)
    return table_to_csv(list(columns), zip(*columns.values(), strict=True))


@lru_cache(maxsize=32)
def _kept_along(
    found: Detections, setting: str, values: tuple[float, ...], **rule: Any
) -> list[int]:
    return [len(suppress(found, **rule, **{setting: value}).picks) for value in values]


def _kept_chart(state: State) -> k.Exhibit:
    setting, title = (
        ("sigma", "sigma") if state.method == "gaussian" else ("iou_threshold", "IoU threshold")
    )
    result, heading = run(state), f"Boxes kept against the {title}"
    if result.passed.sum() > MAX_CHARTED:
        return k.Exhibit(
            heading,
            f"Raise the score threshold until at most {MAX_CHARTED:,} boxes pass, to see this "
            "chart.",
        )
    values = tuple(n / 20 for n in range(setting == "sigma", 21))
    rule = state.keywords
    now = rule.pop(setting)
    series = [
        k.Series("kept", values, _kept_along(result.detections, setting, values, **rule), k.ACCENT),
        k.Series("now", [now], [len(result.picks)], k.GREY, dots=True),
    ]
    if true_count := sum(not (box.crowd or box.difficult) for box in truth_of(state.scene) or ()):
        series.append(k.Series("true objects", [0, 1], [true_count] * 2, k.GOOD, dashed=True))
    return k.Exhibit(heading, k.Chart(series, title, "boxes"))


def exhibits(state: State) -> list[k.Exhibit]:
    columns = trace(state, MAX_LISTED)
    listed = {name: columns[name] for name in ("box", "class", "score", "reason")}
    cut = len(run(state).detections) > MAX_LISTED
    return [
        _kept_chart(state),
        k.Exhibit(f"Reasons for the best {MAX_LISTED}" if cut else "Every box's reason", listed),
    ]


def as_python(state: State) -> str:
    if not len(state.scene.candidates().found):
        return ""
    keywords = "".join(f"    {name}={value!r},\n" for name, value in state.keywords.items())
    call = f"result = {'nms' if state.method == 'hard' else 'soft_nms'}(\n    found,\n{keywords})"
    return k.script(k.READ_CANDIDATES + call + k.PRINT_COUNTS)


def code(state: State) -> k.Functions:
    if state.method == "hard":
        return [nms, Rule.classes, Rule.too_close]
    threshold = [Rule.too_close] if state.method == "linear" else []
    return [soft_nms, Rule.classes, Rule.decay, *threshold]


def downloads(state: State) -> k.Downloads:
    if not len(state.scene.candidates().found):
        return {}
    return {
        "steps.gif": lambda: k.to_gif(
            lambda step: view(state.but(step=step)), view(state).last_step
        ),
        "trace.csv": partial(trace_csv, state),
        "candidates.csv": partial(k.candidates_csv, state.scene),
    }


def boxes(state: State) -> Dataset:
    return k.scene_boxes(state.scene, run(state).kept, truth_of(state.scene))


LESSON = k.Lesson(
    slug="nms",
    title="Non-max suppression",
    lede=(
        "A detector puts many boxes on each object. Press Play to keep only the best, or move a "
        "threshold."
    ),
    state=State,
    view=view,
    scenes=scenes.SCENES,
    experiments=[
        k.Experiment(
            "Lose the rider",
            "With all classes together, the motorcycle suppresses its own rider. Turn “Per "
            "class” back on.",
            {"scene": scenes.RIDER_SCENE, "per_class": False},
        ),
        k.Experiment(
            "No right threshold",
            "Move the IoU threshold: any that spares the second person doubles the third. Then "
            "choose a Soft method.",
            {"scene": scenes.CROWD},
        ),
        k.Experiment(
            "A chain",
            "#1 overlaps #2 enough to drop it, but #0 drops #1 first. Drag #0 into the sky, and "
            "watch #2.",
            {"scene": scenes.CHAIN},
        ),
        k.Experiment(
            "A real photo",
            "Without DETR's self-attention, 51 boxes pass, in piles on the slices. Press Play, "
            "then choose its real answer, under the picture.",
            {"scene": scenes.CITRUS, "step": 0},
        ),
    ],
    exhibits=exhibits,
    script=as_python,
    downloads=downloads,
    detects=True,
    boxes=boxes,
    predictions="Kept boxes",
    code=code,
    why="""
In a grid detector each cell answers on its own, so the cells round an object's centre all report
it. NMS assumes that two boxes of one class which overlap a lot are the same object, and trusts the
one with the higher score.

It runs **once for each class**, and every class gets the same treatment as the first. That is why
a rider and a motorcycle can both stay.

The assumption fails in a crowd, where two real objects do overlap, and for a small box inside a
large one, whose IoU is low. **Soft-NMS** lowers a rival's score in place of dropping it, and
drops it only below a **score floor**. A sure box can then survive an overlap that an unsure one
does not. The price is that some near-copies survive too, with low scores. A floor as high as the
score threshold rescues almost nothing.

Not every detector needs NMS. DETR and YOLOv10 are trained to give one box for each object. DETR's
100 queries settle which of them takes an object by **self-attention**, over six layers. On a photo
you can read it out after the first layer, or skip that attention: the copies come back, and NMS has
work again. Neither is how DETR is really used.

Other libraries differ from the course in three ways:

| Library | Drops at | A score passes at | Classes |
| --- | --- | --- | --- |
| The course | IoU ≥ threshold | ≥ threshold | Each alone |
| torchvision | IoU > threshold | Any score | `nms` together, `batched_nms` each alone |
| ONNX Runtime | IoU > threshold | > threshold | Each alone |
| OpenCV | IoU > threshold | > threshold | `NMSBoxes` together, `NMSBoxesBatched` each alone |
""",
)

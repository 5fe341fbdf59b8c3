"""What the user leaves with: the boxes, and a script that scores them."""

from functools import partial

import numpy as np

from detection_core.files import Dataset
from detection_core.files.writing import table_to_csv
from stage import kit as k

from .scoring import NO_NMS
from .state import State

COLUMNS = "filename", "class", "xmin", "ymin", "xmax", "ymax"


def boxes(state: State) -> Dataset:
    """After NMS. The score threshold cuts none, so that other tools get the same mAP."""
    return state.scoring().after_nms()


def _truth_csv(state: State) -> bytes:
    data, rows = boxes(state), []
    for image, truth in zip(data.images, data.truths, strict=True):
        flags = np.column_stack([truth.crowd, truth.difficult]).astype(int).tolist()
        each = zip(truth.class_id, truth.xyxy.tolist(), flags, strict=True)
        rows += [[image, data.names[c], *xyxy, *flag] for c, xyxy, flag in each] or [[image]]
    return table_to_csv([*COLUMNS, "crowd", "difficult"], rows)


def _detections_csv(state: State) -> bytes:
    data, rows = boxes(state), []
    for image, found in zip(data.images, data.detections, strict=True):
        each = zip(found.class_id, found.xyxy.tolist(), found.score.tolist(), strict=True)
        rows += [[image, data.names[c], *xyxy, score] for c, xyxy, score in each]
    return table_to_csv([*COLUMNS, "score"], rows)


def downloads(state: State) -> k.Downloads:
    return {
        "truth.csv": partial(_truth_csv, state),
        "detections.csv": partial(_detections_csv, state),
    }


def as_python(state: State) -> str:
    template = """
        # Download truth.csv and detections.csv (after NMS), under Files, into this folder.
        from pathlib import Path
        from detection_core import at_score, evaluate, evaluate_coco
        from detection_core.files import as_dataset, read_boxes

        names = ["truth.csv", "detections.csv"]
        data = as_dataset(read_boxes({{n: Path(n).read_bytes() for n in names}}))
        result = evaluate(
            data.truths,
            data.detections,
            iou_threshold={state.iou_threshold},
            method={state.method!r},
            plus_one={state.plus_one},
        )
        print("map", f"{{result.mean_ap:.4f}}")
        print("coco", f"{{evaluate_coco(data.truths, data.detections).mean():.4f}}")

        # The two thresholds to give your detector, and what they achieve.
        score_threshold = {state.score_threshold}
        counts = at_score(result, score_threshold)
        print("score_threshold", score_threshold)
        print("nms_threshold", {nms!r})  # already applied to detections.csv
        print("precision", f"{{counts.precision:.3f}}")
        print("recall", f"{{counts.recall:.3f}}")
        print("f1", f"{{counts.f1:.3f}}")
    """
    nms = "off" if state.nms_threshold == NO_NMS else state.nms_threshold
    return k.script(template, state=state, nms=nms)

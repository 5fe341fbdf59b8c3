"""Seeded evaluation data, and pycocotools' answer on it: for tests and benchmarks only."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detection_core import Detections, Objects, xywh_to_xyxy, xyxy_to_xywh
from detection_core.boxes import Floats


def made_up(
    seed: int, images: int, classes: int, each: int = 20
) -> tuple[list[Objects], list[Detections]]:
    """With crowds, duplicates, wrong classes, tied scores and empty images."""
    random = np.random.default_rng(seed)
    truths, detections = [], []
    for _ in range(images):
        true = np.hstack([random.integers(0, 200, (12, 2)), random.integers(20, 120, (12, 2))])
        class_id, count = random.integers(classes, size=12), random.integers(12)
        truths.append(
            Objects(xywh_to_xyxy(true[:count]), class_id[:count], random.random(count) < 0.1)
        )
        source = random.integers(12, size=random.integers(2 * each))
        found = true[source] + random.integers(-9, 10, (len(source), 4))
        guess = np.where(random.random(len(source)) < 0.9, class_id[source], 0)
        detections.append(
            Detections(xywh_to_xyxy(found), random.random(len(source)).round(2), guess)
        )
    return truths, detections


def oracle(truths: list[Objects], detections: list[Detections]) -> Callable[[], Floats]:
    """Load the data now. The function gives mAP at the ten thresholds, for all areas only."""
    annotations: list[dict[str, Any]] = []
    results = []
    for image, (truth, found) in enumerate(zip(truths, detections, strict=True)):
        for box, class_id, crowd in zip(
            xyxy_to_xywh(truth.xyxy).tolist(),
            truth.class_id.tolist(),
            truth.crowd.tolist(),
            strict=True,
        ):
            entry = {"image_id": image, "category_id": class_id, "bbox": box, "iscrowd": int(crowd)}
            annotations.append(entry | {"id": len(annotations) + 1, "area": box[2] * box[3]})
        for box, class_id, score in zip(
            xyxy_to_xywh(found.xyxy).tolist(),
            found.class_id.tolist(),
            found.score.tolist(),
            strict=True,
        ):
            results.append(
                {"image_id": image, "category_id": class_id, "bbox": box, "score": score}
            )
    with redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {
            "images": [{"id": image} for image in range(len(truths))],
            "categories": [{"id": c} for c in sorted({a["category_id"] for a in annotations})],
            "annotations": annotations,
        }
        coco.createIndex()
        loaded = coco.loadRes(results)

    def mean_aps() -> Floats:
        with redirect_stdout(io.StringIO()):
            run = COCOeval(coco, loaded, "bbox")
            run.params.areaRng, run.params.areaRngLbl, run.params.maxDets = (
                [[0, 1e10]],
                ["all"],
                [100],
            )
            run.evaluate()
            run.accumulate()
        return np.array([level[level > -1].mean() for level in run.eval["precision"]])

    return mean_aps

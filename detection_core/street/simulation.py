"""Made-up detector output, for a scene larger than the trained network gives."""

import numpy as np

from ..boxes import Detections, Objects, cxcywh_to_xyxy, xyxy_to_cxcywh
from .drawings import HEIGHT, WIDTH

ANCHORS = np.array([(30, 60), (70, 160), (90, 60), (160, 100), (250, 110)])


def simulate_grid(objects: Objects, seed: int, size: int = 19) -> Detections:
    """One box for each cell and anchor. Those near an object's centre copy it, with noise."""
    random = np.random.default_rng(seed)
    row, column, anchor = np.indices((size, size, len(ANCHORS))).reshape(3, -1)
    cell = np.array([WIDTH, HEIGHT]) / size
    box = np.hstack([(np.column_stack([column, row]) + 0.5) * cell, ANCHORS[anchor]])
    score = random.beta(1, 14, len(box))
    class_id = random.integers(3, size=len(box))
    if len(objects):
        true = xyxy_to_cxcywh(objects.xyxy)
        distance = np.linalg.norm((box[:, None, :2] - true[:, :2]) / cell, axis=2)
        nearest, closeness = distance.argmin(axis=1), np.exp(-(distance.min(axis=1) ** 2) / 6)
        sees = closeness > 0.25
        box[sees], class_id[sees] = true[nearest[sees]], objects.class_id[nearest[sees]]
        score[sees] = (closeness * random.uniform(0.7, 1, len(box)))[sees]
    box[:, :2] += random.normal(0, 0.035, (len(box), 2)) * box[:, 2:]
    box[:, 2:] *= random.lognormal(0, 0.06, (len(box), 2))
    return Detections(cxcywh_to_xyxy(box).round(1), score.round(3), class_id)

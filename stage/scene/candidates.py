"""A scene's candidate boxes: from the shipped detector, a file or a simulation, plus edits."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from detection_core import Detections, street
from detection_core.boxes import Ints
from detection_core.learning.detector import Detector, Prediction
from detection_core.learning.network import as_input
from detection_core.street.simulation import simulate_grid

from . import store
from .model import ASSETS, Box, Scene, as_detections, as_objects
from .pictures import pixels, street_pixels

ORIGINS = {
    "network": "the trained network's real output",
    "file": "your file",
    "19x19x5": "simulated",
    "simulated": "simulated",
    "windows": "the sliding-window classifier's real output",
    "none": "drawn by you",
}


@cache
def shipped_detector() -> Detector:
    return Detector.load(19, ASSETS / "detector.npz")


def predict(detector: Detector, scene: Scene) -> Prediction:
    return detector.predict(as_input([pixels(scene, detector.input_size)]), scene.size)[0]


class Candidates(NamedTuple):
    found: Detections
    numbers: Ints  # what each is called: deleting a box does not renumber its source's others
    first_drawn: int

    def row_of(self, number: int) -> int | None:
        row = int(np.searchsorted(self.numbers, number))
        return row if row < len(self.numbers) and self.numbers[row] == number else None

    def box(self, row: int) -> Box:
        class_id, score = int(self.found.class_id[row]), float(self.found.score[row])
        return Box.spanning(self.found.xyxy[row].tolist(), class_id=class_id, score=score)


@lru_cache(maxsize=128)
def _of_street(source: str, backdrop: int, figures: tuple[Box, ...]) -> Detections:
    if source == "19x19x5":
        return simulate_grid(as_objects(figures), seed=backdrop)
    detector = shipped_detector()
    x = as_input([street_pixels(backdrop, figures, detector.input_size)])
    return detector.predict(x, street.SIZE)[0].detections


def _unedited(scene: Scene) -> Detections:
    if scene.source in ("network", "19x19x5"):
        return _of_street(scene.source, scene.backdrop, scene.figures)
    upload = store.get(scene.upload) if scene.source == "file" else None
    if upload and len(upload.boxes.names) <= len(scene.names):
        return upload.boxes.detections[upload.pictured]
    return _NOTHING


_NOTHING = Detections([], [], [])


def candidates_of(scene: Scene) -> Candidates:
    return _edited(_unedited(scene), scene.changed, scene.drawn)


@lru_cache(maxsize=32)
def _edited(
    base: Detections, changed: tuple[tuple[int, Box | None], ...], drawn: tuple[Box, ...]
) -> Candidates:
    if not changed and not drawn:
        return Candidates(base, np.arange(len(base)), len(base))
    extra = as_detections(drawn)
    xyxy, score = np.vstack([base.xyxy, extra.xyxy]), np.r_[base.score, extra.score]
    class_id, present = np.r_[base.class_id, extra.class_id], np.ones(len(xyxy), bool)
    for number, box in changed:
        if number < len(base):
            present[number] = box is not None
            if box:
                xyxy[number], score[number], class_id[number] = box.xyxy, box.score, box.class_id
    found = Detections(xyxy[present], score[present], class_id[present])
    return Candidates(found, np.flatnonzero(present), len(base))


def with_candidate(scene: Scene, number: int, box: Box | None) -> Scene:
    """Change, add (with the next number) or delete (with None) one candidate."""
    place = number - candidates_of(scene).first_drawn
    if place < 0:
        return scene.but(changed=tuple((dict(scene.changed) | {number: box}).items()), own=True)
    drawn = (*scene.drawn[:place], *([box] if box else []), *scene.drawn[place + 1 :])
    return scene.but(drawn=drawn, own=True)

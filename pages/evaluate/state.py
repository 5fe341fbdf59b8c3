"""The lesson's settings, the data they name, and its score."""

from functools import cache, cached_property, lru_cache
from typing import Literal, Self

import numpy as np

from detection_core import Detections, nms
from detection_core.boxes import Floats
from detection_core.evaluation import coco_sweep, evaluate_pool
from detection_core.files import Dataset
from detection_core.matching import Pool, pool
from stage.lesson import LessonState
from stage.scene import store
from stage.scene.candidates import candidates_of
from stage.scene.library import seeded
from stage.scene.model import Fraction, Index, Key, Scene, as_objects
from stage.scene.pictures import Picture, picture_of, uploaded_picture

HELD_OUT = [seeded("Held-out scenes", seed, 7) for seed in range(665, 670)]
LOWEST_SCORE = 0.2  # of the network's boxes; those below it are not worth ranking


class State(LessonState):
    data: Literal["held-out", "scene", "files"] = "held-out"
    files: Key = ""
    nms_threshold: Fraction = 0.5  # 1 is no NMS
    iou_threshold: Fraction = 0.5
    method: Literal["all-points", "11-point", "101-point"] = "all-points"
    image: Index | None = None  # None follows the current detection

    def adopt(self, scene: Scene) -> Self:
        return super().adopt(scene).but(data="scene", files="", image=None)

    def at_step(self, step: int | None) -> Self:
        return super().at_step(step).but(image=None)

    def uploads(self) -> dict[str, str]:
        return super().uploads() | ({"files": self.files} if self.data == "files" else {})

    def public(self, fallback: Scene) -> Self:
        return super().public(fallback).but(data="held-out") if self.uploads() else self


def _worth_ranking(scene: Scene) -> Detections:
    found = candidates_of(scene).found
    return found.take(found.score >= LOWEST_SCORE) if scene.source == "network" else found


@lru_cache(maxsize=16)
def _of_scenes(scenes: tuple[Scene, ...], present: bool) -> Dataset:
    """`present` only keys the cache: an upload can vanish while its scene stays the same."""
    return Dataset(
        list(scenes[0].names),
        [f"scene {index + 1}" for index in range(len(scenes))],
        [scene.size for scene in scenes],
        [as_objects(scene.objects) for scene in scenes],
        [_worth_ranking(scene) for scene in scenes],
    )


@cache
def _held_out() -> Dataset:
    return _of_scenes(tuple(HELD_OUT), True)


def dataset(state: State) -> Dataset:
    if state.data == "held-out":
        return _held_out()
    if state.data == "files":
        upload = store.get(state.files)
        return upload.boxes if upload else _of_scenes((Scene(title="gone", source="none"),), False)
    return _of_scenes((state.scene,), store.get(state.scene.upload) is not None)


def picture(state: State, image: int) -> Picture:
    if state.data != "files":
        return picture_of(HELD_OUT[image] if state.data == "held-out" else state.scene)
    upload, size = store.get(state.files), dataset(state).sizes[image]
    return (
        uploaded_picture(state.files, size)
        if upload and upload.pictured == image
        else Picture(size)
    )


@lru_cache(maxsize=8)  # dragging a true box leaves the detections as they were
def thinned(found: Detections, threshold: float) -> Detections:
    """After NMS, in the file's own order, which settles ties in score."""
    if threshold == 1 or len(found) < 2:
        return found
    return found.take(np.sort(nms(found, score_threshold=0, iou_threshold=threshold).keep))


class Ranking:
    def __init__(self, data: Dataset, nms_threshold: float) -> None:
        self.detections = [thinned(found, nms_threshold) for found in data.detections]
        self.boxes: Pool = pool(data.truths, self.detections)

    @cached_property
    def sweep(self) -> Floats:
        return coco_sweep(self.boxes)


ranking = lru_cache(maxsize=4)(Ranking)
scored = lru_cache(maxsize=4)(evaluate_pool)

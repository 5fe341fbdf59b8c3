"""The boxes that the lesson works on: one picture's, and those of a whole set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from detection_core import Objects
from detection_core.anchors import KMeans, TrueBoxes, gather, k_means
from detection_core.files import Dataset
from detection_core.street import SIZE, street
from stage import kit as k

STREETS = 100
Shapes = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Shown:
    picture: k.Picture
    objects: Objects  # cut to the picture
    classes: Sequence[str]
    editable: bool

    def name(self, index: int) -> str:
        return k.shortened(self.classes[self.objects.class_id[index]], 20)

    def colour(self, index: int) -> str:
        return k.class_colour(self.objects.class_id[index])


def dataset_of(scene: k.Scene) -> Dataset:
    return scene.source.dataset if isinstance(scene.source, k.ManyImages) else k.scene_boxes(scene)


@lru_cache(maxsize=16)
def shown(scene: k.Scene, image: int) -> Shown:
    data, picture = dataset_of(scene), scene.shown_image(image)
    truth = data.truths[image]
    objects = Objects(truth.xyxy.clip(0, (*picture.size, *picture.size)), truth.class_id)
    return Shown(picture, objects, data.names, not isinstance(scene.source, k.ManyImages))


@cache
def of_streets() -> TrueBoxes:
    return gather([street(seed).objects for seed in range(STREETS)], [SIZE] * STREETS)


@lru_cache(maxsize=8)
def of_scene(scene: k.Scene) -> TrueBoxes:
    data = dataset_of(scene)
    return gather(data.truths, data.sizes)


@lru_cache(maxsize=16)
def clustered(boxes: TrueBoxes, start: Shapes) -> KMeans:
    return k_means(boxes.shape, start)

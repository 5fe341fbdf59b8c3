"""DETR's output as part of a scene."""

from collections.abc import Sequence

import numpy as np

from detection_core import Detections, Objects
from detection_core.boxes import Size
from detection_core.files import Dataset
from detection_core.files.rows import MAX_CLASSES
from detection_core.street import CLASS_NAMES

from .. import equipment, items
from ..refusal import Refused
from . import datasets
from .pictures import Photo, sprite_bytes
from .scene import Scene
from .sources import Detr, ManyImages, Reading

# What Pascal VOC and this course call some of COCO's classes.
_ALSO_CALLED = {
    "person": "pedestrian",
    "motorcycle": "motorbike",
    "airplane": "aeroplane",
    "couch": "sofa",
    "tv": "tvmonitor",
}


def has_photos(scene: Scene) -> bool:
    """Whether there is anything for DETR to look at."""
    many = isinstance(scene.source, ManyImages)
    return not scene.is_street and bool(scene.photos if many else scene.shown().sprites)


def can_detect(scene: Scene) -> bool:
    """Whether there is a Detect to press."""
    return has_photos(scene) and (equipment.current.is_the_app or isinstance(scene.picture, Photo))


def photo_jpeg(scene: Scene) -> bytes:
    """What DETR is given of a scene with one photo."""
    return sprite_bytes(scene.shown().sprites[0].source)


def as_item(names: Sequence[str], readings: Sequence[Detections], size: Size) -> bytes:
    """Each reading is an image of a data set. Its classes are those in use, surest first."""
    ids, scores = (np.concatenate([getattr(r, c) for r in readings]) for c in ("class_id", "score"))
    used = list(dict.fromkeys(ids[np.argsort(-scores, kind="stable")].tolist()))
    found = [
        Detections(each.xyxy.round(2), each.score.round(4), [used.index(c) for c in each.class_id])
        for each in readings
    ]
    titles, count = [f"reading {n + 1}" for n in range(len(found))], len(found)
    data = Dataset(
        [names[c] for c in used], titles, [size] * count, [Objects([], [])] * count, found
    )
    return datasets.as_item(data)


def called(name: str, own: Sequence[str]) -> str:
    """One of DETR's classes, under the user's name for it if they have one."""
    spelt = {each.casefold().replace(" ", "").replace("_", ""): each for each in reversed(own)}
    return spelt.get(name.casefold().replace(" ", "")) or spelt.get(
        _ALSO_CALLED.get(name, ""), name
    )


def with_detr(scene: Scene, item: bytes = b"", reading: Reading = "last") -> Scene:
    """A bundled photo needs no `item`."""
    source = Detr(item=items.put(item) if item else "", classes=(), reading=reading)
    theirs = source.readings(scene.picture).names
    in_use = max((box.class_id for box in (*scene.objects, *scene.drawn)), default=-1)
    # A photo that came with no classes has the street's, which mean nothing until they are used.
    own = scene.names[: in_use + 1] if scene.names == CLASS_NAMES else scene.names
    names = list(dict.fromkeys([*own, *(called(name, own) for name in theirs)]))
    if len(names) > MAX_CLASSES:
        raise Refused(f"With DETR's classes, this scene would have over {MAX_CLASSES:,}.")
    classes = tuple(names.index(called(name, own)) for name in theirs)
    return scene.but(
        names=tuple(names),
        source=source.but(classes=classes),
        changed=(),
        category_ids=scene.category_ids[: len(own)],
    )

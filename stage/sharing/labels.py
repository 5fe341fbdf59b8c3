"""The boxes that the user is looking at, as label files."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from detection_core import Detections
from detection_core.files import Dataset
from detection_core.files.writers.labels import Labels, names_file
from detection_core.files.writers.losses import losses, obstacle, of_zip
from detection_core.files.writers.paths import safe_stem
from detection_core.files.writing import SUFFIXES, one_file, zipped

from .. import workers
from ..scene.boxes import Box, as_objects
from ..scene.scene import Scene
from ..scene.sources import NOTHING, Listed, ManyImages

MAX_WRITTEN_HERE = 3_000  # boxes and images: more would hold up other users


class Offer(NamedTuple):
    name: str
    make: Callable[[], bytes]


class Side(NamedTuple):
    """The true boxes or the predictions."""

    labels: Labels
    offers: dict[str, Offer]  # by the format's title
    withheld: dict[str, str]  # by the same: why


def scene_boxes(
    scene: Scene,
    found: Detections = NOTHING,
    truth: Sequence[Box] | None = None,
    classes: Sequence[str] = (),
) -> Dataset:
    """For `Lesson.boxes`. `truth` takes the place of the scene's objects.

    `classes` names those of `found`, if it comes from a network that has its own.
    """
    names = [*scene.names, *(name for name in classes if name not in scene.names)]
    if classes:
        class_ids = np.array([names.index(name) for name in classes])
        found = Detections(found.xyxy, found.score, class_ids[found.class_id])
    return Dataset(
        names=names,
        images=[scene.picture.name],
        sizes=[scene.size],
        truths=[as_objects(scene.objects if truth is None else truth)],
        detections=[found],
        image_ids=[scene.image_id],
        category_ids=list(scene.category_ids),
        only_pixels=[0] * (scene.only == "pixels"),
        only_fractions=[0] * (scene.only == "fractions"),
    )


def own_boxes(scene: Scene) -> Dataset:
    """For a lesson that predicts nothing: the scene's truth, and candidates from a user's file."""
    if isinstance(scene.source, ManyImages):
        return scene.source.dataset
    from_file = isinstance(scene.source, Listed)
    return scene_boxes(scene, scene.candidates().found if from_file else NOTHING)


def _written(write: Callable[[str, Labels], bytes], form: str, labels: Labels) -> bytes:
    if len(labels) + len(labels.about.images) <= MAX_WRITTEN_HERE:
        return write(form, labels)
    return workers.exports.run(write, form, labels)


def side(data: Dataset, scored: bool) -> Side:
    """With no boxes it offers nothing."""
    found = Side(labels := Labels.of(data, scored), {}, {})
    if not len(labels):
        return found
    many = len(data.images) > 1
    if many:
        stem = "predictions" if scored else "truth"
    else:
        stem = safe_stem(data.images[0]) + "-predictions" * scored
    for form, suffix in SUFFIXES.items():
        title = form.upper()
        if why := obstacle(form, labels):
            found.withheld[title] = why
        elif many and form in ("yolo", "voc"):
            found.offers[title] = Offer(
                f"{stem}-{form}.zip", partial(_written, zipped, form, labels)
            )
        else:
            found.offers[title] = Offer(stem + suffix, partial(_written, one_file, form, labels))
    if "YOLO" in found.offers and not many:
        found.offers["YOLO names"] = Offer("classes.txt", partial(names_file, labels))
    return found


def remarks(sides: Collection[Side]) -> list[str]:
    """Why formats are withheld, then what those on offer lose."""
    withheld, lost = defaultdict[str, dict[str, None]](dict), []
    for labels, offers, obstacles in sides:
        for title, why in obstacles.items():
            withheld[why][title] = None
        lost += [
            text for form in SUFFIXES if form.upper() in offers for text in losses(form, labels)
        ]
    zips = (each for each in sides for offer in each.offers.values() if offer.name.endswith(".zip"))
    if first := next(zips, None):
        lost += of_zip(first.labels.about)
    refusals = (f"Not offered: {', '.join(titles)}. {why}" for why, titles in withheld.items())
    return [*refusals, *dict.fromkeys(lost)]

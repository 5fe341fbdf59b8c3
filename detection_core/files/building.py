"""From paired files to a `Dataset`, in pixels."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..boxes import Detections, Ints, Objects, Size
from .classes import classes_of
from .dataset import Dataset, Id
from .finding import place_of
from .pairing import Pairing, Subject
from .paths import base, fold
from .questions import Choice, Question
from .rows import MAX_CANDIDATES, MAX_CLASSES, MAX_NAME_LENGTH, MAX_OBJECTS, BoxFile

UNKNOWN_SIZE = (1000, 1000)  # for an image all in fractions: IoU does not depend on it

Columns = list[NDArray[Any]]


def build(found: Pairing, chosen: Sequence[int]) -> Dataset:
    """The data set of some of the subjects."""
    subjects = [found.subjects[at] for at in chosen]
    place = np.full(len(found.subjects) + 1, -1)
    place[list(chosen)] = np.arange(len(chosen))
    images = {key: place[found.boxes_of(key)] for key in found.files}
    names, class_ids = _classes(list(found.files.values()))
    sizes, only_pixels, only_fractions = _sizes(found, subjects, images)
    scales = np.tile(np.reshape(sizes, (-1, 2)), 2)

    def by_image(scored: bool, kind: str, limit: int) -> list[Columns]:
        parts = [_columns(found.files[k], images[k], scales, class_ids) for k in found.keys(scored)]
        nothing = [np.zeros(0, int), np.zeros((0, 4)), *[np.zeros(0)] * (2 if scored else 3)]
        image, *columns = (np.concatenate(each) for each in zip(nothing, *parts, strict=True))
        counts, order = np.bincount(image, minlength=len(chosen)), np.argsort(image, kind="stable")
        if counts.max(initial=0) > limit:
            raise ValueError(f"{counts.max():,} {kind} for one picture: the limit is {limit:,}")
        columns = [column[order] for column in columns]
        return [[c[a:b] for c in columns] for a, b in pairwise([0, *counts.cumsum().tolist()])]

    def if_any(values: list[Any]) -> list[Any]:
        return values if any(value not in (None, "") for value in values) else []

    has_truth = bool(found.keys(scored=False))
    return Dataset(
        names,
        unique_names(subjects),
        sizes,
        [Objects(*columns) for columns in by_image(False, "true boxes", MAX_OBJECTS)],
        [Detections(*columns) for columns in by_image(True, "candidates", MAX_CANDIDATES)],
        pictures=if_any([subject.picture for subject in subjects]),
        splits=if_any([subject.split for subject in subjects]),
        image_ids=if_any([subject.image.id for subject in subjects]),
        category_ids=if_any(_category_ids(found, names)),
        unlabelled=[at for at, each in enumerate(subjects) if has_truth and not each.labelled],
        only_pixels=only_pixels,
        only_fractions=only_fractions,
    )


def _columns(file: BoxFile, image: Ints, scales: NDArray[Any], ids: dict[str, int]) -> Columns:
    rows = np.flatnonzero(image >= 0)
    xyxy = file.xyxy[rows] * (scales[image[rows]] if file.in_fractions else 1)
    xyxy = xyxy.round(9)  # undo the float noise of x + w, so that exact ties stay exact
    class_id = np.array([ids[label] for label in file.labels], int)[file.label[rows]]
    if file.score is None:
        return [image[rows], xyxy, class_id, file.crowd[rows], file.difficult[rows]]
    return [image[rows], xyxy, file.score[rows], class_id]


def _classes(files: list[BoxFile]) -> tuple[list[str], dict[str, int]]:
    """Declared classes first, then by order or best score. "Car" and "car" are one class."""
    labels: dict[str, None] = {}
    for file in sorted(files, key=lambda file: file.scored):
        best = np.zeros(len(file.labels))
        if file.score is not None:
            np.maximum.at(best, file.label, file.score)
        ranked = [file.labels[at] for at in np.argsort(-best, kind="stable")]
        labels |= dict.fromkeys(classes_of(file, ranked))
    spelling: dict[str, str] = {}
    for label in labels:
        if len(label) > MAX_NAME_LENGTH:
            raise ValueError(f"the class {label[:30]!r}… is over {MAX_NAME_LENGTH} characters")
        spelling.setdefault(fold(label), label)
    if len(spelling) > MAX_CLASSES:
        raise ValueError(f"{len(spelling):,} classes are over the limit of {MAX_CLASSES:,}")
    ids = {key: class_id for class_id, key in enumerate(spelling)}
    names = [" ".join(_printable(name).split()) or "?" for name in spelling.values()]
    return names, {label: ids[fold(label)] for label in labels}


def _printable(name: str) -> str:
    return "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in name)


def _category_ids(found: Pairing, names: list[str]) -> list[Id]:
    ids: dict[str, str] = {}
    for file in found.files.values():
        if file.format.startswith("COCO") and (file.declares or file.numbered):
            own = file.declares.by_id if file.declares else {label: label for label in file.labels}
            ids = {fold(name): each for each, name in own.items()} | ids
    known = [ids.get(fold(name), "")[:MAX_NAME_LENGTH] for name in names]
    return [int(each) if each.isdecimal() and len(each) < 19 else each or None for each in known]


def _sizes(
    found: Pairing, subjects: list[Subject], images: dict[str, Ints]
) -> tuple[list[Size], list[int], list[int]]:
    """Each image's size, then those whose size is a guess from boxes in pixels, or made up."""
    if all(subject.size for subject in subjects):
        return [subject.size for subject in subjects if subject.size], [], []
    reach, in_fractions = np.full((len(subjects) + 1, 2), -np.inf), set[int]()
    for key, file in found.files.items():
        if file.in_fractions:
            in_fractions |= set(np.unique(images[key]).tolist())
        else:
            np.maximum.at(reach, images[key], file.xyxy[:, 2:])
    sizes, only_pixels, only_fractions = [], list[int](), list[int]()
    for at, subject in enumerate(subjects):
        size, (right, bottom) = subject.size, reach[at].tolist()
        if not size and right > -np.inf and at in in_fractions:
            text = (
                f"{subject.name}: its boxes mix fractions and pixels, and no file gives its size. "
                "Bring the pictures too."
            )
            raise Question(Choice("sizes", text, {}))
        if not size and right > -np.inf:
            size = max(1, int(right * 1.05) + 1), max(1, int(bottom * 1.05) + 1)
            only_pixels.append(at)
        elif not size:
            all_fractions = all(file.in_fractions for file in found.files.values())
            (only_fractions if at in in_fractions or all_fractions else only_pixels).append(at)
        sizes.append(size or UNKNOWN_SIZE)
    return sizes, only_pixels, only_fractions


def unique_names(subjects: list[Subject]) -> list[str]:
    """A name that repeats gets its folder, and failing that a number."""
    counts, seen, names = Counter(each.name for each in subjects), Counter[str](), []
    for subject in subjects:
        name = subject.name
        if counts[name] > 1:
            in_folder = f"{place_of(subject.image) or subject.split}/{base(name)}".lstrip("/")
            name = subject.picture or in_folder
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names

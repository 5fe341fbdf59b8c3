"""From `BoxFile`s to `Objects` and `Detections`: for one picture, or for a whole data set."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ..boxes import Size
from . import paths
from .agreement import check_classes, check_images
from .brought import Files
from .building import build, unique_names
from .classes import name_classes
from .dataset import Dataset
from .finding import Finder
from .pairing import Pairing, pair
from .questions import WhichImageError
from .rows import BoxFile, Image

_MANY = 10  # images. Among fewer, it is no surprise if most have no prediction


class Gathered(NamedTuple):
    data: Dataset
    pairing: Pairing  # with each file as it was used


def on_picture(files: Mapping[str, BoxFile], image: str = "", size: Size | None = None) -> Dataset:
    """The boxes of one image. A file about a single image is taken whatever name it gives.

    Raises `WhichImageError` if `image` does not settle which one is meant.
    """
    return gather_one(Files.of(files), image, size).data


def as_dataset(files: Mapping[str, BoxFile]) -> Dataset:
    """Every image of the files, with its predictions paired to its true boxes.

    Raises `Question` where their images or classes mostly do not match.
    """
    return gather_all(Files.of(files)).data


def gather_one(files: Files, image: str = "", size: Size | None = None) -> Gathered:
    found = pair(files)
    lone = next(iter(files.pictures)) if len(files.pictures) == 1 else ""
    at = _chosen(found, image or lone)
    subject = found.subjects[at]
    if not any(each.picture for each in found.subjects):
        subject.picture = lone  # under whatever name the files know it
    subject.size = size or files.pictures.get(subject.picture) or subject.size
    name_classes(found)
    check_classes(found, ask=False)
    data = build(found, [at])
    return Gathered(replace(data, images=[image]) if image else data, found)


def _chosen(found: Pairing, image: str) -> int:
    """The subject that `image` names. Files about one image of an unknown name join it."""
    names = unique_names(found.subjects)
    fits = [
        at for at, each in enumerate(found.subjects) if image and image in (names[at], each.picture)
    ]
    fits = fits or found.finder().by_name(Image(image))
    if len(fits) > 1:
        raise WhichImageError([names[at] for at in fits])
    if not fits:  # the name may be in the aliases that a file's own name suggests
        sought = Finder([Image(image)])
        fits = [at for at, each in enumerate(found.subjects) if sought.by_name(each.image)][:1]

    # An image is known for itself if it has a picture, or is one of several in a file.
    several = [key for key, file in found.files.items() if len(file.images) > 1]
    known = {at for key in several for at in found.subject_of[key].tolist()}
    known |= {at for at, subject in enumerate(found.subjects) if subject.picture}
    if any(subject.labelled and subject.image.id is not None for subject in found.subjects):
        by_id = (key for key in found.keys(scored=True) if found.files[key].known_by == "id")
        known |= {at for key in by_id for at in found.subject_of[key].tolist()}
    if not fits and len(found.subjects) > 1 and known:
        raise WhichImageError(names)
    at = fits[0] if fits else 0 if found.subjects else found.add(Image(image), labelled=True)
    for scored in (False, True):
        strays = [key for key in found.keys(scored) if set(found.subject_of[key]) - known - {-1}]
        if strays and not (fits and at in found.covered(scored)):
            if len({int(found.subject_of[key][0]) for key in strays}) > 1:
                raise WhichImageError(names)
            for key in strays:
                found.move(key, at)
    return at


def gather_all(files: Files) -> Gathered:
    found = pair(files)
    _join_nameless(found)
    check_images(found)
    name_classes(found)
    check_classes(found, ask=True)
    described = found.described()
    chosen = [at for at, each in enumerate(found.subjects) if at in described or each.picture]
    return Gathered(build(found, _to_score(found, _in_split(found, chosen))), found)


def gather_labelled(files: Files) -> Gathered:
    """Every picture, with its truth. One that no file speaks of is `unlabelled`, never empty."""
    found = pair(files)
    _join_nameless(found)
    shown = {subject.picture for subject in found.subjects}
    for path in files.pictures:
        if path not in shown and not paths.is_run(path):
            found.add_picture(path, labelled=False)
    found.files = {key: file for key, file in found.files.items() if not file.scored}
    name_classes(found)
    chosen = [at for at, subject in enumerate(found.subjects) if subject.picture]
    described = found.covered(scored=False)
    unlabelled = [place for place, at in enumerate(chosen) if at not in described]
    return Gathered(replace(build(found, chosen), unlabelled=unlabelled), found)


def _join_nameless(found: Pairing) -> None:
    """A file that names no image is about the only picture, or the only image of the other side."""
    pictures = found.brought.pictures
    for key, file in found.files.items():
        if file.known_by != "guess" or len(file.images) != 1 or not len(file):
            continue
        own, others = found.subjects[found.subject_of[key][0]], found.covered(not file.scored)
        if found.subject_of[key][0] not in others:
            pictured = {at for at in others if found.subjects[at].picture and len(pictures) == 1}
            if len(fits := pictured or others) == 1 and not own.picture:
                found.move(key, min(fits))
    described = found.described()
    if len(described) == len(pictures) == 1 and not any(each.picture for each in found.subjects):
        subject = found.subjects[min(described)]
        [(subject.picture, subject.size)] = pictures.items()


def _in_split(found: Pairing, chosen: list[int]) -> list[int]:
    """A model is scored on the splits that it was run on."""
    labelled = [at for at in chosen if found.subjects[at].labelled]
    split = {at: found.subjects[at].split or "other" for at in labelled}
    sizes, predicted = Counter(split.values()), found.covered(scored=True)
    if len(sizes) < 2:
        return chosen
    run_on = Counter(split[at] for at in labelled if at in predicted) or sizes
    usual = "+".join(name for name in sizes if name in run_on)
    options = {each: each.replace("+", " and ") for each in (usual, *sizes, "+".join(sizes))}
    text = "Which images count?"
    if len(run_on) > 1 and any(2 * run_on[name] < sizes[name] for name in run_on):
        shares = (f"{count:,} of the {sizes[name]:,} {name}" for name, count in run_on.items())
        text, usual = f"There are predictions for {' and '.join(shares)} images. Which count?", ""
    answer = found.brought.decisions.decide("split", text, options, usual).split("+")
    return [at for at in chosen if at not in split or split[at] in answer]


def _to_score(found: Pairing, chosen: list[int]) -> list[int]:
    """An image with no prediction counts as one where nothing was found, unless most have none."""
    predicted, keys = found.covered(scored=True), found.keys(scored=True)
    covered = [at for at in chosen if at in predicted]
    if not any(found.subjects[at].labelled for at in covered) or len(covered) == len(chosen):
        return chosen
    doubted = len(chosen) >= _MANY and 2 * len(covered) < len(chosen)
    by_picture = all(found.files[key].known_by == "guess" for key in keys)
    pictured = {at for at in chosen if found.subjects[at].picture}
    usual = "covered" if by_picture or pictured == predicted else "" if doubted else "all"
    text = (
        f"There are predictions for {len(covered):,} of {len(chosen):,} images. Which are scored?"
    )
    options = {
        "all": "also the images with no predictions: nothing was found in them",
        "covered": "only the images with predictions: the model was not run on the others",
    }
    answer = found.brought.decisions.decide("coverage", text, options, usual)
    return chosen if answer == "all" else covered


def size_remarks(found: Pairing) -> dict[str, str]:
    """For each file in pixels that was made for a picture of another size."""
    remarks = {}
    for key, file in found.files.items():
        for image, at in zip(file.images, found.subject_of[key].tolist(), strict=True):
            if at < 0 or not image.size or file.in_fractions:
                continue
            subject = found.subjects[at]
            size = found.brought.pictures.get(subject.picture) or subject.size
            if tuple(size or ()) != image.size:
                width, height = image.size
                whose = f" for {paths.base(subject.name)}" * (len(file.images) > 1)
                remarks[key] = f"It was made for {width:g} × {height:g} px{whose}: check the boxes."
                break
    return remarks

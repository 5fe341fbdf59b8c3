"""From the files that a user drops to a scene, and an account of what was understood."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

from detection_core.boxes import Size
from detection_core.files import (
    BoxFile,
    Dataset,
    WhichImageError,
    as_dataset,
    on_picture,
    read_boxes,
    read_picture,
)
from detection_core.files.gathering import image_finder
from detection_core.files.pictures import PICTURE_SUFFIXES
from detection_core.files.reading import naming
from detection_core.files.rows import MAX_CLASSES, MAX_NAME_LENGTH
from detection_core.street import CLASS_NAMES

from ..drawing.readouts import counted
from ..scene.model import Scene, true_boxes
from ..scene.pictures import encoded
from ..scene.store import Upload


class Photo(NamedTuple):
    name: str
    jpeg: bytes
    size: Size


@dataclass(frozen=True)
class Tray:
    """The files brought so far for one picture. They may come together or one by one."""

    photo: Photo | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    score_column: str = "last"
    image: str = ""  # chosen from a file of many


@dataclass(frozen=True)
class Understood:
    tray: Tray
    upload: Upload | None = None  # None leaves the scene as it is
    error: str = ""
    account: tuple[str, ...] = ()
    images: tuple[str, ...] = ()  # to choose from
    has_yolo_scores: bool = False
    only_candidates: bool = False  # so the true boxes on the stage still stand


def understand(tray: Tray, new: Mapping[str, bytes], as_many: bool) -> Understood:
    """Add `new` files to the tray and read it. This runs in a worker process.

    `as_many` keeps every image of the files. A good picture stays in the tray even when a box
    file is refused, so that only the mended file needs bringing again.
    """
    pictures = [name for name in new if PurePath(name).suffix.lower() in PICTURE_SUFFIXES]
    new_files = {name: data for name, data in new.items() if name not in pictures}
    try:
        if len(pictures) > 1:
            raise ValueError(f"Bring one picture at a time, not {len(pictures)}.")
        if pictures:
            with naming(pictures[0]):
                image, size = read_picture(new[pictures[0]])
            # Box files may come before their picture, unless it brings its own.
            waiting = {} if tray.photo or new_files else tray.files
            tray = Tray(
                Photo(pictures[0], encoded(image, "jpeg"), size), waiting, tray.score_column
            )
        brought = {**tray.files, **new_files}
        files = read_boxes(brought, score_column=tray.score_column)
        fresh = [files[name] for name in new_files if name in files]
        stale = {
            name
            for name, file in files.items()
            if name not in new_files and _gives_way(file, fresh, bool(tray.photo), as_many)
        }
        files = {name: file for name, file in files.items() if name not in stale}
        kept = {name: data for name, data in brought.items() if name not in stale}
        found = _gather(replace(tray, files=kept), files, as_many)
        return replace(found, only_candidates={f.scored for f in fresh} == {True} and not pictures)
    except ValueError as error:
        return Understood(tray, error=str(error))


def _gives_way(old: BoxFile, fresh: list[BoxFile], pictured: bool, as_many: bool) -> bool:
    """New true boxes replace the old, and so do candidates. So does anything about other images."""
    if any(file.scored == old.scored for file in fresh):
        return True
    if pictured or not fresh or (as_many and not old.scored):
        return False
    find = image_finder(old.images)
    images = [image for file in fresh for image in file.images]
    return "" not in (*images, *old.images) and not any(map(find, images))


def _gather(tray: Tray, files: Mapping[str, BoxFile], as_many: bool) -> Understood:
    photo = tray.photo
    if not files and not photo:
        return Understood(tray, account=("Class names read. Now bring the YOLO labels.",))
    found = Understood(
        tray,
        account=tuple(_account(name, file) for name, file in files.items()),
        has_yolo_scores=any(f.scored and f.format.startswith("YOLO") for f in files.values()),
    )
    images = tuple(
        dict.fromkeys(image for file in files.values() for image in file.images if image)
    )
    if as_many and (len(files) > 2 or any(len(file.images) > 1 for file in files.values())):
        return replace(found, upload=_of_many(as_dataset(files), photo))

    name = tray.image or (photo.name if photo else "")
    try:
        data = on_picture(files, name, photo.size if photo else None)
    except WhichImageError as error:
        return replace(found, images=tuple(error.images))
    title = photo.name if photo else tray.image or next(iter(images or files))
    data = replace(data, names=data.names or list(CLASS_NAMES), images=[title])
    (width, height), truths, candidates = (
        data.sizes[0],
        len(data.truths[0]),
        len(data.detections[0]),
    )
    summary = (
        f"{title}: {width:g} × {height:g} px, {_boxes(truths, False)}, {_boxes(candidates, True)}."
    )
    return replace(
        found,
        upload=Upload(data, photo.jpeg if photo else b""),
        account=(summary, *found.account, *_size_warnings(files, name, data.sizes[0])),
        images=images if tray.image else (),
    )


def scene_of(upload: Upload, key: str) -> Scene:
    data = upload.boxes
    return Scene(
        title=data.images[0][-MAX_NAME_LENGTH:],
        picture="upload",
        upload=key,
        size=data.sizes[0],
        names=tuple(data.names),
        objects=true_boxes(data.truths[0]),
        source="file" if len(data.detections[0]) else "none",
        own=True,
    )


def with_objects_of(old: Scene, new: Scene) -> Scene:
    """Keep the true boxes that the user has drawn or corrected on the same picture."""
    ids = {name.casefold(): index for index, name in enumerate(new.names)}
    names, objects = list(new.names), []
    for box in old.objects:
        name = old.names[box.class_id]
        if ids.setdefault(name.casefold(), len(names)) == len(names):
            names.append(name)
        objects.append(box._replace(class_id=ids[name.casefold()]))
    return new.but(names=names, objects=objects) if len(names) <= MAX_CLASSES else new


def _of_many(data: Dataset, photo: Photo | None) -> Upload:
    image = image_finder(data.images)(photo.name) if photo else None
    if photo is None or image is None:
        return Upload(data)
    return Upload(data, photo.jpeg, data.images.index(image))


def _boxes(count: int, scored: bool) -> str:
    return counted(count, "candidate") if scored else counted(count, "true box", "true boxes")


def _account(name: str, file: BoxFile) -> str:
    classes = list(dict.fromkeys(row.label for row in file.rows))
    listed = ", ".join(classes[:6]) + (f" and {len(classes) - 6} more" if len(classes) > 6 else "")
    images = f" in {len(file.images):,} images" if len(file.images) > 1 else ""
    line = f"{name}: {file.format}, {_boxes(len(file.rows), file.scored)}{images}"
    return f"{line}; classes {listed}. {file.reading}".strip() if classes else f"{line}."


def _size_warnings(files: Mapping[str, BoxFile], image: str, size: Size) -> list[str]:
    warnings = []
    for name, file in files.items():
        only = next(iter(file.images)) if len(file.images) == 1 else None
        stated = file.images.get(image_finder(file.images)(image) or only or "")
        if stated and stated != tuple(size) and not file.in_fractions:
            warnings.append(
                f"{name} was made for {stated[0]:g} × {stated[1]:g} px: check the boxes."
            )
    return warnings

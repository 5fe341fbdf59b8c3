"""COCO JSON: instances files and results lists."""

from dataclasses import replace
from itertools import chain, repeat
from operator import length_hint
from typing import Any

import numpy as np

from ...boxes import Ints, xywh_to_xyxy
from ..dataset import Id
from ..rows import (
    MAX_NAME_LENGTH,
    BoxFile,
    Image,
    NameList,
    all_or_none,
    box_file,
    factorised,
    flags_of,
    numbers,
    refuse_any,
    stated_size,
)
from .context import Context

RESULTS = "COCO results"
Entries = list[dict[str, Any]]


def _entries(content: dict[str, Any], key: str) -> Entries:
    entries = content.get(key) or []
    if not isinstance(entries, list) or set(map(type, entries)) - {dict}:
        raise ValueError(f"`{key}` must be a list of objects")
    return entries


def _text(value: object) -> str:
    return "" if value is None else str(value).removesuffix(".0")


def _id(value: object) -> Id:
    """As it will be written again."""
    if isinstance(value, int | float):
        return int(value) if abs(value) < 2**63 else None
    return value[:MAX_NAME_LENGTH] or None if isinstance(value, str) else None


def _by_id(entries: Entries) -> Entries:
    """COCO's own tools take images in the order of their ids, which settles ties in score."""
    return sorted(entries, key=lambda entry: (len(_text(entry.get("id"))), _text(entry.get("id"))))


def _where(row: int) -> str:
    return f"box {row + 1}"


def _column(entries: Entries, key: str) -> list[Any]:
    return list(map(dict.get, entries, repeat(key)))


def _texts(entries: Entries, key: str) -> tuple[list[str], Ints]:
    distinct, at = factorised(_column(entries, key))
    texts, text_at = factorised([_text(value) for value in distinct])
    return texts, text_at[at]


def _boxes(
    form: str, entries: Entries, images: list[Image], image: Ints, names: dict[str, str]
) -> BoxFile:
    bboxes = _column(entries, "bbox")
    lengths = np.fromiter(map(length_hint, bboxes), int, len(bboxes))
    refuse_any(lengths != 4, _where, "`bbox` must be [x, y, width, height]")
    xywh = numbers(list(chain.from_iterable(bboxes)), lambda at: f"{_where(at // 4)}: bbox")
    xywh = xywh.reshape(-1, 4)
    refuse_any((xywh[:, 2:] < 0).any(axis=1), _where, "the width and height cannot be negative")
    ids, id_at = _texts(entries, "category_id")
    labels = np.array([names.get(each, each) for each in ids], object)[id_at].tolist()
    score = all_or_none(_column(entries, "score"), _where)
    flags = (
        flags_of(_column(entries, flag)) if score is None else None
        for flag in ("iscrowd", "difficult")
    )
    return box_file(form, _where, images, image, labels, xywh_to_xyxy(xywh), score, *flags)


def read_instances(content: dict[str, Any], context: Context) -> BoxFile:
    if not content.get("images") and not content.get("categories"):
        return read_results(_entries(content, "annotations"), context)
    images = {}
    for entry in _by_id(_entries(content, "images")):
        image_id = _text(entry.get("id"))
        name = str(entry.get("file_name") or image_id)
        size = stated_size(entry.get("width"), entry.get("height"))
        images[image_id] = Image(name, size, _id(entry.get("id")))
    entries = _entries(content, "annotations")
    ids, id_at = _texts(entries, "image_id")
    every_id, place = factorised(ids, images)
    listed = [images.get(each) or Image(each) for each in every_id]

    categories = _by_id(_entries(content, "categories"))
    names = {_text(c.get("id")): str(c.get("name") or c.get("id")).strip() for c in categories}
    found = _boxes("COCO", entries, listed, place[id_at], names)
    # Roboflow lists the data set itself as a first class, which a model does not count.
    parents = {c.get("supercategory") for c in categories[1:]} - set(found.labels)
    names = {key: name for at, (key, name) in enumerate(names.items()) if at or name not in parents}
    return replace(
        found,
        declares=NameList(context.path, list(names.values()), names) if names else None,
        numbered=not names and all(label.isdecimal() for label in found.labels),
        known_by="name" if any(e.get("file_name") for e in _entries(content, "images")) else "id",
    )


def read_results(entries: Entries, context: Context) -> BoxFile:
    named = bool(entries) and all(entry.get("file_name") for entry in entries)
    names, image = _texts(entries, "file_name" if named else "image_id")
    first_rows = np.unique(image, return_index=True)[1]
    images = [
        Image(name, id=_id(entries[row].get("image_id")))
        for name, row in zip(names, first_rows, strict=True)
    ]
    nameless, classes = names == [""], {}
    if entries and entries[0].get("category_name"):
        classes = {_text(e.get("category_id")): _text(e.get("category_name")) for e in entries}
    found = _boxes(
        RESULTS, entries, [context.guessed_image()] if nameless else images, image, classes
    )
    return replace(
        found,
        declares=NameList(context.path, by_id=classes) if classes else None,
        numbered=not classes and all(label.isdecimal() for label in found.labels),
        known_by="guess" if nameless else "name" if named else "id",
    )

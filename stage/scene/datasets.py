"""Boxes that were read from files, as an item. The format is in docs/formats.md."""

import json
from dataclasses import is_dataclass, replace
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field

from detection_core import Detections, Objects
from detection_core.files import Dataset
from detection_core.files.dataset import Id
from detection_core.files.rows import MAX_CANDIDATES, MAX_OBJECTS

from .. import items
from ..model import Index, Name, Side


class _Outline(BaseModel, extra="forbid"):
    names: list[Name]
    images: list[str]
    sizes: list[tuple[Side, Side]]
    pictures: list[Annotated[str, Field(pattern=r"^([0-9a-f]{32}(/[0-9a-f]{32})?)?$")]] = []
    splits: list[str] = []
    image_ids: list[Id] = []
    category_ids: list[Id] = []
    unlabelled: list[Index] = []
    only_pixels: list[Index] = []
    only_fractions: list[Index] = []


def as_item(data: Dataset) -> bytes:
    """Each image's boxes pass through Python, so that other threads have their turns."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.dumps(
        data, lambda each: vars(each) if is_dataclass(each) else each.tolist(), options
    )


def _as_boxes(columns: dict[str, Any]) -> object:
    """Image by image, so that other threads have their turns, and no list outlives its array."""
    if "xyxy" not in columns:
        return columns
    return Detections(**columns) if "score" in columns else Objects(**columns)


def from_item(item: bytes) -> Dataset:
    content = json.loads(item, object_hook=_as_boxes)
    truths, found = content.pop("truths"), content.pop("detections")
    outline = _Outline.model_validate(content)
    if not 0 < len(outline.images) == len(outline.sizes) == len(truths) == len(found):
        raise ValueError("the boxes do not fit the images")
    count = len(outline.images)
    if (
        {len(outline.pictures), len(outline.splits), len(outline.image_ids)} - {0, count}
        or len(outline.category_ids) not in (0, len(outline.names))
        or max([0, *outline.unlabelled, *outline.only_pixels, *outline.only_fractions]) >= count
    ):
        raise ValueError("what is said of the images does not fit them")
    for images, kind, most in ((truths, Objects, MAX_OBJECTS), (found, Detections, MAX_CANDIDATES)):
        for boxes in images:
            if not isinstance(boxes, kind):
                raise ValueError("these are not boxes of the right kind")
            if len(boxes) > most or boxes.class_id.max(initial=-1) >= len(outline.names):
                raise ValueError("the boxes are too many, or do not fit the classes")
    return Dataset(**dict(outline), truths=truths, detections=found)


def dataset(key: str) -> Dataset:
    return items.read(key, from_item)


def with_only_its_photos(key: str) -> tuple[str, tuple[str, ...]]:
    """A data set's item and the items that hold its photos, once no album has any to spare."""
    data = dataset(key)
    shown = sorted(set(filter(None, data.pictures)))
    holders = tuple(sorted({items.holder(name) for name in shown}))
    if set(items.parts_of(holders)) <= set(shown):
        return key, holders
    names, albums = items.bundled(list(items.get_all(shown).values()))
    for album in albums:
        items.put(album)
    renamed = dict(zip(shown, names, strict=True))
    data = replace(data, pictures=[renamed.get(name, "") for name in data.pictures])
    return items.put(as_item(data)), (items.holder(names[0]),)

"""A lesson with its pictures, boxes, settings and route as one file. See docs/formats.md."""

from typing import Annotated, Any, Literal, NamedTuple

import orjson
from pydantic import ConfigDict, Field, ValidationError

from detection_core.files import Dataset, read_picture
from detection_core.files.gathering import MAX_CANDIDATES, MAX_OBJECTS

from ..lesson import AnyLesson, Lessons, LessonState
from ..live.route import ROUTE, Route, Stop
from ..scene import store
from ..scene.model import (
    Index,
    Model,
    Name,
    Side,
    ValidBox,
    as_detections,
    as_objects,
    scored_boxes,
    true_boxes,
)
from ..scene.store import Upload

SUFFIX = ".detlab"
VERSION = 1


class SavedImage(Model):
    name: str
    size: tuple[Side, Side]
    objects: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_OBJECTS)]
    candidates: Annotated[tuple[ValidBox, ...], Field(max_length=MAX_CANDIDATES)]


class SavedUpload(Model):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    names: tuple[Name, ...]
    images: Annotated[tuple[SavedImage, ...], Field(min_length=1)]
    picture: bytes
    pictured: Index


class SavedLesson(Model):
    format: Literal["detection-lab"]
    version: int
    view: Stop
    route: Route | None  # None for the built-in one
    uploads: dict[str, SavedUpload]


class Opened(NamedTuple):
    page: str
    state: LessonState
    route: str


def _pack(upload: Upload) -> SavedUpload:
    data = upload.boxes
    images = tuple(
        SavedImage(name=name, size=size, objects=true_boxes(truth), candidates=scored_boxes(found))
        for name, size, truth, found in zip(
            data.images, data.sizes, data.truths, data.detections, strict=True
        )
    )
    return SavedUpload(
        names=tuple(data.names), images=images, picture=upload.picture, pictured=upload.pictured
    )


def _unpack(saved: SavedUpload) -> Upload:
    images = saved.images
    classes = (box.class_id for image in images for box in (*image.objects, *image.candidates))
    if saved.pictured >= len(images) or max(classes, default=-1) >= len(saved.names):
        raise ValueError("its boxes do not fit its images and classes")
    if saved.picture:
        read_picture(saved.picture)  # only to refuse a damaged one
    data = Dataset(
        list(saved.names),
        [image.name for image in images],
        [image.size for image in images],
        [as_objects(image.objects) for image in images],
        [as_detections(image.candidates) for image in images],
    )
    return Upload(data, saved.picture, saved.pictured)


def _state(lessons: Lessons, stop: Stop) -> LessonState:
    if stop.page not in lessons:
        raise ValueError(f"it names a lesson that does not exist, {stop.page[:40]!r}")
    state: LessonState = lessons[stop.page].state.model_validate(stop.state)
    return state


def _rekeyed(lessons: Lessons, stop: Stop, keys: dict[str, str]) -> Stop:
    """A file never holds the server's keys, and never chooses them."""
    state = _state(lessons, stop)
    changes: dict[str, Any] = {name: keys.get(key, "gone") for name, key in state.uploads().items()}
    if "scene" in changes:
        changes["scene"] = state.scene.but(upload=changes["scene"])
    return stop.but(state=state.but(**changes).without_runs().model_dump(mode="json"))


def save(lessons: Lessons, lesson: AnyLesson, state: LessonState, own_route: str) -> bytes:
    view = Stop(page=lesson.slug, state=state.model_dump(mode="json"))
    route = ROUTE.validate_json(own_route) if own_route else ()
    needed = (key for stop in (view, *route) for key in _state(lessons, stop).uploads().values())
    uploads = {key: upload for key in needed if (upload := store.get(key))}
    keys = {key: f"upload-{index}" for index, key in enumerate(uploads, 1)}
    saved = SavedLesson(
        format="detection-lab",
        version=VERSION,
        view=_rekeyed(lessons, view, keys),
        route=tuple(_rekeyed(lessons, stop, keys) for stop in route) if own_route else None,
        uploads={keys[key]: _pack(upload) for key, upload in uploads.items()},
    )
    return saved.model_dump_json().encode()


def load(lessons: Lessons, data: bytes) -> Opened:
    try:
        content = orjson.loads(data)
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise ValueError(f"it is of version {version}: update Detection Lab to open it")
        saved = SavedLesson.model_validate_json(data)
        keys = {name: store.put(_unpack(upload)) for name, upload in saved.uploads.items()}
        view, *route = (
            _rekeyed(lessons, stop, keys) for stop in (saved.view, *(saved.route or ()))
        )
        own_route = (
            "" if saved.route is None else ROUTE.dump_json(ROUTE.validate_python(route)).decode()
        )
    except (orjson.JSONDecodeError, ValidationError):
        raise ValueError("it is damaged, or not a saved lesson") from None
    return Opened(view.page, _state(lessons, view), own_route)

"""A view and a route, with their pictures and boxes, as one file. See docs/formats.md."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from .. import items, workers
from ..lesson import Lessons, lesson_in
from ..model import Key, Model, Name
from ..refusal import Refused
from ..scene.datasets import dataset
from ..scene.pictures import sprite_bytes
from . import saved_limits, version1
from .route import Route, Stop

SUFFIX = ".detlab"
VERSION = 2
LARGE_BYTES = 5_000_000
MAX_BYTES = 200_000_000  # the most that the stage lets in at once


class Names(Model):
    """What the user called them."""

    scene: Name | None = None
    route: Name | None = None


class _Heading(BaseModel):
    format: Literal["detection-lab"]
    version: int


class _SavedLesson(_Heading, Model):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    view: Stop
    route: Route | None  # None for the built-in one
    names: Names
    items: dict[Key, bytes]


class Opened(NamedTuple):
    view: Stop
    route: Route | None
    names: Names


def _contents(lessons: Lessons, view: Stop, route: Route | None) -> dict[str, bytes]:
    keys = view.opened(lessons)[1].items | (route.items(lessons) if route else set())
    return {items.own_key(name): data for name, data in items.with_parts(sorted(keys)).items()}


def save(lessons: Lessons, view: Stop, route: Route | None, names: Names) -> bytes:
    saved = _SavedLesson(
        format="detection-lab",
        version=VERSION,
        view=view,
        route=route,
        names=names,
        items=_contents(lessons, view, route),
    )
    data = saved.model_dump_json().encode()
    if len(data) > MAX_BYTES:
        raise Refused(
            f"A saved lesson can hold at most {MAX_BYTES // 10**6} MB. Split the route in two."
        )
    return data


def load(lessons: Lessons, name: str, data: bytes) -> Opened:
    """Parsing a large one would stop the whole server for seconds, so a worker does that."""
    if not LARGE_BYTES < len(data) <= MAX_BYTES:
        return _checked(lessons, name, data)
    modules = [lesson.module for lesson in lessons.values()]
    opened, contents = workers.large_files.run(_checked_apart, modules, name, data)
    for item in contents:
        items.put(item)
    return opened


def _checked_apart(modules: list[str], name: str, data: bytes) -> tuple[Opened, list[bytes]]:
    lessons = {lesson.slug: lesson for lesson in map(lesson_in, modules)}
    opened = _checked(lessons, name, data)
    return opened, list(_contents(lessons, opened.view, opened.route).values())


def _checked(lessons: Lessons, name: str, data: bytes) -> Opened:
    def past(limit: str) -> Refused:
        return Refused(f"{name} is past the limit of {limit}.")

    if len(data) > MAX_BYTES:
        raise past(f"{MAX_BYTES // 10**6} MB for a saved lesson")
    try:
        if limit := saved_limits.passed(data):
            raise past(limit)
        version = _Heading.model_validate_json(data).version
        if version > VERSION:
            raise Refused(f"{name} is of version {version}: update Detection Lab to open it.")
        opened = (
            Opened(*version1.saved_lesson(lessons, data), Names())
            if version == 1
            else _read(lessons, data)
        )
        for stop in (opened.view, *(opened.route.stops if opened.route else ())):
            scene = stop.opened(lessons)[1].scene  # so that it fails now, and not in the lecture
            if scene.picture.item:
                sprite_bytes(f"item/{scene.picture.item}")
            if scene.source.item:
                for photo in filter(None, dataset(scene.source.item).pictures):
                    if items.holder(photo) not in scene.photos:
                        raise ValueError("it shows a photo that it does not keep")
                    sprite_bytes(f"item/{photo}")
                scene.candidates()
    except (ValueError, LookupError, TypeError, AttributeError, OSError, items.Lacking) as error:
        if limit := saved_limits.named_by(error):
            raise past(limit) from None
        raise Refused(f"{name} is damaged, or is not a saved lesson.") from None
    return opened


def _read(lessons: Lessons, data: bytes) -> Opened:
    saved = _SavedLesson.model_validate_json(data)
    held = {items.put(item) for item in saved.items.values()}
    stops = (saved.view, *(saved.route.stops if saved.route else ()))
    view, *rest = (Stop.at(*stop.opened(lessons), stop.id) for stop in stops)
    route = Route(stops=tuple(rest))
    named = view.opened(lessons)[1].items | route.items(lessons)
    if not named <= held or not held >= set(map(items.own_key, items.parts_of(named))):
        raise ValueError("it names an item that it does not hold")
    return Opened(view, saved.route and route, saved.names)

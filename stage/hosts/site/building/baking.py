"""A lecturer's saved lesson, as part of the site: its route, and its scenes in every menu."""

from pathlib import Path
from typing import NamedTuple

from detection_core.pretrained import WeightsError

from .... import items
from ....engine.work import unused
from ....lesson import AnyLesson, Lessons
from ....pretrained import decodings, download
from ....pretrained.jobs import run_each
from ....refusal import Refused
from ....scene.detected import photo_jpeg
from ....scene.scene import Scene
from ....scene.sources import Detr
from ....sharing import saving
from ....sharing.route import Route, new_stop_id
from ..running.serving import Manifest, file_for
from .bundles import Files


class Baked(NamedTuple):
    manifest: Manifest
    files: Files
    photos: list[str]  # the sprites that a network may be run on


def bake(manifest: Manifest, path: Path, every: Lessons, lessons: Lessons) -> Baked:
    """`lessons` are those of `every` that the site has."""
    try:
        view, route, names = saving.load(every, path.name, path.read_bytes())
    except OSError as error:
        raise Refused(f"{path} could not be read: {error.strerror}.") from None
    route = route if route and route.stops else Route(stops=(view.but(id=new_stop_id()),))
    states = []
    for number, stop in enumerate((*route.stops, view), 1):
        if stop.page in lessons:
            states.append(stop.opened(lessons)[1])
        elif number <= len(route.stops):
            raise Refused(
                f"Stop {number} of {path.name} is on “{every[stop.page].title}”, which needs the "
                "app. Remove that stop, and save again."
            )
    own = list(dict.fromkeys(each.scene for each in states if each.scene.brought))
    found = items.with_parts(sorted({key for state in states for key in state.items}))
    layers = _detr_layers([each for each in own if isinstance(each.source, Detr)])
    manifest = manifest.but(
        decoded=frozenset(layers),
        route=(names.route or path.stem, route),
        scenes={slug: _offered(lesson, own) for slug, lesson in lessons.items()},
        items=frozenset(map(items.own_key, found)),
    )
    files = {file_for("sprites", f"item/{key}"): data for key, data in found.items()}
    files |= {file_for("decodings", source): data for source, data in layers.items()}
    return Baked(manifest, files, [f"item/{s.picture.item}" for s in own if s.picture.item])


def _detr_layers(detected: list[Scene]) -> dict[str, bytes]:
    """No NMS shows more of a run than a saved lesson keeps, so DETR runs again."""
    asks = {each.shown().sprites[0].source: (photo_jpeg(each), each.size) for each in detected}
    if not asks:
        return {}
    if not download.is_here():
        raise Refused(
            "The lesson has photos that DETR has read. First run: detection-lab --fetch-detr"
        )
    try:
        found = run_each(decodings.packed, download.folder(), list(asks.values()))
    except WeightsError as error:
        raise Refused(str(error)) from None
    return dict(zip(asks, found, strict=True))


def _offered(lesson: AnyLesson, scenes: list[Scene]) -> list[str]:
    taken, states = set(lesson.presets), []
    for scene in scenes:
        if lesson.takes_files if scene.is_one_picture else lesson.takes_datasets:
            taken.add(title := unused(scene.title, taken))
            state = lesson.start().adopt(scene.but(title=title, edited=False))
            states.append(state.model_dump_json())
    return states

"""The engine, in a browser."""

import io
import json
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from pydantic import Field

from detection_core.pixels import Pixels

from .... import equipment, items, parcels
from ....engine.responder import Engine
from ....lesson import AnyLesson, lesson_in
from ....model import Model
from ....refusal import NEEDS_THE_APP, Refused
from ....sharing.route import BuiltIn, Route
from . import prepare
from .article import cards
from .jobs import AtOnce, Elsewhere

MANIFEST = "site.json"
UNFETCHED = "A picture could not be fetched. Check your connection, and reload the page."


class Manifest(Model):
    modules: list[str]  # each has a LESSON
    # The rest is from the lecturer's own saved lesson.
    route: tuple[str, Route] | None = None  # with its name
    scenes: dict[str, list[str]] = Field(default_factory=dict)  # by lesson, as states in JSON
    items: frozenset[str] = frozenset()
    decoded: frozenset[str] = frozenset()  # the sprites whose DETR layers the site has


class InBrowser(equipment.Equipment):
    is_the_app = False
    training_remark = "In a browser, a whole run takes three minutes or more. A reload repeats it."

    def __init__(
        self, manifest: Manifest, fetch: Callable[[str], bytes], training: Executor
    ) -> None:
        self.published, self._decoded = manifest.items, manifest.decoded
        self._fetch, self._training = fetch, training
        self._decodings = cache(partial(self._ready_made, "decodings"))

    def _ready_made(self, folder: str, source: str) -> bytes:
        if source.startswith("item/") and items.own_key(source) not in self.published:
            raise Refused(NEEDS_THE_APP.format("A lesson with pictures of your own"))
        if not (data := self._fetch(file_for(folder, source))):
            raise Refused(UNFETCHED)
        return data

    def sprite(self, source: str) -> bytes:
        return self._ready_made("sprites", source)

    def pixels(self, source: str) -> Pixels:
        return np.load(io.BytesIO(self._ready_made("pixels", source)))["pixels"]

    def decodings(self, source: str) -> bytes:
        return self._decodings(source) if source in self._decoded else b""

    def pool(self, niceness: int, lasting: bool) -> Executor:
        return self._training if lasting else AtOnce()


def file_for(folder: str, source: str) -> str:
    """An album's part is filed under its own key. web/host.js has the same rule."""
    name = f"item/{items.own_key(source)}" if source.startswith("item/") else source
    return f"{folder}/{name}.bin"


def _with_scenes(lesson: AnyLesson, states: list[str]) -> AnyLesson:
    more = [dict(lesson.state.model_validate_json(each)) for each in states]
    return replace(lesson, scenes=[*lesson.scenes, *more]) if more else lesson


class Server:
    def __init__(
        self, folder: str, fetch: Callable[[str], bytes], post_job: Callable[[bytes], None]
    ) -> None:
        """`fetch` gives one of the site's files, or no bytes if it cannot."""
        manifest = Manifest.model_validate_json(Path(folder, MANIFEST).read_bytes())
        prepare(folder)
        self.training = Elsewhere(post_job)
        equipment.install(InBrowser(manifest, fetch, self.training))
        lessons = [lesson_in(name) for name in manifest.modules]
        self.engine = Engine(
            [_with_scenes(each, manifest.scenes.get(each.slug, [])) for each in lessons]
        )
        if manifest.route:
            routes = self.engine.routes
            self.engine.routes = {**routes, "": BuiltIn(*manifest.route), "course": routes[""]}

    def respond(self, parcel: bytes) -> bytes:
        return self.engine.respond(self.engine.parse(parcel))

    def article(self, view: bytes) -> bytes:
        page, state = json.loads(view)
        lesson = self.engine.lessons[page]
        try:
            article = lesson.article(lesson.state.model_validate_json(state))
        except items.Lacking as lacking:
            return parcels.pack({"need": lacking.args}, {})
        return parcels.pack(cards(article), {})

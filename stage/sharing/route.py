"""A lecture route: a list of saved views."""

import json
import secrets
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from .. import equipment
from ..lesson import AnyLesson, Lessons
from ..model import ASSETS, Model
from ..refusal import NEEDS_THE_APP, Refused
from ..state import LessonState

MAX_STOPS = 100


def new_stop_id() -> int:
    """Apart from the built-in routes', which are below `MAX_STOPS`."""
    return MAX_STOPS + secrets.randbits(40)


class Stop(Model):
    page: str
    state: dict[str, Any]
    id: Annotated[int, Field(ge=0)] = 0  # it stays as the stop is moved or updated

    @staticmethod
    def at(lesson: AnyLesson, state: LessonState, stop_id: int = 0) -> "Stop":
        view = state.shared().but(lecture=False, stop=None, changed=False)
        return Stop(page=lesson.slug, state=view.model_dump(mode="json"), id=stop_id)

    def shows(self, other: "Stop") -> bool:
        return (self.page, self.state) == (other.page, other.state)

    def opened(self, lessons: Lessons) -> tuple[AnyLesson, LessonState]:
        if lesson := lessons.get(self.page):
            return lesson, lesson.state.model_validate(self.state)
        if equipment.current.is_the_app:
            raise Refused(f"This Detection Lab has no lesson called “{self.page[:40]}”.")
        raise Refused(NEEDS_THE_APP.format(f"The lesson “{self.page[:40]}”"))


class Route(Model):
    stops: Annotated[tuple[Stop, ...], Field(max_length=MAX_STOPS)] = ()

    def items(self, lessons: Lessons) -> set[str]:
        return {key for stop in self.stops for key in stop.opened(lessons)[1].items}


class BuiltIn(NamedTuple):
    label: str
    route: Route


def built_in(lessons: Lessons) -> dict[str, BuiltIn]:
    """By what the record "chosen-route" calls them."""
    further = _read(lessons, "route-further.json", first_id=MAX_STOPS // 2)
    return {
        "": BuiltIn("Built-in route", _read(lessons, "route.json", first_id=0)),
        "further": BuiltIn("Beyond the course", further),
    }


def _read(lessons: Lessons, file: str, first_id: int) -> Route:
    """Its file names each stop's scene, and gives only the settings that differ."""
    stops: list[Stop] = []
    for entry in json.loads((ASSETS / file).read_text("utf-8")):
        if lesson := lessons.get(entry["page"]):
            scene = lesson.presets[entry["scene"]] if "scene" in entry else {}
            settings = {**scene, **entry.get("settings", {}), "caption": entry["caption"]}
            stops.append(Stop.at(lesson, lesson.start(settings), first_id + len(stops)))
    return Route(stops=tuple(stops))

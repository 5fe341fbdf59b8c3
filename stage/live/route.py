"""The lecture route: a list of saved states, and walking it with a clicker."""

import json
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter

from ..lesson import AnyLesson, Lessons, LessonState
from ..scene.model import ASSETS, Model

MAX_STOPS = 100


class Stop(Model):
    page: str
    state: dict[str, Any]


Route = tuple[Stop, ...]
ROUTE: TypeAdapter[Route] = TypeAdapter(Annotated[Route, Field(max_length=MAX_STOPS)])


class Place(NamedTuple):
    lesson: AnyLesson
    state: LessonState


def stop_at(place: Place) -> Stop:
    state = place.state.but(lecture=False, stop=None)
    return Stop(page=place.lesson.slug, state=state.model_dump(mode="json"))


@cache
def _written() -> list[dict[str, Any]]:
    stops: list[dict[str, Any]] = json.loads((ASSETS / "route.json").read_text("utf-8"))
    return stops


def built_in(lessons: Lessons) -> Route:
    """assets/route.json names each stop's scene and gives only the settings that differ."""
    stops = []
    for entry in _written():
        lesson = lessons[entry["page"]]
        scene = lesson.preset(entry["scene"]) if "scene" in entry else {}
        settings = {**scene, **entry.get("settings", {}), "caption": entry["caption"]}
        stops.append(stop_at(Place(lesson, lesson.start(settings))))
    return tuple(stops)


def visit(lessons: Lessons, route: Route, index: int, lecture: bool) -> Place:
    if index >= len(route) or route[index].page not in lessons:
        raise ValueError("the route has no such stop")
    lesson = lessons[route[index].page]
    return Place(
        lesson, lesson.state.model_validate(route[index].state).but(stop=index, lecture=lecture)
    )


def click(lessons: Lessons, route: Route, place: Place, forwards: bool) -> Place:
    """Reveal the answer, else take a step, else go to the neighbouring stop."""
    lesson, state = place
    if forwards and state.veiled:
        return Place(lesson, state.but(veiled=False))
    frame = lesson.view(state)
    last = frame.last_step if frame.clicker_steps else 0
    step = state.step_of(last) + (1 if forwards else -1)
    on_route = state.stop is not None and state.stop < len(route)
    # Going back ends where the stop began, so a stop shown at its end is not walked backwards.
    first = visit(lessons, route, state.stop or 0, True).state.step_of(last) if on_route else 0
    if step <= last if forwards else step >= first:
        return Place(lesson, state.at_step(step))

    if state.stop is not None and on_route:
        index = state.stop + (1 if forwards else -1)
    else:
        own = next((i for i, stop in enumerate(route) if stop.page == lesson.slug), 0)
        index = own if forwards else own - 1
    return visit(lessons, route, index, state.lecture) if 0 <= index < len(route) else place


def edit(route: Route, place: Place, change: str, index: int) -> tuple[Route, int | None]:
    """The route after "add", "earlier", "later" or "remove", and where its current stop is now."""
    order: list[int | None] = list(range(len(route)))
    current = place.state.stop
    if change == "add":
        order.insert(len(route) if current is None else current + 1, None)
    elif index < len(route):
        order.pop(index)
        if change != "remove":
            order.insert(max(0, index + (-1 if change == "earlier" else 1)), index)
    stops = ROUTE.validate_python([stop_at(place) if old is None else route[old] for old in order])
    now = None if change == "add" else current
    return stops, order.index(now) if now in order else None

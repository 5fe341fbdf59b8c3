"""What each action does to the state."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from ..lesson import Lessons, LessonState, Visit
from ..scene.model import Index, Model, Scene
from ..sharing.links import from_link
from . import editing, route
from .route import Place, Route

# Not worth an undo step.
QUIET = {"select", "point", "step", "walk", "refresh", "lecture", "restore", "click", "route"}
# These replace the whole view, so the browser's Back button returns from them.
JUMPS = {"scene", "experiment", "reset", "go_stop", "upload", "dataset", "load"}

_ROUTE_CHANGE = TypeAdapter(tuple[Literal["add", "earlier", "later", "remove", "reset"], Index])


class Opening(Model):
    """A page, with the link or the state to show, and a scene that followed the user there."""

    page: str
    link: str = ""
    state: str = ""
    scene: str = ""


@dataclass
class Turn:
    """One action being applied."""

    lessons: Lessons
    place: Place
    own_route: str  # as JSON, or "" for the built-in one
    default_route: Route
    notice: str = field(default="", init=False)

    @property
    def route(self) -> Route:
        return route.ROUTE.validate_json(self.own_route) if self.own_route else self.default_route

    def apply(self, name: str, value: Any) -> None:
        """An action that cannot be done changes nothing and leaves a notice."""
        try:
            result = self._result(name, value)
        except ValidationError as error:
            cause = error.errors()[0]
            where = "".join(f"{part}: " for part in cause["loc"][:1] if isinstance(part, str))
            self.notice = f"Not changed. {where}{cause['msg'].removeprefix('Value error, ')}."
        except ValueError as error:
            self.notice = f"Not changed: {error}."
        else:
            self.place = result if isinstance(result, Place) else Place(self.place.lesson, result)

    def _result(self, name: str, value: Any) -> Place | LessonState:
        lesson, state = self.place
        if name in lesson.actions:
            result = lesson.actions[name](state, value)
            if isinstance(result, Visit):
                other = self.lessons[result.page]
                return Place(other, other.start(result.settings).but(lecture=state.lecture))
            return result
        if name in editing.ACTIONS:
            return editing.ACTIONS[name](state, value)
        if name in ("add", "add_whole"):
            if not (layer := lesson.view(state).draws):
                return state
            state = editing.add(state, layer, value)
            return editing.fill(state, value) if name == "add_whole" else state
        return self._navigate(name, value) or _set_field(state, name, value)

    def _navigate(self, name: str, value: Any) -> Place | LessonState | None:
        lesson, state = self.place
        kept = {field: getattr(state, field) for field in ("lecture", *lesson.kept)}
        match name:
            case "refresh":
                return state
            case "open" | "load":
                return self._open(Opening.model_validate(value))
            case "restore":
                return lesson.state.model_validate_json(str(value)).but(lecture=state.lecture)
            case "upload":
                return state.adopt(Scene.model_validate(value))
            case "reset":
                return lesson.start({"lecture": state.lecture})
            case "scene":
                return lesson.start({**lesson.preset(str(value)), **kept})
            case "experiment":
                index = editing.INDEX.validate_python(value)
                if index >= len(lesson.experiments):
                    raise ValueError("there is no such experiment")
                _, caption, settings = lesson.experiments[index]
                return lesson.start({**settings, "caption": caption, **kept})
            case "step":
                return state.at_step(value)
            case "walk":
                return _walk(self.place, str(value))
            case "click":
                return route.click(self.lessons, self.route, self.place, bool(value))
            case "go_stop":
                index = editing.INDEX.validate_python(value)
                return route.visit(self.lessons, self.route, index, state.lecture)
            case "route":
                return self._edit_route(*_ROUTE_CHANGE.validate_python(value))
        return None

    def _open(self, opening: Opening) -> Place:
        if opening.page not in self.lessons:
            raise ValueError("there is no such lesson")
        lesson = self.lessons[opening.page]
        if opening.state:
            state = lesson.state.model_validate_json(opening.state)
        elif opening.link:
            state, self.notice = from_link(lesson, opening.link)
        else:
            state = lesson.start()
        if opening.scene and lesson.takes_files:
            scene = Scene.model_validate_json(opening.scene)
            state = state if scene == state.scene else state.adopt(scene)
        return Place(lesson, state)

    def _edit_route(self, change: str, index: int) -> LessonState:
        if change == "reset":
            self.own_route = ""
            return self.place.state.but(stop=None)
        stops, current = route.edit(self.route, self.place, change, index)
        self.own_route = route.ROUTE.dump_json(stops).decode()
        return self.place.state.but(stop=current)


def _walk(place: Place, move: str) -> LessonState:
    last = place.lesson.view(place.state).last_step
    step = place.state.step_of(last)
    moves = {"first": 0, "back": max(step - 1, 0), "next": min(step + 1, last)}
    return place.state.at_step(moves.get(move))


def _set_field(state: LessonState, name: str, value: Any) -> LessonState:
    """ "field" sets a field, and "field.2" one entry of it."""
    name, _, entry = name.partition(".")
    if name not in type(state).model_fields:
        raise ValueError("there is no such setting")
    if entry:
        old = getattr(state, name)
        if not isinstance(old, tuple) or not entry.isdecimal() or int(entry) >= len(old):
            raise ValueError("there is no such setting")
        value = (*old[: int(entry)], value, *old[int(entry) + 1 :])
    return state.but(**{name: value})

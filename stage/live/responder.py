"""One request in, one frame out. The socket and the Streamlit mount both call this."""

import logging
from typing import Annotated, Any

import orjson
from pydantic import Field

from ..drawing.painter import Painter, canvas
from ..lesson import Frame, Lessons, LessonState
from ..scene import store
from ..scene.model import Model
from ..scene.pictures import data_url
from ..sharing.links import to_link
from . import chrome, route
from .actions import JUMPS, QUIET, Turn
from .route import Place

MAX_MESSAGE_BYTES = 4_000_000
FAILED = "That could not be shown, so nothing was changed."
NOT_IN_LINKS = "A link cannot hold your upload. Use Save, under Files, to keep or share it."

Length = Annotated[float, Field(ge=1, le=20_000)]


class Request(Model):
    id: Annotated[str, Field(max_length=40)]
    page: Annotated[str, Field(max_length=40)]
    state: str = ""  # as JSON, which the browser keeps but never reads
    action: Annotated[str, Field(max_length=40)] = "refresh"
    value: Any = None
    live: bool = False  # mid-gesture: the reply leaves out what a held pointer cannot use
    room: tuple[Length, Length] = (720, 450)  # for the picture, in units of 1/15 of the font size
    have: tuple[str, ...] = ()  # pictures that the browser holds
    route: str = ""


class Responder:
    def __init__(self, lessons: Lessons) -> None:
        self.lessons = lessons
        self.default_route = route.built_in(lessons)

    def parse(self, message: str) -> Request:
        """Raises ValueError for anything that the stage would not send."""
        if len(message) > MAX_MESSAGE_BYTES:
            raise ValueError("the message is too large")
        request = Request.model_validate_json(message)
        if request.page not in self.lessons:
            raise ValueError("there is no such lesson")
        return request

    def respond(self, request: Request) -> str:
        try:
            reply = self._reply(request)
        except Exception as error:  # the browser keeps its last good frame
            if not isinstance(error, ValueError):
                logging.getLogger(__name__).exception(
                    "%s failed on %s", request.action, request.page
                )
            reply = {"failed": True, "notice": FAILED}
        return orjson.dumps(reply | {"id": request.id}, option=orjson.OPT_SERIALIZE_NUMPY).decode()

    def _reply(self, request: Request) -> dict[str, Any]:
        lesson = self.lessons[request.page]
        before = (
            lesson.state.model_validate_json(request.state) if request.state else lesson.start()
        )
        turn = Turn(self.lessons, Place(lesson, before), request.route, self.default_route)
        turn.apply(request.action, request.value)
        lesson, state = turn.place
        frame = lesson.view(state)
        gone = any(store.get(key) is None for key in state.uploads().values())
        reply: dict[str, Any] = _painted(frame, state, request) | {
            "page": lesson.slug,
            "state": state.model_dump_json(),
            "notice": turn.notice or (store.GONE if gone else ""),
            "refresh": frame.refresh,
        }
        if request.live:
            return reply
        reply["parts"] |= {
            "head": chrome.head(turn.place, frame, turn.route),
            "tools": chrome.tools(turn.place, frame),
        }
        return reply | {
            "link": to_link(lesson, state),
            "linkLacks": NOT_IN_LINKS if state.uploads() else "",
            "ownScene": state.scene.model_dump_json() if state.scene.own else "",
            "undoable": request.action not in QUIET,
            "jump": request.action in JUMPS,
            "lecture": state.lecture,
            "route": turn.own_route,
            "revision": frame.revision,
        }


def _painted(frame: Frame, state: LessonState, request: Request) -> dict[str, Any]:
    size = frame.picture.size
    painter = Painter(size, min(request.room[0] / size[0], request.room[1] / size[1]))
    marks = [*frame.marks, *(() if state.veiled else frame.answer)]
    sources = {layer.source for layer in frame.picture.layers}
    return {
        "size": size,
        "scale": painter.scale,
        "draws": bool(frame.draws),
        "pictures": {
            source: None if source in request.have else data_url(source) for source in sources
        },
        "parts": {
            "picture": painter.picture(frame.picture),
            "clouds": [canvas(marks, size)],
            "marks": painter.marks(marks),
            **({} if request.live else {"grips": painter.grips(marks, state.selected)}),
            "panel": chrome.VEIL if state.veiled else [part for part in frame.panel if part],
            "controls": [part for part in frame.controls if part],
        },
    }

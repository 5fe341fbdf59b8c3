"""One parcel in, one parcel out. This is all that a host sees of the engine."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from .. import equipment, items, parcels
from ..actions import Undo, Unfit, action
from ..drawing.glossary import MEANINGS
from ..drawing.painter import Painter, canvas
from ..fair_cache import on_behalf_of
from ..lesson import AnyLesson, Frame
from ..model import Model
from ..refusal import Refused
from ..scene.pictures import sprite_bytes
from ..sharing import route
from ..sharing.links import NOT_IN_LINKS, to_link
from . import chrome, detecting, opening  # noqa: F401 (for its actions)
from .dialogs import dialog
from .hurry import Hurried, Hurry
from .turn import Turn
from .work import Work

MAX_REQUEST_BYTES = 320_000_000  # one drop of files, and the items of the scene that they join
FAILED = "Something went wrong, so nothing was changed. The server's log has the details."

Length = Annotated[float, Field(ge=1, le=20_000)]
Word = Annotated[str, Field(max_length=40)]
Reply = tuple[dict[str, Any], dict[str, bytes]]  # a parcel's header and attachments
log = logging.getLogger(__name__)


class Header(Model):
    page: Word
    state: str = ""  # as JSON, which the browser holds but never reads
    action: Word = "refresh"
    arguments: list[Any] = Field(default_factory=list)
    label: str = ""  # of the control that sent it
    live: bool = False  # mid-gesture: nothing is kept, and only what moves is drawn
    room: tuple[Length, Length] = (720, 450)  # for the picture, in units of 1/15 of the font size
    have: tuple[str, ...] = ()  # sprites that the browser holds
    dialog: Word = ""  # the one that is open
    tab: Word = ""
    unkept: bool = False
    records: dict[str, dict[str, Any]] = Field(default_factory=dict)


class Request(NamedTuple):
    header: Header
    attachments: dict[str, bytes]  # "file/name" from the user, and "item/key" that we lacked
    hurry: Hurry


@action(undo=Undo.NONE)
def refresh(turn: Turn) -> None:
    turn.state = turn.state.tick()


class Engine:
    def __init__(self, lessons: Sequence[AnyLesson]) -> None:
        self.lessons = {lesson.slug: lesson for lesson in lessons}
        if len(self.lessons) < len(lessons):
            raise ValueError("two lessons have the same slug")
        self.routes = route.built_in(self.lessons)
        if equipment.current.is_the_app:
            from . import files  # noqa: F401 (for its actions)

    def parse(self, parcel: bytes) -> Request:
        """Raises ValueError for anything that the stage would not send."""
        content, attachments = parcels.unpack(parcel)
        header = Header.model_validate(content)
        if header.page not in self.lessons:
            raise ValueError("there is no such lesson")
        return Request(header, attachments, Hurry())

    def respond(self, request: Request) -> bytes:
        """A reply with no frame leaves the browser with its last one."""
        header = request.header
        try:
            with on_behalf_of(header.tab):
                return parcels.pack(*self._reply(request))
        except items.Lacking as lacking:
            return parcels.pack({"need": lacking.args}, {})
        except Unfit as rule:
            notice = f"Not changed: {header.label[:60] or 'that field'} {rule}."
        except Refused as refusal:
            notice = str(refusal)
        except Exception:
            log.exception("%r failed on %r", header.action, header.page)
            notice = FAILED
        return parcels.pack({"refused": True, "notice": notice}, {})

    def warm_up(self) -> None:
        """Draw each lesson's first scene, at every step, before anyone asks for it."""
        for slug in self.lessons:
            self.respond(Request(Header(page=slug), {}, Hurry()))
        for slug, lesson in self.lessons.items():
            frame = lesson.view(lesson.start())
            for step in range(frame.last_step * frame.clicker_steps):
                header = Header(page=slug, action="go_to_step", arguments=[step])
                self.respond(Request(header, {}, Hurry()))

    def _turn(self, request: Request) -> Turn:
        header, files = request.header, {}
        for name, data in request.attachments.items():
            if name.startswith("file/"):
                files[name.removeprefix("file/")] = data
            else:
                items.put(data)  # under its true hash, whatever the browser called it
        lesson, work = self.lessons[header.page], Work(header.records, header.unkept)
        state = lesson.state.model_validate_json(header.state) if header.state else lesson.start()
        return Turn(
            self.lessons, self.routes, work, lesson, state, header.tab, not header.state, files
        )

    def _reply(self, request: Request) -> Reply:
        header, turn = request.header, self._turn(request)
        if header.live:
            turn.apply(header.action, header.arguments)
            return _painted_unless_hurried(turn, request)

        before, looking = turn.state, header.action == "refresh"
        moved_on = turn.catch_up()
        if not (turn.arriving or looking):
            turn.merge_other_tabs()
        turn.apply(header.action, header.arguments)
        if looking and turn.state.detecting:  # never mid-gesture, where its result is not kept
            detecting.go_on(turn)
        if turn.download:
            return {"download": turn.download[0]}, {"download": turn.download[1]}
        moved_on |= turn.catch_up()
        found = turn.state.listed
        if not looking or turn.state != before:  # or two tabs would wake each other for ever
            turn.keep()

        lesson, state = turn.lesson, turn.state
        reply, attachments = _painted_unless_hurried(turn, request)
        changes = turn.work.changes
        reply |= {
            "link": to_link(lesson, state),
            "linkLacks": NOT_IN_LINKS if state.scene.private else "",
            "undoable": turn.undo is not Undo.NONE,
            # The scene as this action found and left it, by which Undo knows of others' edits.
            "editions": [each and each.model_dump() for each in (found, state.listed)],
            "movedOn": moved_on,
            "jump": turn.undo is Undo.JUMP,
            "lecture": state.lecture,
            "opens": turn.opens,
            "meanings": MEANINGS if turn.arriving else None,
            "records": changes,
            # More than the view has changed, so the user must hear if it cannot be kept.
            "precious": any(name.startswith(("scene/", "route/")) for name in changes),
        }
        new_items = items.with_parts(turn.work.new_items)
        return reply, attachments | {f"item/{key}": data for key, data in new_items.items()}


def _painted_unless_hurried(turn: Turn, request: Request) -> Reply:
    """The action stands either way. A change of view is always painted, since the controls go."""
    page = turn.lesson.slug
    same_view = page == request.header.page and not (turn.arriving or turn.opens or turn.notice)
    try:
        with request.hurry.allowed(same_view and turn.undo is not Undo.JUMP):
            frame = turn.lesson.frame(turn.state)
    except Hurried:
        return {"hurried": True, "page": page, "state": turn.state.model_dump_json()}, {}
    return _painted(turn, frame, request.header)


def _at_rest(turn: Turn, frame: Frame, header: Header, painter: Painter) -> dict[str, Any]:
    """The parts that do not move during a gesture."""
    return {
        "grips": painter.grips(frame.marks, turn.state.selected),
        "head": chrome.head(turn, frame),
        "tools": chrome.tools(turn, frame),
        "dialog": dialog(turn, turn.opens or header.dialog),
    }


def _painted(turn: Turn, frame: Frame, header: Header) -> Reply:
    size, marks = frame.picture.size, frame.marks
    painter = Painter(size, min(header.room[0] / size[0], header.room[1] / size[1]))
    sprites = list({sprite.source for sprite in frame.picture.sprites})
    reply = {
        "page": turn.lesson.slug,
        "state": turn.state.model_dump_json(),
        "notice": turn.notice,
        "running": frame.running or bool(turn.state.detecting),
        "size": size,
        "scale": painter.scale,
        "draws": frame.draws,
        "sprites": sprites,
        "parts": {
            "picture": painter.picture(frame.picture),
            "clouds": [canvas(marks, size)],
            "marks": painter.marks(marks),
            "exhibit": chrome.exhibit(turn),
            "legend": [part for part in (*frame.legend, detecting.bar(turn)) if part],
            "panel": [part for part in frame.panel if part],
            "controls": [part for part in frame.controls if part],
            **({} if header.live else _at_rest(turn, frame, header, painter)),
        },
    }
    if not equipment.current.is_the_app:  # the browser fetches them itself, all at once
        return reply, {}
    # The user's own pictures are items, which the browser has.
    wanted = (each for each in sprites if each not in header.have and not each.startswith("item/"))
    return reply, {source: sprite_bytes(source) for source in wanted}

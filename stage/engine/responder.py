"""One parcel in, one parcel out. This is all that a host sees of the engine."""

import logging
from collections.abc import Sequence

from .. import equipment, items, parcels
from ..actions import Undo, Unfit, action
from ..drawing.glossary import MEANINGS
from ..fair_cache import on_behalf_of
from ..lesson import AnyLesson
from ..refusal import Refused
from ..scene.passes import mid_drag
from ..sharing import route
from ..sharing.links import NOT_IN_LINKS, to_link
from . import detecting, opening  # noqa: F401 (for its actions)
from .hurry import Hurry
from .painting import painted
from .request import Header, Reply, Request
from .turn import Turn
from .work import Work

MAX_REQUEST_BYTES = 320_000_000  # one drop of files, and the items of the scene that they join
FAILED = "Something went wrong, so nothing was changed. The server's log has the details."

log = logging.getLogger(__name__)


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
            with mid_drag(header.tab):
                return painted(turn, request)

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
        reply, attachments = painted(turn, request)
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

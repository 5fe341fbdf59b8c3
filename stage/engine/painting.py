"""A turn's frame, as the parts of a reply."""

from typing import Any

from .. import equipment
from ..actions import Undo
from ..drawing.painter import Painter, canvas
from ..lesson import Frame
from ..scene.pictures import sprite_bytes
from . import chrome, detecting
from .dialogs import dialog
from .hurry import Hurried
from .request import Header, Reply, Request
from .turn import Turn


def painted(turn: Turn, request: Request) -> Reply:
    """The action stands either way. A change of view is always painted, since the controls go."""
    page = turn.lesson.slug
    same_view = page == request.header.page and not (turn.arriving or turn.opens or turn.notice)
    try:
        with request.hurry.allowed(same_view and turn.undo is not Undo.JUMP):
            frame = turn.lesson.frame(turn.state)
    except Hurried:
        return {"hurried": True, "page": page, "state": turn.state.model_dump_json()}, {}
    return _reply(turn, frame, request.header)


def _at_rest(turn: Turn, frame: Frame, header: Header, painter: Painter) -> dict[str, Any]:
    """The parts that do not move during a gesture."""
    return {
        "grips": painter.grips(frame.marks, turn.state.selected),
        "head": chrome.head(turn, frame),
        "tools": chrome.tools(turn, frame),
        "dialog": dialog(turn, turn.opens or header.dialog),
    }


def _reply(turn: Turn, frame: Frame, header: Header) -> Reply:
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

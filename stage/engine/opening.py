"""A drop of files: a saved lesson opens here, and any others go to the readers."""

from pathlib import PurePath

from .. import equipment
from ..actions import Undo, action
from ..refusal import NEEDS_THE_APP, Refused
from ..sharing import saving
from ..state import BEFORE_THE_ROUTE
from . import listing, routes
from .turn import Turn


@action(undo=Undo.JUMP)
def bring(turn: Turn) -> None:
    saved = [name for name in turn.files if name.lower().endswith(saving.SUFFIX)]
    loose = [name for name in saved if "/" not in name]
    if loose and len(turn.files) > 1:
        raise Refused(f"Bring {loose[0]} on its own: a saved lesson holds all that it needs.")
    if saved and len(turn.files) == 1:
        _open_saved(turn, saved[0])
    elif not equipment.current.is_the_app:
        raise Refused(NEEDS_THE_APP.format("Opening your own pictures and boxes"))
    elif turn.lesson.opens_files:
        from . import files

        files.read(turn, files.tray(turn), turn.files)
    else:
        raise Refused(
            f"{turn.lesson.title} opens only saved lessons ({saving.SUFFIX}). Bring pictures and "
            "boxes to another lesson."
        )


def _open_saved(turn: Turn, name: str) -> None:
    view, route, names = saving.load(turn.lessons, name, turn.files[name])
    turn.notice = f"Opened {name}."
    lesson, state = view.opened(turn.lessons)
    if route:
        routes.add(turn, route, names.route or PurePath(name).stem[:150] or "Your route")
        at_start = route.stops and route.stops[0].shows(view)
        state = state.but(stop=route.stops[0].id if at_start else BEFORE_THE_ROUTE)
        turn.notice += " In lecture mode, Page Down walks its route from the start."
    if state.scene.edited or state.scene.brought:
        state = listing.keep(turn.work, lesson.slug, listing.as_new(state), names.scene)
    turn.jump(lesson, state)

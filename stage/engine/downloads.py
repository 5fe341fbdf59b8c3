"""Files going out."""

from collections.abc import Callable

from .. import equipment
from ..actions import Undo, action
from ..refusal import Refused
from ..sharing import exports, labels, saving
from ..sharing.route import Stop
from . import listing, routes
from .turn import Turn

TRUTH = "True boxes"
Offers = dict[str, tuple[str, Callable[[], bytes]]]  # by label: a file's name and its maker


def _save(turn: Turn) -> bytes:
    view, chosen = Stop.at(turn.lesson, turn.state), routes.own(turn)
    entry, route = listing.entry_of(turn.work, turn.state), routes.current(turn) if chosen else None
    if route and any(stop.shows(view) for stop in route.stops[1:]):
        view, entry = route.stops[0], None  # so that the file opens at the route's beginning
    names = saving.Names(
        scene=entry.label if entry else None, route=chosen.label if chosen else None
    )
    return saving.save(turn.lessons, view, route, names)


def view_offers(turn: Turn) -> Offers:
    lesson, state, slug = turn.lesson, turn.state, turn.lesson.slug
    chosen = routes.own(turn)
    offers: Offers = {
        "Save": (f"{chosen.label if chosen else slug}{saving.SUFFIX}", lambda: _save(turn)),
        "PNG": (f"{slug}.png", lambda: exports.to_png(lesson.frame(state))),
        "SVG": (f"{slug}.svg", lambda: exports.to_svg(lesson.frame(state)).encode()),
        **{name: (name, make) for name, make in lesson.downloads(state).items()},
    }
    if equipment.current.is_the_app:
        return offers
    figures = {"PNG", "SVG", *(label for label in offers if label.endswith(".gif"))}
    return {label: offer for label, offer in offers.items() if label not in figures}


def sides(turn: Turn) -> dict[str, labels.Side]:
    """The true boxes and the predictions, by title, if there are any. A veil hides the second."""
    lesson, state = turn.lesson, turn.state
    if not (lesson.boxes or lesson.takes_files):
        return {}
    data = lesson.boxes(state) if lesson.boxes else labels.own_boxes(state.scene)
    found = {TRUTH: labels.side(data, scored=False)}
    if not state.veiled:
        found[lesson.predictions] = labels.side(data, scored=True)
    return {title: side for title, side in found.items() if len(side.labels)}


def label_of(title: str, form: str) -> str:
    return form if title == TRUTH else f"{title} as {form}"


def label_offers(turn: Turn) -> Offers:
    return {
        label_of(title, form): offer
        for title, side in sides(turn).items()
        for form, offer in side.offers.items()
    }


@action(undo=Undo.NONE)
def download(turn: Turn, label: str) -> None:
    offers = view_offers(turn)
    if label not in offers:
        offers = label_offers(turn)
    if label not in offers:
        raise Refused("The view has changed, and no longer has that file.")
    name, make = offers[label]
    turn.download = name, make()

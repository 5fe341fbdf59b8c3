"""The user's routes: choosing one, and editing its stops."""

from collections.abc import Sequence
from typing import Literal

from .. import items
from ..actions import Undo, action
from ..model import Key, Name
from ..refusal import Refused
from ..scene.pictures import Upload
from ..sharing import version1
from ..sharing.route import MAX_STOPS, Route, Stop, new_stop_id
from .turn import Turn
from .work import Pointer, Record, new_id, unused

MAX_UNDO = 20


class Draft(Record):
    item: Key  # the route


class OwnRoute(Record):
    label: Name
    drafts: tuple[Draft, ...]  # the last is the route as it stands, and the rest are for undo


def own(turn: Turn) -> OwnRoute | None:
    """The chosen route, unless that is a built-in one."""
    return turn.work.get(f"route/{turn.work.pointer('chosen-route')}", OwnRoute)


def current(turn: Turn) -> Route:
    if chosen := own(turn):
        return items.read(chosen.drafts[-1].item, Route.model_validate_json)
    return turn.routes[chosen_id(turn)].route


def chosen_id(turn: Turn) -> str:
    name = turn.work.pointer("chosen-route")
    return name if name in turn.routes or own(turn) else ""


def _draft(turn: Turn, route: Route) -> Draft:
    key = items.put(route.model_dump_json().encode())
    return Draft(item=key, needs=tuple(sorted({key, *route.items(turn.lessons)})))


def _put(turn: Turn, label: str, drafts: Sequence[Draft]) -> None:
    needs = sorted({key for draft in drafts for key in draft.needs})
    record = OwnRoute(label=label, drafts=tuple(drafts), needs=tuple(needs))
    turn.work.put(f"route/{turn.work.pointer('chosen-route')}", record)


def add(turn: Turn, route: Route, label: str) -> None:
    """List a route and choose it. The others stay as they are."""
    draft, others = _draft(turn, route), turn.work.under("route", OwnRoute)
    same = next((name for name, other in others.items() if other.drafts[-1] == draft), "")
    turn.work.put("chosen-route", Pointer(to=same or new_id()))
    if not same:
        _put(turn, unused(label, {other.label for other in others.values()}), [draft])


def _edit(turn: Turn, stops: Sequence[Stop]) -> None:
    if len(stops) > MAX_STOPS:
        raise Refused(f"A route holds at most {MAX_STOPS} stops.")
    if own(turn) is None:
        add(turn, current(turn), f"{turn.routes[chosen_id(turn)].label} (edited)")
    if chosen := own(turn):
        draft = _draft(turn, Route(stops=tuple(stops)))
        _put(turn, chosen.label, [*chosen.drafts[-MAX_UNDO:], draft])


def stop_number(turn: Turn) -> int | None:
    """Where on the route the user is, from 0."""
    return None if turn.state.stop is None else _place_of(turn, turn.state.stop)


def _place_of(turn: Turn, stop_id: int) -> int | None:
    return next((i for i, stop in enumerate(current(turn).stops) if stop.id == stop_id), None)


def place_of(turn: Turn, stop_id: int) -> int:
    if (place := _place_of(turn, stop_id)) is None:
        raise Refused("The route no longer has that stop.")
    return place


@action(undo=Undo.NONE)
def add_stop(turn: Turn) -> None:
    stops, at = list(current(turn).stops), stop_number(turn)
    stop = Stop.at(turn.lesson, turn.state, new_stop_id())
    stops.insert(len(stops) if at is None else at + 1, stop)
    _edit(turn, stops)
    turn.state = turn.state.but(stop=stop.id)


@action(undo=Undo.NONE)
def update_stop(turn: Turn, stop_id: int) -> None:
    stops = list(current(turn).stops)
    stops[place_of(turn, stop_id)] = Stop.at(turn.lesson, turn.state, stop_id)
    _edit(turn, stops)


@action(undo=Undo.NONE)
def move_stop(turn: Turn, stop_id: int, move: Literal["up", "down", "out"]) -> None:
    stops, index = list(current(turn).stops), place_of(turn, stop_id)
    stop = stops.pop(index)
    if move != "out":
        stops.insert(max(0, index - 1) if move == "up" else index + 1, stop)
    _edit(turn, stops)


@action(undo=Undo.NONE)
def undo_route(turn: Turn) -> None:
    if (chosen := own(turn)) and len(chosen.drafts) > 1:
        _put(turn, chosen.label, chosen.drafts[:-1])


@action(undo=Undo.NONE)
def choose_route(turn: Turn, route_id: str) -> None:
    turn.work.put("chosen-route", Pointer(to=route_id))
    turn.state = turn.state.but(stop=None)


@action(undo=Undo.NONE)
def new_route(turn: Turn) -> None:
    add(turn, Route(), "Your route")
    turn.state = turn.state.but(stop=None)


@action(undo=Undo.NONE)
def rename_route(turn: Turn, label: Name) -> None:
    if chosen := own(turn):
        _put(turn, label, chosen.drafts)


@action(undo=Undo.NONE)
def delete_route(turn: Turn, route_id: str) -> None:
    turn.work.remove(f"route/{route_id}")
    choose_route(turn, "")


@action(undo=Undo.NONE)
def take_version_1_route(turn: Turn) -> None:
    for text in turn.files.values():
        add(turn, version1.stored_route(turn.lessons, text), "Your route")


def mend(turn: Turn, picture: Upload) -> None:
    """Give a picture back to the stops that lack it, as those of version 1 can."""
    blank = picture.but(item="").model_dump(mode="json")
    stops = list(current(turn).stops)
    lacking = [i for i, stop in enumerate(stops) if stop.state["scene"]["picture"] == blank]
    for index in lacking:
        lesson, state = stops[index].opened(turn.lessons)
        stops[index] = Stop.at(
            lesson, state.but(scene=state.scene.but(picture=picture)), stops[index].id
        )
    if lacking:
        _edit(turn, stops)

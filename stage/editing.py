"""The actions of every lesson: setting a field, stepping, and drawing and moving boxes."""

from typing import Any, Literal, NamedTuple

import numpy as np

from detection_core.boxes import Floats, Ints
from detection_core.street.drawings import RIDER

from .actions import Undo, action, checking_value
from .layers import Layer
from .model import Corners, Fraction, Index, Point
from .refusal import Refused
from .scene.boxes import Box
from .state import BoxName, LessonState, S

NEW_SCORE = 0.9


class Selection(NamedTuple):
    layer: Layer
    number: int
    box: Box


def selected(state: LessonState) -> Selection | None:
    name, _, index = state.selected.partition(":")
    layer = state.layers.get(name)
    box = layer.box(state, int(index)) if layer else None
    return Selection(layer, int(index), box) if layer and box else None


def boxes_under(xyxy: Floats, point: Point) -> Ints:
    return np.flatnonzero(((xyxy[:, :2] <= point) & (point <= xyxy[:, 2:])).all(axis=1))


def distance_to_edges(xyxy: Floats, point: Point) -> Floats:
    """How far a click is from each box's outline."""
    return np.asarray(abs(((xyxy - point * 2) * [1, 1, -1, -1]).max(axis=1)))


@action
def set_field(state: S, name: str, entry: Index | None, value: Any) -> S:
    old = getattr(state, name)
    with checking_value():
        return state.but(
            **{name: value if entry is None else (*old[:entry], value, *old[entry + 1 :])}
        )


@action(undo=Undo.NONE)
def go_to_step(state: S, step: Index | None) -> S:
    return state.at_step(step)


@action(undo=Undo.NONE)
def walk(state: S, move: Literal["first", "back", "next", "last"], last: Index) -> S:
    step = state.step_of(last)
    moves = {"first": 0, "back": max(step - 1, 0), "next": min(step + 1, last), "last": None}
    return state.at_step(moves[move])


@action(undo=Undo.NONE)
def select(state: S, name: BoxName) -> S:
    state = state.but(selected=name, point=None if name else state.point)
    held = selected(state)
    return (
        state.but(pen=held.box.class_id) if held and held.layer.classed else state
    ).after_select()


@action(undo=Undo.NONE)
def point(state: S, at: Point) -> S:
    return state.but(point=at).after_click(at)


@action
def add(state: S, name: str, xyxy: Corners) -> S:
    """Begin drawing a box."""
    layer, class_id = state.layers[name], min(state.pen, len(state.scene.names) - 1)
    box = Box.spanning(xyxy, class_id=class_id * layer.classed)
    index = layer.new_index(state)
    state = state.but(selected=f"{name}:{index}", point=None)
    return layer.put(state, index, box._replace(score=NEW_SCORE) if layer.scored else box)


@action
def place(state: S, xyxy: Corners) -> S:
    held = selected(state)
    return held.layer.put(state, held.number, held.box.at(xyxy)) if held else state


@action
def finish(state: S, xyxy: Corners) -> S:
    """Let go of a box that is being drawn."""
    if not (held := selected(state)):
        return state
    return held.layer.put(state, held.number, held.layer.finished(state, held.box.at(xyxy)))


@action
def add_whole(state: S, layer: str, xyxy: Corners) -> S:
    return finish(add(state, layer, xyxy), xyxy)


@action
def delete(state: S) -> S:
    held = selected(state)
    if not held or not held.layer.deletable:
        return state
    return held.layer.put(state, held.number, None).but(selected="")


@action
def set_class(state: S, class_id: Index) -> S:
    if class_id >= len(state.scene.names):
        raise Refused("This scene has no such class.")
    state, held = state.but(pen=class_id), selected(state)
    if not held or not held.layer.classed:
        return state
    look = 0 if held.box.look == RIDER else held.box.look
    return held.layer.put(state, held.number, held.box._replace(class_id=class_id, look=look))


@action
def set_score(state: S, name: BoxName, score: Fraction) -> S:
    held = selected(state.but(selected=name))
    return held.layer.put(state, held.number, held.box._replace(score=score)) if held else state

"""Drawing, moving and deleting boxes, in any lesson.

A box is named "layer:index". The layer is "objects" or "candidates" of the scene, or any
State field that holds a tuple of boxes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from detection_core import pairwise_iou
from detection_core.boxes import Floats
from detection_core.street.figures import LOOKS, RIDER

from ..lesson import S
from ..scene.candidates import candidates_of, with_candidate
from ..scene.model import Box, Fraction, Index, Pixel

CORNERS: TypeAdapter[tuple[float, float, float, float]] = TypeAdapter(
    tuple[Pixel, Pixel, Pixel, Pixel]
)
SPOT: TypeAdapter[tuple[float, float]] = TypeAdapter(tuple[Fraction, Fraction])  # on a tile
INDEX: TypeAdapter[int] = TypeAdapter(Index)
NEW_SCORE = 0.9


def distance_to_edges(xyxy: Floats, point: tuple[float, float]) -> Floats:
    """How far a click is from each box's outline."""
    return np.asarray(abs(((xyxy - point * 2) * [1, 1, -1, -1]).max(axis=1)))


class Fixed:
    """Marks a layer whose boxes can be moved but not deleted."""


def _listed(state: S, layer: str) -> Sequence[Box]:
    boxes = state.scene.objects if layer == "objects" else getattr(state, layer, ())
    return boxes if isinstance(boxes, tuple) and all(isinstance(b, Box) for b in boxes[:1]) else ()


def selected_box(state: S) -> Box | None:
    layer = state.selected.partition(":")[0]
    index = state.selection(layer) if layer else None
    if index is None:
        return None
    if layer == "candidates":
        candidates = candidates_of(state.scene)
        row = candidates.row_of(index)
        return None if row is None else candidates.box(row)
    boxes = _listed(state, layer)
    return boxes[index] if index < len(boxes) else None


def can_delete(state: S) -> bool:
    field = type(state).model_fields.get(state.selected.partition(":")[0])
    return selected_box(state) is not None and not (field and Fixed in field.metadata)


def _write(state: S, box: Box | None) -> S:
    """Replace the selected box, or delete it with None."""
    layer, _, number = state.selected.partition(":")
    index = int(number)
    if layer == "candidates":
        return state.but(scene=with_candidate(state.scene, index, box))
    boxes = _listed(state, layer)
    boxes = (*boxes[:index], *([box] if box else []), *boxes[index + 1 :])
    if layer != "objects":
        return state.but(**{layer: boxes})
    # The network's candidates follow the objects, so edits to its earlier ones no longer apply.
    changed = state.scene.changed if state.scene.source == "file" else ()
    return state.but(scene=state.scene.but(objects=boxes, changed=changed, own=True))


def add(state: S, layer: str, xyxy: Any) -> S:
    """A full layer gives up its last box."""
    scene = state.scene
    box = Box.spanning(CORNERS.validate_python(xyxy), class_id=min(state.pen, len(scene.names) - 1))
    if layer == "candidates":
        index = candidates_of(scene).first_drawn + len(scene.drawn)
        box = box._replace(score=NEW_SCORE)
    elif layer == "objects":
        index = len(scene.objects)
    else:
        limits = type(state).model_fields[layer].metadata
        most = min(rule.max_length for rule in limits if hasattr(rule, "max_length"))
        index = min(len(_listed(state, layer)), most - 1)
    return _write(state.but(selected=f"{layer}:{index}", point=None), box)


def fill(state: S, xyxy: Any) -> S:
    """Finish drawing a box. On a street it gets a figure, unless it labels a painted one."""
    state = place(state, xyxy)
    box, scene = selected_box(state), state.scene
    if box is None or state.selection("objects") is None or scene.picture != "street":
        return state
    if np.any(pairwise_iou([box.xyxy], [other.xyxy for other in scene.figures]) > 0.4):
        return state
    return _write(state, box._replace(look=(17 * len(scene.objects) + 2) % LOOKS))


def place(state: S, xyxy: Any) -> S:
    box = selected_box(state)
    return _write(state, box.at(CORNERS.validate_python(xyxy))) if box else state


def delete(state: S, _: Any) -> S:
    return _write(state, None).but(selected="") if can_delete(state) else state


def select(state: S, name: Any) -> S:
    state = state.but(selected=name, point=None if name else state.point)
    box = selected_box(state)
    return state.but(pen=box.class_id) if box and has_class(state) else state


def has_class(state: S) -> bool:
    return state.selected.startswith(("objects:", "candidates:"))


def set_class(state: S, class_id: Any) -> S:
    state = state.but(pen=class_id)
    box = selected_box(state)
    if box is None or not has_class(state):
        return state
    look = 0 if box.look == RIDER else box.look
    return _write(state, box._replace(class_id=state.pen, look=look))


def set_score(state: S, score: Any) -> S:
    box = selected_box(state)
    return _write(state, box._replace(score=score)) if box else state


ACTIONS = {
    "select": select,
    "place": place,
    "fill": fill,
    "delete": delete,
    "class": set_class,
    "score": set_score,
}

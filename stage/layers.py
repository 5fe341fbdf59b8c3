"""Layers: the sets of boxes that a user can drag. A box is named "layer:index"."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from detection_core import pairwise_iou
from detection_core.files.rows import MAX_OBJECTS
from detection_core.street.drawings import LOOKS

from .refusal import Refused
from .scene.boxes import Box
from .scene.pictures import MAX_FIGURES, Boxes
from .scene.scene import MAX_DRAWN


class Layer(Protocol):
    """Where some boxes lie in a state. A lesson lists its own in `State.layers`."""

    deletable: bool = False
    classed: bool = False
    scored: bool = False

    def box(self, state: Any, index: int) -> Box | None: ...

    def put(self, state: Any, index: int, box: Box | None) -> Any:
        """The state with this box moved or added, or deleted by None."""

    def new_index(self, state: Any) -> int:
        """Where a newly drawn box goes."""
        return 0

    def finished(self, state: Any, box: Box) -> Box:
        """A newly drawn box, as it should be once it is let go."""
        return box


def _spliced(boxes: Boxes, index: int, box: Box | None) -> Boxes:
    return (*boxes[:index], *([box] if box else []), *boxes[index + 1 :])


@dataclass
class FieldLayer(Layer):
    """A field of the state that holds a tuple of boxes. When full, it gives up its last."""

    field: str
    most: int = 1
    deletable: bool = False

    def box(self, state: Any, index: int) -> Box | None:
        return next(iter(getattr(state, self.field)[index:]), None)

    def put(self, state: Any, index: int, box: Box | None) -> Any:
        return state.but(**{self.field: _spliced(getattr(state, self.field), index, box)})

    def new_index(self, state: Any) -> int:
        return min(len(getattr(state, self.field)), self.most - 1)


class ObjectLayer(Layer):
    """The scene's true boxes."""

    deletable = classed = True

    def box(self, state: Any, index: int) -> Box | None:
        return next(iter(state.scene.objects[index : index + 1]), None)

    def put(self, state: Any, index: int, box: Box | None) -> Any:
        objects = _spliced(state.scene.objects, index, box)
        if len(objects) > (most := MAX_FIGURES if state.scene.is_street else MAX_OBJECTS):
            raise Refused(f"This picture holds at most {most:,} objects.")
        return state.but(scene=state.scene.but(objects=objects))

    def new_index(self, state: Any) -> int:
        return len(state.scene.objects)

    def finished(self, state: Any, box: Box) -> Box:
        """On a street it gets a figure, unless it labels one that is there."""
        scene = state.scene
        figures = [figure.xyxy for figure in scene.figures]
        if not scene.is_street or np.any(pairwise_iou([box.xyxy], figures) > 0.4):
            return box
        return box._replace(look=(17 * len(scene.objects) + 2) % LOOKS)


class CandidateLayer(Layer):
    """The scene's candidates, by their numbers."""

    deletable = classed = scored = True

    def box(self, state: Any, index: int) -> Box | None:
        candidates = state.scene.candidates()
        row = candidates.row_of(index)
        return None if row is None else candidates.box(row)

    def put(self, state: Any, index: int, box: Box | None) -> Any:
        scene = state.scene
        changed, drawn, place = scene.changed, scene.drawn, index - scene.candidates().first_drawn
        if place < 0:
            changed = tuple((dict(changed) | {index: box}).items())
        else:
            drawn = _spliced(drawn, place, box)
        if max(len(changed), len(drawn)) > MAX_DRAWN:
            raise Refused(f"At most {MAX_DRAWN:,} candidates can be drawn or changed by hand.")
        return state.but(scene=scene.but(changed=changed, drawn=drawn))

    def new_index(self, state: Any) -> int:
        return int(state.scene.candidates().first_drawn) + len(state.scene.drawn)

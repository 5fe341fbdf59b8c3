"""The anchors, the view on show, and the handles by which an anchor is shaped."""

from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from detection_core import Grid, xyxy_to_cxcywh
from detection_core.anchors import KMeans, TrueBoxes
from detection_core.boxes import Floats, Size
from detection_core.files import Dataset
from detection_core.street import SIZE
from stage import kit as k

from . import data, plane

MOST = 9
GRIP = 24.0  # half the width of what takes hold of a dot, on a picture as large as the plane
Tab = Literal["fit", "shapes", "free"]
Side = Annotated[float, Field(gt=0, le=1)]  # as a fraction of the picture
Shape = tuple[Side, Side]
# Poor guesses, so that there is something to improve.
_WIDTHS = 240, 60, 130, 30, 200, 120, 310, 180, 30
_HEIGHTS = 130, 60, 40, 130, 210, 220, 40, 20, 20
GUESSES = tuple((w / SIZE[0], h / SIZE[1]) for w, h in zip(_WIDTHS, _HEIGHTS, strict=True))


def _stored(shapes: Floats) -> data.Shapes:
    return tuple((w, h) for w, h in shapes.clip(1e-6, 1).tolist())


class Handles(k.Layer):
    """Each anchor's dot: a corner of it on the picture, its point on the plane."""

    def box(self, state: "State", index: int) -> k.Box | None:
        if state.tab == "free" or index >= state.anchor_count:
            return None
        return k.Box.spanning(state.handles()[index].tolist())

    def put(self, state: "State", index: int, box: k.Box | None) -> "State":
        if box is None or index >= state.anchor_count:
            return state
        state, at = state.from_here(), xyxy_to_cxcywh(box.xyxy)[:2]
        size = np.array(state.size)
        if state.tab == "shapes":
            pixels = state.plane.shape(at) * size
            grain = 1 if min(state.plane.ends * size) >= 100 else 0.1
        else:
            pixels, grain = 2 * abs(at - state.centre), 1 if max(size) >= 100 else 0.1
        anchors = np.array(state.anchors)
        anchors[index] = np.maximum((pixels / grain).round(), 1) * grain / size
        return state.but(anchors=_stored(anchors))


class State(k.LessonState):
    tab: Tab = "fit"
    anchors: Annotated[tuple[Shape, ...], Field(min_length=1, max_length=MOST)] = GUESSES
    anchor_count: Annotated[int, Field(ge=1, le=MOST)] = 2
    grid_size: Annotated[int, Field(ge=1, le=19)] = 3
    boxes_of: Literal["streets", "scene"] = "streets"
    only_stride: Literal[0, 8, 16, 32, 64, 128] = 0  # 0 is all five grids
    subject: k.Index = 0  # the object last selected: taking hold of an anchor must not change it
    image: k.Index = 0  # of a data set

    layers: ClassVar = {"anchors": Handles()}

    @field_validator("anchors")
    @classmethod
    def _filled_up(cls, given: data.Shapes) -> data.Shapes:
        """A stop, or the Grid lesson, may name only the first few."""
        return (*given, *GUESSES[len(given) :])

    def but(self, **changes: Any) -> Self:
        layer, _, index = changes.get("selected", "").partition(":")
        return super().but(**({"subject": int(index)} if layer == "objects" else {}) | changes)

    def adopt(self, scene: k.Scene) -> Self:
        state = super().adopt(scene).but(anchors=self.from_here().anchors, step=0, subject=0)
        if not isinstance(scene.source, k.ManyImages):
            own = scene.objects and (scene.brought or self.tab == "shapes")
            return state.but(image=0, boxes_of="scene" if own else "streets")
        state = state.but(image=scene.source.pictured, boxes_of="scene", tab="shapes")
        if len(shapes := state.boxes.shape) and scene.source != self.scene.source:
            # The streets' guesses could lie far off the scale of these boxes.
            guesses = np.array(GUESSES) / np.max(GUESSES, axis=0) * shapes.max(axis=0)
            return state.but(anchors=_stored(guesses))
        return state

    def change_scene(self, chosen: Self) -> Self:
        """The view stays, so that choosing a scene shows its boxes there."""
        if not chosen.scene.is_one_picture or chosen.scene.brought:
            return chosen
        return chosen.but(tab=self.tab, boxes_of="scene" if self.tab == "shapes" else self.boxes_of)

    def after_click(self, point: k.Point) -> Self:
        """A data set's boxes have no grips, so a click picks the smallest under it."""
        shown = self.shown
        if self.tab == "shapes" or shown.editable:
            return self
        box = xyxy_to_cxcywh(shown.objects.xyxy)
        under = k.boxes_under(shown.objects.xyxy, point)
        return self.but(subject=int(under[box[under, 2:].prod(1).argmin()])) if len(under) else self

    def unanswered(self) -> Self:
        return self.but(step=0)

    def from_here(self) -> Self:
        """The anchors that k-means has reached become the user's own."""
        return self.but(anchors=(*_stored(self.shapes), *self.anchors[self.anchor_count :]), step=0)

    @property
    def dataset(self) -> Dataset | None:
        return self.scene.source.dataset if isinstance(self.scene.source, k.ManyImages) else None

    @property
    def image_index(self) -> int:
        return min(self.image, len(self.dataset.images) - 1) if self.dataset else 0

    @property
    def shown(self) -> data.Shown:
        return data.shown(self.scene, self.image_index)

    @property
    def size(self) -> Size:
        """Of the picture in whose pixels the anchors are given."""
        of_streets = self.tab == "shapes" and self.boxes_of == "streets"
        return SIZE if of_streets else self.shown.picture.size

    @property
    def index(self) -> int | None:
        """Of the object that is being talked about."""
        count = len(self.shown.objects)
        return min(self.subject, count - 1) if count else None

    @property
    def centre(self) -> Floats:
        """Where the anchors are drawn: on that object, else in the middle."""
        if self.index is None:
            return np.divide(self.size, 2)
        return xyxy_to_cxcywh(self.shown.objects.xyxy[self.index])[:2]

    @property
    def boxes(self) -> TrueBoxes:
        return data.of_streets() if self.boxes_of == "streets" else data.of_scene(self.scene)

    @property
    def plane(self) -> plane.Plane:
        return plane.plane_for(self.boxes, self.size)

    @property
    def run(self) -> KMeans | None:
        """None until k-means is asked for, so that a drag never waits for it."""
        if self.tab != "shapes" or self.step == 0:
            return None
        return data.clustered(self.boxes, self.anchors[: self.anchor_count])

    @property
    def shapes(self) -> Floats:
        """The anchors on show, as fractions of the picture."""
        if run := self.run:
            return run.rounds[self.step_of(len(run.rounds) - 1)].anchors
        return np.array(self.anchors[: self.anchor_count])

    @property
    def grid(self) -> Grid:
        """Its anchors are rounded as they are printed, so that their areas can be checked."""
        exact = self.shapes * self.size
        rounded = np.where(exact >= 20, exact.round(), exact.round(1)).clip(0.1)
        pixels = tuple((w, h) for w, h in rounded.tolist())
        return Grid(self.grid_size, self.size, max(1, len(self.shown.classes)), pixels)

    def handles(self) -> Floats:
        """(anchors, 4): a grip round each dot, wide enough for a finger."""
        if self.tab == "shapes":
            dots, reach = self.plane.spot(self.shapes), GRIP
        else:
            size, centre = np.array(self.size), self.centre
            inwards = np.where(centre > size / 2, -1, 1)  # the corner that has the most room
            dots = (centre + inwards * self.shapes * size / 2).clip(0, size)
            reach = GRIP * max(size / plane.SIZE)
        return np.hstack([dots - reach, dots + reach])


@k.action(undo=k.Undo.NONE)
def open_view(state: State, tab: Tab) -> State:
    return state.from_here().but(tab=tab, selected="", point=None, changed=bool(state.caption))


@k.action(undo=k.Undo.NONE)
def turn_to_image(state: State, number: k.Index) -> State:
    return state.but(image=max(0, number - 1), subject=0, point=None)


@k.action(undo=k.Undo.NONE)
def pick_object(state: State, number: k.Index) -> State:
    return state.but(subject=max(0, number - 1), point=None)

"""The lesson's settings."""

from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from detection_core import to_pixels
from detection_core.descent import MAX_STEPS
from stage import kit as k

COORDINATE_WEIGHT, NO_OBJECT_WEIGHT = 5, 0.5  # YOLOv1's
MIN_GRID, MAX_GRID = 3, 19
MAX_ERROR = 100
MAX_GAMMA = 5
START = (0.7, 0.1, 0.92, 0.36)  # of the race, in fractions of the picture


class Switch(NamedTuple):
    label: str
    field: str
    keyword: str


LOG_LOSS = Switch("Log-loss", "log_loss", "log_loss")
ROOTS = Switch("Square roots", "square_roots", "square_roots")
COORDINATES = Switch(f"Coordinates × {COORDINATE_WEIGHT}", "weigh_coordinates", "coordinate_weight")
NO_OBJECT = Switch(f"No object × {NO_OBJECT_WEIGHT}", "weigh_empty", "no_object_weight")
# Each view offers those that can change its numbers.
SWITCHES = {
    "one": (LOG_LOSS, ROOTS, COORDINATES, NO_OBJECT),
    "sizes": (ROOTS, COORDINATES),
    "grid": (LOG_LOSS, NO_OBJECT),
    "focal": (),
    "race": (),
}


class StartLayer(k.FieldLayer):
    """The race has a starting box even before the user has moved it."""

    def box(self, state: "State", index: int) -> k.Box | None:
        return None if index else state.starting_box


class State(k.LessonState):
    mode: Literal["one", "sizes", "grid", "focal", "race"] = "one"
    guess: tuple[k.ValidBox] = (k.Box(0, 0, 1, 1),)
    target: Annotated[int, Field(ge=0)] = 0  # the object whose label is compared
    present: bool = True
    pc: k.Fraction = 0.8
    # The predicted chances of the classes on screen.
    scores: tuple[k.Fraction, k.Fraction, k.Fraction] = (0.1, 0.85, 0.15)
    log_loss: bool = False
    weigh_coordinates: bool = False
    weigh_empty: bool = False
    square_roots: bool = False
    error: Annotated[int, Field(ge=0, le=MAX_ERROR)] = 30  # pixels too wide and too tall
    grid_size: Annotated[int, Field(ge=MIN_GRID, le=MAX_GRID)] = 7
    empty_pc: k.Fraction = 0.1
    gamma: Annotated[float, Field(ge=0, le=MAX_GAMMA)] = 0
    hard_pc: k.Fraction = 0.3  # with an object, for focal loss, which is about those not yet found
    start: Annotated[tuple[k.ValidBox, ...], Field(max_length=1)] = ()

    layers: ClassVar = {"guess": k.FieldLayer("guess"), "start": StartLayer("start")}

    def step_of(self, last: int) -> int:
        """The race opens at its start, where other lessons open at their end."""
        return min(self.step or 0, last)

    def at_step(self, step: int | None) -> Self:
        return super().at_step(MAX_STEPS if step is None else step)

    def after_select(self) -> Self:
        index = self.selection("objects")
        return self if index is None else self.but(target=index)

    def adopt(self, scene: k.Scene) -> Self:
        return super().adopt(scene).but(guess=guess_on(scene), start=(), target=0, present=True)

    def change_scene(self, chosen: Self) -> Self:
        return chosen.but(mode=self.mode)

    @property
    def target_index(self) -> int:
        """The last object stands in for a target that has been deleted."""
        return min(self.target, len(self.scene.objects) - 1)

    @property
    def starting_box(self) -> k.Box:
        if self.start:
            return self.start[0]
        return k.Box.spanning(to_pixels(START, self.scene.size).round().tolist())

    @property
    def coordinate_weight(self) -> float:
        return COORDINATE_WEIGHT if self.weigh_coordinates else 1

    @property
    def no_object_weight(self) -> float:
        return NO_OBJECT_WEIGHT if self.weigh_empty else 1

    @property
    def keywords(self) -> dict[str, Any]:
        """For `detection_loss`: the options that have a switch in this view."""
        return {each.keyword: getattr(self, each.keyword) for each in SWITCHES[self.mode]}


def guess_on(scene: k.Scene) -> tuple[k.Box]:
    """A prediction that is visibly off."""
    width, height = scene.size
    true = (
        scene.objects[0].xyxy
        if scene.objects
        else (0.3 * width, 0.5 * height, 0.6 * width, 0.8 * height)
    )
    moved = np.add(true, [0.17 * width, -0.24 * height, 0.1 * width, -0.12 * height])
    return (k.Box.spanning(moved.clip(0, scene.size * 2).round().tolist()),)

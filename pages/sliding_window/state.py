"""The lesson's settings, the sweep that they give, and moving the window."""

from functools import cache, lru_cache
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from detection_core import Detections, xyxy_to_cxcywh
from detection_core.boxes import Bools, Floats
from detection_core.learning import windows
from detection_core.learning.network import Network, as_input
from detection_core.pixels import Pixels
from detection_core.street import CLASS_NAMES
from stage import kit as k

LONG_SIDE = 800  # window sizes are for a picture whose long side is this
SMALLEST, LARGEST, SIZE_STEP = 140, 300, 20
MOST_STRIDES = 4
PASSES = 0.6
WORTH_SENDING = 0.1

WindowSize = Annotated[int, Field(ge=SMALLEST, le=LARGEST)]
Every = Annotated[int, Field(ge=1, le=MOST_STRIDES)]


class Window(k.Layer):
    """The window snaps to the sizes and places that the sweep visits."""

    def box(self, state: "State", index: int) -> k.Box:
        return k.Box.spanning(state.sweep.window)

    def put(self, state: "State", index: int, box: k.Box | None) -> "State":
        now = self.box(state, index)
        new, old = xyxy_to_cxcywh([(box or now).xyxy, now.xyxy])
        if not np.allclose(new[2:], old[2:], atol=1):
            steps = round(float(new[2:].mean()) * LONG_SIDE / max(state.scene.size) / SIZE_STEP)
            state = state.but(window=min(max(steps * SIZE_STEP, SMALLEST), LARGEST))
        return state.centred_on(new[:2])


class Scan(NamedTuple):
    """Every window of one size, scored."""

    picture: Pixels  # shrunk, so that the window is the classifier's crop
    x: Floats
    boxes: Floats  # (rows, columns, 4)
    scores: Floats


class Sweep(NamedTuple):
    """The windows that the stride visits, row by row, and how far the search has got."""

    scan: Scan
    every: int
    found: Detections
    current: int
    tried: int

    @property
    def cell(self) -> tuple[int, int]:
        """The current window's row and column in the output of one pass."""
        row, column = divmod(self.current, self.scan.boxes[:, :: self.every].shape[1])
        return row * self.every, column * self.every

    @property
    def window(self) -> list[float]:
        return list(self.found.xyxy[self.current].tolist())

    @property
    def stride(self) -> float:
        """In the picture's pixels, along its long side."""
        axis = int(np.argmax(self.scan.picture.shape[1::-1]))
        side = float(self.found.xyxy[0, 2 + axis])
        return side / windows.WINDOW * windows.STRIDE * self.every

    @property
    def passed(self) -> Bools:
        return (self.found.score >= PASSES) & (np.arange(len(self.found)) < self.tried)

    def nearest(self, point: Floats) -> int:
        centres = xyxy_to_cxcywh(self.found.xyxy)[:, :2]
        return int(np.linalg.norm(centres - point, axis=1).argmin())


class State(k.LessonState):
    mode: Literal["crops", "layers", "pass", "work"] = "crops"
    window: WindowSize = 240
    every: Every = 1  # the stride, in the network's own strides
    boxes: bool = False
    # Where the window rests once the sweep is over.
    centre: tuple[k.Fraction, k.Fraction] = (0.22, 0.76)

    layers: ClassVar = {"window": Window()}

    @property
    def shrunk(self) -> tuple[int, int]:
        size = self.scene.size
        return windows.input_size(size, self.window * max(size) / LONG_SIDE)

    @property
    def sweep(self) -> Sweep:
        scan, every = _scan(self.scene, self.shrunk), self.every
        found = windows.as_detections(scan.boxes[::every, ::every], scan.scores[::every, ::every])
        step = self.step_of(len(found) - 1)
        sweep = Sweep(scan, every, found, step, step + 1 if self.mode == "crops" else len(found))
        if self.step is None:
            return sweep._replace(current=sweep.nearest(np.multiply(self.centre, self.scene.size)))
        return sweep

    def centred_on(self, centre: Floats) -> Self:
        state = self.but(centre=np.clip(centre / self.scene.size, 0, 1).tolist())
        return state if state.step is None else state.but(step=state.sweep.nearest(centre))

    def after_click(self, point: k.Point) -> Self:
        return self.centred_on(np.array(point))


@cache
def classifier() -> Network:
    return Network.load(windows.LAYERS, k.ASSETS / "classifier.npz")


@lru_cache(maxsize=32)
def _scan(scene: k.Scene, shrunk: tuple[int, int]) -> Scan:
    picture = scene.pixels(shrunk)
    x = as_input([picture])[0]
    scores = windows.score_all_windows(classifier(), x)
    return Scan(picture, x, windows.window_boxes(shrunk, scene.size), scores)


def _staying_put(old: State, new: State) -> State:
    """A step's number means another place once the windows change."""
    sweep, centre = old.sweep, np.multiply(old.centre, old.scene.size)
    if sweep.nearest(centre) != sweep.current:
        centre = xyxy_to_cxcywh(sweep.window)[:2]
    return new.centred_on(centre)


@k.action
def set_window(state: State, window: WindowSize) -> State:
    return _staying_put(state, state.but(window=window))


@k.action
def set_stride(state: State, every: Every) -> State:
    return _staying_put(state, state.but(every=every))


@k.action
def pick(state: State, spot: k.Spot) -> State:
    boxes = state.sweep.scan.boxes
    column, row = (np.multiply(spot, boxes.shape[1::-1]) * 0.9999).astype(int)
    return state.but(every=1).centred_on(xyxy_to_cxcywh(boxes[row, column])[:2])


@k.action
def send(state: State) -> k.Visit:
    sweep, scene = state.sweep, state.scene
    best_first = np.argsort(-sweep.found.score[: sweep.tried], kind="stable")
    worthy = best_first[sweep.found.score[best_first] >= WORTH_SENDING]
    found = sweep.found.take(worthy[: k.MAX_DRAWN])
    names = tuple(dict.fromkeys([*scene.names, *CLASS_NAMES]))
    drawn = [
        k.Box.spanning(xyxy, class_id=names.index(CLASS_NAMES[class_id]), score=round(score, 4))
        for xyxy, score, class_id in zip(
            found.xyxy.round(1).tolist(), found.score.tolist(), found.class_id, strict=True
        )
    ]
    which = f"best {len(found)} of the windows" if len(found) < len(worthy) else "windows"
    so_far = " so far" if sweep.tried < len(sweep.found) else ""
    caption = (
        f"The {which}{so_far} that score {WORTH_SENDING} or more. NMS thins them out, but it "
        "cannot change a window's shape."
    )
    windowed = k.Scene(
        title="Sliding windows",
        picture=scene.picture,
        names=names,
        objects=scene.objects,
        source=k.Drawn(by="windows"),
        drawn=tuple(drawn),
    )
    return k.Visit("nms", {"scene": windowed, "caption": caption})

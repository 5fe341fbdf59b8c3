"""Which number of which map is picked, and the actions that move the pick."""

from functools import lru_cache
from math import ceil
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from detection_core import Grid, xyxy_to_cxcywh
from detection_core.learning.detector import Detector
from detection_core.learning.layers import Conv
from detection_core.learning.network import as_input
from detection_core.learning.tracing import (
    Level,
    Maximum,
    WeightedSum,
    block_maximum,
    feature_maps,
    fields_behind,
    patch_under,
    weighted_sum,
)
from stage import kit as k

from ..cell import OUTPUTS
from ..state import DEEPEST, State, shown
from .mosaic import filled

COLOURS_IN = ("red", "green", "blue")
Channels = Annotated[list[k.Index], Field(min_length=1, max_length=64)]
Across = Annotated[int, Field(ge=1, le=64)]


class Probe(NamedTuple):
    levels: list[Level]
    depth: int
    channel: int
    row: int
    column: int
    working: WeightedSum | Maximum | None  # None for a pixel
    source: int  # the map of the layer before whose patch is on show
    fields: list[tuple[int, ...]]

    @property
    def level(self) -> Level:
        return self.levels[self.depth]

    @property
    def side(self) -> int:
        return len(self.level.maps)

    @property
    def channels(self) -> int:
        return int(self.level.maps.shape[2])

    @property
    def is_output(self) -> bool:
        return self.depth == len(self.levels) - 1

    @property
    def value(self) -> float:
        here = self.level.maps[self.row, self.column, self.channel]
        return self.working.value if self.working else float(here)


def layer_name(levels: list[Level], depth: int) -> str:
    if depth in (0, len(levels) - 1):
        return "output" if depth else "input"
    kind = type(levels[depth].layer)
    number = sum(type(level.layer) is kind for level in levels[: depth + 1])
    return f"{'conv' if kind is Conv else 'pool'} {number}"


def in_a_sentence(levels: list[Level], depth: int) -> str:
    return "the " * (depth in (0, len(levels) - 1)) + layer_name(levels, depth)


def map_name(levels: list[Level], depth: int, channel: int) -> str:
    if depth in (0, len(levels) - 1):
        return (OUTPUTS if depth else COLOURS_IN)[channel]
    return f"map {channel + 1}"


def full_name(levels: list[Level], depth: int, channel: int) -> str:
    return f"{layer_name(levels, depth)}, {map_name(levels, depth, channel)}"


def levels_of(detector: Detector, scene: k.Scene) -> list[Level]:
    """A photo's boxes do not change its pixels, so dragging one need not run the network."""
    return _levels(detector, scene if scene.is_street else scene.but(objects=()))


@lru_cache(maxsize=8)  # about 1.2 MB each
def _levels(detector: Detector, scene: k.Scene) -> list[Level]:
    return feature_maps(detector.network, as_input([scene.pixels(detector.input_size)])[0])


def _spot(state: State) -> k.Spot:
    if state.spot is not None:
        return state.spot
    if (index := k.focus(state)) is None:
        return 0.5, 0.5
    return state.as_spot(xyxy_to_cxcywh(state.scene.object_inside(index).xyxy[0])[:2].tolist())


def probe(state: State) -> Probe:
    """The designs differ in depth and width, so a pick that is too far takes the last there is."""
    levels = levels_of(shown(state).detector, state.scene)
    depth = min(state.depth, len(levels) - 1)
    level = levels[depth]
    side, _, count = level.maps.shape
    channel = source = min(state.channel, count - 1)
    column, row = Grid(side, (1, 1)).locate(_spot(state))[0].tolist()
    working: WeightedSum | Maximum | None = None
    if level.layer:
        patch = patch_under(level.layer, levels[depth - 1].maps, row, column)
        if isinstance(level.layer, Conv):
            working = weighted_sum(level, patch, channel)
            wanted = int(abs(working.shares).argmax()) if state.source is None else state.source
            source = min(wanted, len(working.shares) - 1)
        else:
            working = block_maximum(patch, channel)
    fields = fields_behind(levels[: depth + 1], row, column)
    return Probe(levels, depth, channel, row, column, working, source, fields)


def _middle(row: int, column: int, side: int) -> k.Spot:
    x, y = ((np.clip([column, row], 0, side - 1) + 0.5) / side).tolist()
    return x, y


@k.action
def go_to_layer(state: State, depth: k.Index) -> State:
    return state.but(depth=min(depth, DEEPEST), source=None)


@k.action
def open_layer(state: State, depth: k.Index, _: k.Spot) -> State:
    """With the weights whose maps were clicked."""
    return go_to_layer(state, depth).but(mode="inside", point=None, working=False)


@k.action
def go_to_map(state: State, number: k.Index) -> State:
    """Maps are numbered from 1."""
    return state.but(channel=max(number - 1, 0), source=None)


@k.action
def go_to_source(state: State, number: k.Index) -> State:
    return state.but(source=max(number - 1, 0))


@k.action
def pick_share(state: State, count: k.Index, spot: k.Spot) -> State:
    return state.but(source=int(spot[0] * count))


@k.action
def go_to_value(state: State, axis: Literal["row", "column"], index: k.Index) -> State:
    at = probe(state)
    place = {"row": at.row, "column": at.column, str(axis): index}
    return state.but(spot=_middle(place["row"], place["column"], at.side))


@k.action
def pick_value(
    state: State, depth: k.Index, channels: Channels, across: Across, spot: k.Spot
) -> State:
    """A click on a mosaic of these maps. An empty place in its last row picks the last map."""
    state = go_to_layer(state, depth)
    shape = np.array([across, ceil(len(channels) / across)])
    tile = np.minimum((shape * spot).astype(int), shape - 1)
    within = (shape * spot - tile) / filled(probe(state).side)
    channel = channels[min(tile[1] * across + tile[0], len(channels) - 1)]
    return state.but(channel=channel, spot=within.clip(0, 1).tolist(), working=True)


@k.action
def pick_output(state: State, channel: k.Index, spot: k.Spot) -> State:
    return go_to_layer(state, DEEPEST).but(channel=channel, spot=spot, working=True)


def _into_patch(state: State, at: Probe, i: int, j: int) -> State:
    if not at.working:
        return state
    patch, side = at.working.patch, len(at.levels[at.depth - 1].maps)
    spot = _middle(patch.rows[i], patch.columns[j], side)
    return state.but(depth=at.depth - 1, channel=at.source, source=None, spot=spot)


@k.action
def pick_in_patch(state: State, spot: k.Spot) -> State:
    at = probe(state)
    size = len(at.working.patch.rows) if at.working else 1
    j, i = Grid(size, (1, 1)).locate(spot)[0].tolist()
    return _into_patch(state, at, i, j)


@k.action
def trace_back(state: State) -> State:
    """To the number of the patch on show that counted most."""
    at = probe(state)
    if isinstance(at.working, WeightedSum):
        sizes = abs(at.working.products[..., at.source])
        return _into_patch(state, at, *divmod(int(sizes.argmax()), len(sizes)))
    return _into_patch(state, at, *at.working.winner) if at.working else state


@k.action
def follow(state: State, following: bool) -> State:
    return state.but(spot=None if following else _spot(state))


@k.action
def use_design(state: State, grid_size: Literal[3, 8, 19]) -> State:
    """Also leaves weights that are of another design, so that the choice shows."""
    at_the_end = probe(state).is_output
    state = state.but(grid_size=grid_size, depth=DEEPEST if at_the_end else state.depth)
    ships = grid_size == k.shipped_detector().grid_size and not state.current
    return state.but(weights="shipped" if ships else "run")


@k.action
def to_grid(state: State) -> k.Visit:
    at = probe(state)
    point = np.multiply(_middle(at.row, at.column, at.side), state.scene.size).tolist()
    return k.Visit("grid", {"scene": state.scene, "grid_size": state.grid.size, "point": point})

"""The view: the picture, the overview, the working and the sentence."""

import numpy as np

from detection_core import decode
from detection_core.learning.detector import activate
from detection_core.learning.tracing import Maximum, WeightedSum
from detection_core.learning.training import Checkpoint
from stage import kit as k

from ..state import State
from ..words import caveat, trouble
from .detail import detail
from .mosaic import NEGATIVE, POSITIVE, ZERO
from .overview import overview
from .probe import (
    Probe,
    follow,
    full_name,
    go_to_layer,
    go_to_map,
    go_to_source,
    go_to_value,
    in_a_sentence,
    layer_name,
    map_name,
    probe,
    to_grid,
    trace_back,
)
from .sheet import all_maps, close_up

LEDE = "What does each layer make of the picture? Drag an object, and watch its maps."
PHOTO_LEDE = "What does each layer make of the picture? Slide Layer, or click any map."
WORKING_LEDE = "How is one number made? Click any other, on a map or on the picture."


def inside(state: State, now: Checkpoint) -> k.Frame:
    at, scene, working = probe(state), state.scene, state.working
    marks, keys = _reach(state, at) if working else ([], [])
    lower = [all_maps(at)]
    if working:
        pixels = scene.pixels(now.detector.input_size)
        pixel = 0 if at.depth else int(pixels[at.row, at.column, at.channel])
        lower = [_place(state, at), detail(at, pixel)]
    legend = [
        *keys,
        k.key("solid", "true box") if scene.objects else None,
        k.key("fill", "above 0", POSITIVE),
        k.key("fill", "near 0", ZERO),
        k.key("fill", "below 0", NEGATIVE),
    ]
    name = full_name(at.levels, at.depth, at.channel)
    return k.Frame(
        scene.shown(),
        [*k.object_marks(scene, labelled=False, faded=True), *marks],
        [overview(at, working), *lower, trouble(state) or k.says(*_sentence(state, now, at))],
        _sliders(at),
        legend=[
            k.node("div.keys", *legend),
            close_up(at, scene.size[0] / scene.size[1], working),
        ],
        lede=WORKING_LEDE if working else LEDE if scene.is_street else PHOTO_LEDE,
        says=f"Inside the network: {name}" + f", row {at.row}, column {at.column}" * working,
        draws="objects",
    )


def _reach(state: State, at: Probe) -> tuple[list[k.Mark], list[k.Node]]:
    """Where the picked number lies and what it sees, with their keys."""
    size = state.scene.size * 2
    seen = np.array(at.fields[0]) / len(at.levels[0].maps) * size
    place = np.array(at.fields[-1]) / at.side * size
    marks: list[k.Mark] = [
        k.anchor(seen.tolist(), k.GOOD, weight=2.5, fill=0.15),
        k.truth(place.tolist(), k.INTERSECTION, weight=2, fill=0.35, faded=True),
    ]
    keys = [
        k.key("fill", "picked number", k.INTERSECTION),
        k.key("dotted", "receptive field", k.GOOD),
    ]
    if at.is_output:
        box = decode(activate(at.level.maps), state.grid).xyxy[at.row * at.side + at.column]
        marks.append(k.prediction(box.tolist(), k.INK, weight=2))
        keys.append(k.key("dashed", "this cell's box"))
    return marks, keys


def _sliders(at: Probe) -> list[k.Node]:
    layers = k.bind(go_to_layer, value=at.depth, low=0, high=len(at.levels) - 1, whole=True)
    maps = k.bind(go_to_map, value=at.channel + 1, low=1, high=at.channels, whole=True)
    numbered = f"{at.channel + 1} of {at.channels}"
    name = numbered if at.depth and not at.is_output else map_name(at.levels, at.depth, at.channel)
    return [
        k.slider("Layer", layers, layer_name(at.levels, at.depth), means="network layer"),
        k.slider("Map", maps, name, means="feature maps"),
    ]


def _place(state: State, at: Probe) -> k.Node:
    limits = {"low": 0, "high": at.side - 1, "whole": True}
    source = None
    if isinstance(at.working, WeightedSum):
        count = len(at.working.shares)
        bound = k.bind(go_to_source, value=at.source + 1, low=1, high=count, whole=True)
        source = k.number("From map", bound)
    name = full_name(at.levels, at.depth, at.channel)
    return k.node(
        "div.group.picked-place",
        # Not `k.tint`, which would explain "map" as mAP.
        k.node("h2", k.node("span.tint", name, style=f"--tint:{k.INTERSECTION}")),
        k.number("Row", k.bind(go_to_value, "row", value=at.row, **limits)),
        k.number("Column", k.bind(go_to_value, "column", value=at.column, **limits)),
        source,
        k.switch("Follow the object", k.bind(follow, value=state.spot is None)),
        k.button(
            "Trace back",
            trace_back,
            title="Go to the number of this patch that counted most",
            disabled=not at.depth,
        ),
        k.button("✕", k.set_field, "working", None, False, aria_label="Back to all maps"),
    )


def _of_the_layer(at: Probe) -> str:
    before = in_a_sentence(at.levels, at.depth - 1)
    if at.is_output:
        what = "These eight maps are taught to match the labels."
    elif isinstance(at.working, Maximum):
        what = f"Each of these is one of {before}'s maps, at half the width and height."
    else:
        what = f"Each of these is brightest where its own kernel responds most to {before}."
    return f"{what} Click one to see how a number is made."


def _of_the_number(at: Probe) -> str:
    (x1, y1, x2, y2), side = at.fields[0], len(at.levels[0].maps)
    sees = f"This number depends on {x2 - x1} × {y2 - y1} of the {side} × {side} pixels."
    if (x2 - x1, y2 - y1) == (side, side):
        sees = "This number depends on the whole picture."
    if at.is_output:
        how = "No ReLU here: these eight maps are taught to match the labels."
    elif not isinstance(at.working, WeightedSum):
        how = "Pooling keeps the largest of four, and forgets which it was."
    elif at.working.total < 0:
        how = "Its sum is below 0, so ReLU makes it 0."
    else:
        how = "Its sum is not below 0, so ReLU lets it through."
    return f"{sees} {how}"


def _sentence(state: State, now: Checkpoint, at: Probe) -> list[k.Child]:
    if not at.depth:
        return [
            f"The network is given only this: the picture squeezed to {at.side} × {at.side} "
            "pixels, with three numbers for each."
        ]
    link = k.button("See the labels on Grid", to_grid, style="inline") if at.is_output else None
    told = _of_the_number(at) if state.working else _of_the_layer(at)
    return [f"{told} {caveat(state, now)} ", link]

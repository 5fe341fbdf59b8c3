"""The whole network at a glance: a few maps of every layer."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from detection_core.learning.detector import Detector
from detection_core.learning.layers import MaxPool
from detection_core.learning.tracing import Level
from stage import kit as k

from ..cell import OUTPUT_COLOURS, OUTPUTS
from .mosaic import filled, image, mosaic
from .probe import Probe, layer_name, levels_of, open_layer, pick_value

WIDTH, TOP, PITCH = 800, 32, 51
SHOWN = 4  # maps of each layer
NAMED = PITCH + 20  # an output map, with its name beside it
SEEN = "#2fe39b"  # the receptive field's green, light enough for the dark maps


def _size(level: Level) -> str:
    return "×".join(map(str, level.maps.shape))


def _outline(x: float, y: float, size: float, xyxy: Sequence[float], colour: str) -> k.Node:
    """`xyxy` is in shares of a map of this size. It is never too small to find."""
    x1, y1, x2, y2 = (size * share for share in xyxy)
    grow = max(0.0, 5 - (x2 - x1)) / 2
    left, top, right, bottom = x + x1 - grow, y + y1 - grow, x + x2 + grow, y + y2 + grow
    path = f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}z"
    return k.node("path.over", d=path, stroke=colour)


def picked(at: Probe, x: float, y: float, size: float, number: bool) -> list[k.Node]:
    """A frame round the picked map, and one round its picked `number`."""
    frame = k.node("rect.chosen", x=x - 1, y=y - 1, width=size + 2, height=size + 2, rx=2)
    place = [edge / at.side for edge in at.fields[-1]]
    return [frame, _outline(x, y, size, place, k.INTERSECTION)] if number else [frame]


def _described(levels: list[Level]) -> str:
    return ", ".join(f"{layer_name(levels, i)} {_size(each)}" for i, each in enumerate(levels))


class Column(NamedTuple):
    """The maps of one layer that are on show."""

    side: int
    pools: bool
    left: float
    channels: tuple[int, ...]

    @property
    def size(self) -> float:
        return PITCH * filled(self.side)

    def corner(self, channel: int) -> tuple[float, float]:
        across, down = divmod(self.channels.index(channel), SHOWN)
        return self.left + across * NAMED, TOP + down * PITCH


def _columns(at: Probe) -> tuple[Column, ...]:
    """Only the last place changes its map, so that the others hold still during a drag."""
    wanted = {at.depth: at.channel, at.depth - 1: at.source}
    for depth, level in enumerate(at.levels):
        if isinstance(level.layer, MaxPool):  # it shows the maps of the layer that it pools
            wanted[depth] = wanted[depth - 1] = wanted.get(depth, wanted.get(depth - 1, 0))
    lefts = np.linspace(6, WIDTH - 2 * NAMED, len(at.levels)).round().tolist()
    columns = []
    for depth, (level, left) in enumerate(zip(at.levels, lefts, strict=True)):
        some = (*range(SHOWN - 1), max(wanted.get(depth, 0), SHOWN - 1))
        side, _, count = level.maps.shape
        channels = tuple(range(count)) if count <= len(OUTPUTS) else some
        columns.append(Column(side, isinstance(level.layer, MaxPool), left, channels))
    return tuple(columns)


@lru_cache(maxsize=32)
def _stacked(level: Level, channels: tuple[int, ...]) -> str:
    return mosaic(level.maps[..., channels], 1, pixels=level.layer is None)


def _column(at: Probe, depth: int, column: Column) -> Iterator[k.Node]:
    level, left, channels = at.levels[depth], column.left, column.channels
    for first in range(0, len(channels), SHOWN):
        some = channels[first : first + SHOWN]
        picks = k.picks(pick_value, depth, some, 1)
        x, y = column.corner(some[0])
        yield image(_stacked(level, some), x, y, PITCH, len(some) * PITCH, **picks)
    more = level.maps.shape[2] - len(channels)
    middle, below = left + PITCH // 2 - 2, f"+{more} more" if more else "R, G, B"
    if depth == len(at.levels) - 1:
        middle, below = left + NAMED - 10, "the Grid lesson's eight"
        for channel, colour in enumerate(OUTPUT_COLOURS):
            x, y = column.corner(channel)
            yield k.node("text.name", OUTPUTS[channel], x=x + PITCH + 7, y=y + 25)
            yield k.node("rect", x=x + PITCH, y=y + 30, width=14, height=3, fill=colour)
    elif channels[-1] >= SHOWN:
        x, y = column.corner(channels[-1])
        yield k.node("text.number", str(channels[-1] + 1), x=x + 10, y=y + 12)
    name = "text.name.here" if depth == at.depth else "text.name"
    yield k.node(name, layer_name(at.levels, depth), x=middle, y=11)
    yield k.node("text.small", _size(level), x=middle, y=25)
    yield k.node("text.small", below, x=middle, y=TOP + min(SHOWN, len(channels)) * PITCH + 9)


def _fields(at: Probe, columns: Sequence[Column]) -> Iterator[k.Node]:
    """On each earlier map, the part that the picked number depends on."""
    for depth, column in enumerate(columns[: at.depth]):
        field = [edge / column.side for edge in at.fields[depth]]
        pooled = depth == at.depth - 1 and columns[at.depth].pools
        for channel in [at.channel] if pooled else column.channels:
            yield _outline(*column.corner(channel), column.size, field, SEEN)


def _wire(before: Column, source: int, after: Column, channel: int) -> str:
    (x1, y1), (x2, y2) = before.corner(source), after.corner(channel)
    start, a = round(x1 + before.size), y1 + PITCH // 2 - 2
    # To reach the second four outputs, it passes below one of the first.
    b, bend = y2 + (PITCH // 2 if x2 == after.left else PITCH) - 2, (start + after.left) // 2
    return f"M{start} {a}C{bend} {a} {bend} {b} {after.left} {b}H{x2}"


@lru_cache(maxsize=128)
def _wires(columns: tuple[Column, ...], depth: int, channel: int, source: int) -> list[k.Node]:
    """A convolution reads every map of the layer before, and a pooling only one."""

    def into(index: int, target: int) -> str:
        before, after = columns[index - 1 : index + 1]
        sources = [target] if after.pools else before.channels
        return "".join(_wire(before, each, after, target) for each in sources)

    every = (into(i, c) for i, each in enumerate(columns) if i for c in each.channels[:SHOWN])
    wires = [k.node("path.wire", d="".join(every))]
    if depth:
        followed = _wire(columns[depth - 1], source, columns[depth], channel)
        wires.append(k.node("path.wire.lit", d=into(depth, channel)))
        wires.append(k.node("path.wire.followed", d=followed))
    return wires


def overview(at: Probe, working: bool) -> k.Node:
    columns = _columns(at)
    here = columns[at.depth]
    plot = k.node(
        "svg.plot",
        k.node("g", *_wires(columns, at.depth, at.channel, at.source)),
        *(k.node("g", *_column(at, depth, each)) for depth, each in enumerate(columns)),
        k.node("g", *(_fields(at, columns) if working else ())),
        *picked(at, *here.corner(at.channel), here.size, working),
        viewBox=f"0 0 {WIDTH} {TOP + SHOWN * PITCH + 13}",
        role="img",
        aria_label=_described(at.levels),
    )
    return k.node("div.overview", plot)


@lru_cache(maxsize=16)
def strip(detector: Detector, scene: k.Scene) -> k.Node:
    """Two maps of each layer, as a way in from the held-out scenes."""
    levels = levels_of(detector, scene)
    pitch = 420 / len(levels)
    size = min(pitch - 3, 37)
    title = "{} pixels in, {} numbers out. Click a layer to look inside."
    drawn = [k.node("text.name", title.format(*map(_size, (levels[0], levels[-1]))), x=210, y=11)]
    for depth, level in enumerate(levels):
        url, middle = mosaic(level.maps[..., :2], 1, pixels=not depth), (depth + 0.5) * pitch
        name = layer_name(levels, depth).split()[0]
        drawn += [
            image(url, middle - size / 2 + 1, 18, size, 2 * size, **k.picks(open_layer, depth)),
            k.node("text.small", name, x=round(middle), y=102),
        ]
    return k.node(
        "svg.plot.glance", *drawn, viewBox="0 0 420 104", role="img", aria_label=_described(levels)
    )

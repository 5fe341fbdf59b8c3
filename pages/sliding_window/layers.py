"""A diagram of fully connected layers becoming convolutions, and of where the stride comes from."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from detection_core.learning.layers import Conv, ReLU
from detection_core.learning.network import RGB, receptive_field, shapes
from detection_core.learning.windows import COURSE, LAYERS, STRIDE, WINDOW
from stage import kit as k

from .state import Sweep

WIDTH, COLUMN = 420, 70
TALLEST, WIDEST = 40, 62  # a block, in the diagram's units
TITLE, ROW = 18, 92  # the heights of a row's title, and of the whole row
BLOCK = {"fill": k.ACCENT, "fill_opacity": 0.3, "stroke": k.ACCENT}
LIT = {"fill": k.INTERSECTION, "stroke": k.INK, "stroke_width": 0.5}


class Block(NamedTuple):
    """The input, or a layer's output."""

    height: int
    width: int
    channels: int
    layers_done: int

    @property
    def in_head(self) -> bool:
        return self.layers_done > len(COURSE.features)

    @property
    def text(self) -> str:
        return f"{self.height}×{self.width}×{self.channels}"


def _blocks(width: int, height: int) -> list[Block]:
    return [Block(height, width, RGB, 0)] + [
        Block(shape.height, shape.width, shape.channels, done)
        for done, shape in enumerate(shapes(LAYERS, height, width), 1)
        if not isinstance(shape.layer, ReLU)
    ]


def _maker(block: Block) -> str:
    if not block.layers_done:
        return "input"
    layer = LAYERS[block.layers_done - 1]
    return f"{layer.kernel}×{layer.kernel} {'conv' if isinstance(layer, Conv) else 'pool'}"


def layers_panel(sweep: Sweep) -> list[k.Node]:
    flattened = shapes(COURSE.features, WINDOW, WINDOW)[-1]
    units = shapes(LAYERS, WINDOW, WINDOW)[len(COURSE.features)].channels
    sides = f"{flattened.height} × {flattened.width} × {flattened.channels}"
    blocks = _blocks(*sweep.scan.picture.shape[1::-1])
    diagram = k.node(
        "svg.plot",
        *_one_crop(),
        _row(2, "3. So the whole picture fits. Yellow is the window's part", blocks, sweep.cell),
        viewBox=f"0 0 {WIDTH} {3 * ROW + 4}",
        role="img",
        aria_label="The picture through the layers: " + ", ".join(each.text for each in blocks),
    )
    skipping = f" The slider skips {sweep.every - 1} in {sweep.every}." if sweep.every > 1 else ""
    return [
        diagram,
        k.note(
            f"Each of {units} fully connected units weighs all {sides} numbers. So does one "
            f"{sides} ",
            k.term("filter", "convolution filter"),
            ": the same sum.",
        ),
        k.says(
            f"Pooling sets the stride. It merges {STRIDE} columns into 1, so the next output is "
            f"{STRIDE} input pixels along: {sweep.stride / sweep.every:.0f} px of the picture."
            + skipping
        ),
    ]


@cache
def _one_crop() -> list[k.Node]:
    blocks = _blocks(WINDOW, WINDOW)
    makers = (
        k.node("text", _maker(block), x=_middle(place), y=3 * ROW, font_style="italic")
        for place, block in enumerate(blocks)
    )
    return [
        _row(0, "1. A classifier of one crop ends in fully connected layers", blocks, units=True),
        _row(1, "2. The same weights, as convolutions", blocks),
        k.node("g", *makers),
    ]


def _middle(place: int) -> float:
    return COLUMN * (place + 0.5)


def _row(
    index: int,
    title: str,
    blocks: Sequence[Block],
    lit: tuple[int, int] | None = None,
    units: bool = False,
) -> k.Node:
    """With `units`, the head is drawn as fully connected. `lit` is an output's row and column."""
    top = index * ROW
    level = top + TITLE + 2 + TALLEST / 2
    scale = min(WIDEST / blocks[0].width, TALLEST / blocks[0].height)
    drawn = [k.node("text", title, x=0, y=top + 12, text_anchor="start", font_weight=700)]
    edge = 0.0  # the right side of the block before
    for place, block in enumerate(blocks):
        middle, as_units = _middle(place), units and block.in_head
        width, height = max(block.width * scale, 6), max(block.height * scale, 6)
        left, upper = middle - width / 2, level - height / 2
        if as_units:
            drawn += _units(edge, middle, level)
        else:
            drawn += [_arrow(edge + 2, left - 2, level)] if place else []
            drawn.append(_rect(left, upper, width, height, BLOCK))
        if lit:
            x1, y1, x2, y2 = receptive_field(LAYERS[block.layers_done :], *lit).tolist()
            across, down = width / block.width, height / block.height
            size = max((x2 - x1) * across, 4), max((y2 - y1) * down, 4)
            drawn.append(_rect(left + x1 * across, upper + y1 * down, *size, LIT))
        text = f"{block.channels} units" if as_units else block.text
        drawn.append(k.node("text", text, x=middle, y=level + TALLEST / 2 + 14, font_size=12))
        edge = middle + width / 2
    return k.node("g", *drawn)


def _rect(x: float, y: float, width: float, height: float, paint: Mapping[str, object]) -> k.Node:
    x, y, width, height = (round(value, 1) for value in (x, y, width, height))
    return k.node("rect", x=x, y=y, width=width, height=height, **paint)


def _arrow(start: float, end: float, level: float) -> k.Node:
    path = f"M{start:.0f} {level}H{end:.0f}m-3 -3l3 3l-3 3"
    return k.node("path", d=path, fill="none", stroke=k.GREY)


def _units(start: float, middle: float, level: float) -> list[k.Node]:
    """A few units stand for them all, each joined to everything before it."""
    levels = [level + 10 * offset for offset in (-1.5, -0.5, 0.5, 1.5)]
    reach = [level + 4 * offset for offset in (-1.5, -0.5, 0.5, 1.5)]
    before = levels if middle - start > COLUMN - 4 else reach
    wires = "".join(f"M{start:.0f} {a}L{middle - 3:.0f} {b}" for a in before for b in levels)
    return [
        k.node("path", d=wires, stroke=k.GREY, stroke_width=0.6),
        *(k.node("circle", cx=middle, cy=y, r=3.5, **BLOCK) for y in levels),
    ]

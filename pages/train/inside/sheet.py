"""The picked layer: all of its maps, and one of them large, under the picture."""

from functools import lru_cache
from math import ceil

import numpy as np

from detection_core import Grid
from detection_core.learning.detector import activate
from detection_core.learning.tracing import Level
from stage import kit as k

from ..cell import OUTPUT_COLOURS, OUTPUTS
from .mosaic import filled, image, mosaic
from .overview import picked
from .probe import Probe, full_name, in_a_sentence, pick_output, pick_value

WIDTH, TALLEST = 800, 118  # of the sheet
LIKELY = 0.5  # pc


def all_maps(at: Probe) -> k.Node:
    down = 1 if at.channels <= len(OUTPUTS) else 2
    across = ceil(at.channels / down)
    pitch = min(WIDTH / across, TALLEST / down)
    width, height = across * pitch, down * pitch
    picks = k.picks(pick_value, at.depth, list(range(at.channels)), across)
    row, column = divmod(at.channel, across)
    plot = k.node(
        "svg.plot",
        image(_sheet(at.level, across), 0, 0, width, height, **picks),
        *picked(at, column * pitch, row * pitch, pitch * filled(at.side), number=False),
        viewBox=f"{(width - WIDTH) / 2 - 3} {(height - TALLEST) / 2 - 3} {WIDTH + 4} {TALLEST + 4}",
        aria_hidden="true",
    )
    name = in_a_sentence(at.levels, at.depth)
    title = k.heading(f"All {at.channels} ", k.term("feature maps"), f" of {name}")
    return k.node(
        "div.all-maps",
        k.stats(
            title if at.depth else k.heading("The picture, as 3 maps"),
            k.button("Work out one number", k.set_field, "working", None, True),
        ),
        plot,
    )


def close_up(at: Probe, shape: float, working: bool) -> k.Node:
    """The picked map, in the picture's own `shape`, so that the two can be compared."""
    if at.is_output:
        return _as_on_grid(at)
    height = 180
    width = round(height * min(shape, 2.2))
    spans, share = np.array([width, height] * 2), filled(at.side)
    x1, y1, x2, y2 = (np.array(at.fields[-1]) / at.side * spans).round(1).tolist()
    one = mosaic(at.level.maps[..., [at.channel]], 1, not at.depth, first=at.channel)
    picks = k.picks(pick_value, at.depth, [at.channel], 1)
    plot = k.node(
        "svg.plot",
        image(one, 0, 0, width / share, height / share, preserveAspectRatio="none", **picks),
        k.node("path.chosen", d=f"M{x1} {y1}H{x2}V{y2}H{x1}z") if working else None,
        viewBox=f"{(width - 420) / 2} 0 420 {height}",
        aria_hidden="true",
    )
    # Not `k.heading`, which would explain "map" as mAP.
    title = k.node("h2", f"{full_name(at.levels, at.depth, at.channel)}, enlarged")
    return k.node("div.close-up", title, plot)


@lru_cache(maxsize=16)
def _sheet(level: Level, across: int) -> str:
    return mosaic(level.maps, across, pixels=level.layer is None)


def _as_on_grid(at: Probe) -> k.Node:
    """The output, decoded and drawn the way that the Grid lesson draws a label."""
    y_hat, grid = activate(at.level.maps).reshape(-1, len(OUTPUTS)), Grid(at.side, (1, 1))
    cells, likely = k.all_cells(grid), y_hat[:, 0] >= LIKELY
    lines = np.array(k.grid_lines(grid).segments, float)
    frame = [
        k.Cloud(lines, 0.25 if at.side < 10 else 0, palette=[k.INK]),
        k.Cloud(grid.cell_xyxy(at.row, at.column)[None], 1, palette=[k.INK], weight=1),
    ]
    tiles = []
    for channel, colour in enumerate(OUTPUT_COLOURS):
        drawn = likely if channel else y_hat[:, 0] > 0.01
        values = y_hat[drawn, channel].clip(0)
        shading = k.Cloud(cells[drawn], values / values.max(initial=1), palette=[colour], weight=0)
        canvas = k.canvas([shading, *frame], grid.image_size)
        tile = k.tile(canvas, shape=1.8, **k.picks(pick_output, channel))
        name = k.node("span", OUTPUTS[channel])
        tiles.append(k.node("div.layer.lit" if channel == at.channel else "div.layer", name, tile))
    return k.node(
        "div.close-up",
        k.heading("Decoded, these are the Grid lesson's eight maps"),
        k.tiles(4, *tiles),
        k.note(f"Darker is larger. All but pc are blank where pc < {LIKELY}."),
    )

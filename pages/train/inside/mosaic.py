"""Feature maps as one small image, since a browser is slow to change many."""

from math import ceil

import numpy as np

from detection_core.boxes import Floats
from stage import kit as k

ZERO, POSITIVE, NEGATIVE = "#2a2150", "#ffb347", "#4cc3ff"
SHADES = 12  # from 0 to either extreme; few, so that the image packs small
CLEAR = 0  # in the palette, before the ramps
_RAMPS = (
    (NEGATIVE, "#2a5fa8", ZERO, "#b8432f", POSITIVE),
    *(("#000000", colour) for colour in ("#ff6b6b", "#5fe08a", "#74a9ff")),  # for the input
)
_LENGTH = 2 * SHADES + 1


def _ramp(colours: tuple[str, ...]) -> Floats:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    steps = np.linspace(-1, 1, _LENGTH)
    if ZERO in colours:  # most numbers are far below the largest, and would be lost in the dark
        steps = np.sign(steps) * abs(steps) ** 0.75
    places = (steps + 1) / 2 * (len(stops) - 1)
    return np.column_stack([np.interp(places, range(len(stops)), part) for part in stops.T])


_PALETTE = np.concatenate([_ramp(each) for each in _RAMPS]).round().astype(np.uint8).tobytes()


def colour_of(share: float) -> str:
    """Of a number that is this share, from -1 to 1, of the largest in its map."""
    start = 3 * round(SHADES * (1 + share))
    return "#" + _PALETTE[start : start + 3].hex()


def _layout(side: int) -> tuple[int, int, int]:
    """Every how many numbers a pixel is taken, the pixels for each, and the gap between maps."""
    skip, repeat = ceil(side / 80), ceil(18 / side)
    return skip, repeat, round(side / skip * repeat / 14)


def filled(side: int) -> float:
    """The share of its tile that a map fills. The gap lies to its right and below."""
    skip, repeat, gap = _layout(side)
    pixels = ceil(side / skip) * repeat
    return pixels / (pixels + gap)


def mosaic(maps: Floats, across: int, pixels: bool = False, first: int = 0) -> str:
    """Row by row, each shaded to its own extreme.

    `pixels` are shaded red, green and blue, from the `first` of those on.
    """
    skip, repeat, gap = _layout(len(maps))
    tiles = np.ascontiguousarray(maps[::skip, ::skip].transpose(2, 0, 1))
    count, down = len(tiles), ceil(len(tiles) / across)
    if pixels:
        ramps = _LENGTH * (1 + first + np.arange(count))[:, None, None]
        shades = (tiles + 2.5) * (SHADES / 2) + ramps
    else:
        largest = abs(tiles).max(axis=(1, 2), keepdims=True).clip(1e-12)
        shades = tiles * (SHADES / largest) + SHADES
    large = (shades.round().astype(np.uint8) + 1).repeat(repeat, 1).repeat(repeat, 2)
    pitch = large.shape[1] + gap
    spaced = np.full((down * across, pitch, pitch), CLEAR, np.uint8)
    spaced[:count, :-gap, :-gap] = large
    rows = spaced.reshape(down, across, pitch, pitch).swapaxes(1, 2).reshape(down * pitch, -1)
    return k.image_url(rows, bytes(3) + (_PALETTE if pixels else _PALETTE[: 3 * _LENGTH]))


def image(url: str, x: float, y: float, width: float, height: float, **more: str) -> k.Node:
    frame = {"x": x, "y": y, "width": width, "height": height}
    return k.node("image.maps", href=url, image_rendering="optimizeSpeed", **frame, **more)

"""Reducing the pictures of a drop, for the browser to keep."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from detection_core.boxes import Size
from detection_core.files import read_picture

from .. import items
from ..drawing.images import to_jpeg
from ..scene.pictures import MAX_SIDE
from .tray import Shot

MAX_PICTURES = 5_000
# The more that come at once, the smaller each is kept: (most pictures, longest side, quality).
_REDUCTIONS = ((20, MAX_SIDE, 90), (1_000, 800, 80), (MAX_PICTURES, 480, 70))


class Reduced(NamedTuple):
    shots: dict[str, Shot]
    damaged: dict[str, str]  # with the reason
    items: list[bytes]


def reduced(pictures: Mapping[str, bytes]) -> Reduced:
    if len(pictures) > MAX_PICTURES:
        raise ValueError(
            f"{len(pictures):,} pictures are over the limit of {MAX_PICTURES:,} at a time. "
            "The labels alone are enough for a score"
        )
    side, quality = next(rest for most, *rest in _REDUCTIONS if len(pictures) <= most)

    def reduce(data: bytes) -> tuple[Size, bytes] | str:
        try:
            image, size = read_picture(data, side)
        except ValueError as error:
            return str(error)
        return size, to_jpeg(image, quality)

    with ThreadPoolExecutor(min(2, os.cpu_count() or 1)) as pool:
        results = dict(zip(pictures, pool.map(reduce, pictures.values()), strict=True))
    good = {path: each for path, each in results.items() if not isinstance(each, str)}
    jpegs = [jpeg for _, jpeg in good.values()]
    names, holders = items.bundled(jpegs)
    return Reduced(
        {
            path: Shot(size, name)
            for (path, (size, _)), name in zip(good.items(), names, strict=True)
        },
        {path: each for path, each in results.items() if isinstance(each, str)},
        jpegs + holders,
    )

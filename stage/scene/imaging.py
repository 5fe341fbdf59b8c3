"""All that a scene needs of Pillow."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image

from detection_core.pixels import Pixels
from detection_core.street.artist import draw

from .. import items
from ..drawing.images import to_jpeg
from ..model import ASSETS
from .pictures import MAX_SIDE


def decoded(jpeg: bytes) -> Pixels:
    with Image.open(io.BytesIO(jpeg)) as image:
        return np.asarray(image.convert("RGB"))


def sprite(source: str) -> bytes:
    kind, _, name = source.partition("/")
    return _checked(items.get(name)) if kind == "item" else _built_in(source)


def _checked(jpeg: bytes) -> bytes:
    """Items come from browsers and saved files, so one may be anything."""
    if max(Image.open(io.BytesIO(jpeg), formats=["JPEG"]).size) > MAX_SIDE:
        raise ValueError("this is not a reduced picture")
    return jpeg


@lru_cache(maxsize=256)
def _built_in(source: str) -> bytes:
    if source.startswith("photo/"):
        return (ASSETS / source.removeprefix("photo/")).read_bytes()
    image = draw(source, backdrop_scale=4, figure_scale=4.5)
    if image.mode == "RGB":
        return to_jpeg(image)
    image.save(out := io.BytesIO(), "png", compress_level=3)
    return out.getvalue()

"""A scene's picture: as layers for the browser, and as pixels for a network."""

import base64
import io
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PIL import Image

from detection_core import street
from detection_core.boxes import Size
from detection_core.street.backdrop import draw_backdrop
from detection_core.street.figures import draw_figure

from . import store
from .model import ASSETS, NO_FIGURE, Box, Scene, as_objects

BLANK = "#dfe3ea"


class Layer(NamedTuple):
    source: str  # see `data_url`
    xyxy: Sequence[float]
    follows: str = ""  # the box that it moves with


class Picture(NamedTuple):
    size: Size
    layers: Sequence[Layer] = ()


def picture_of(scene: Scene) -> Picture:
    whole = (0, 0, *scene.size)
    if scene.picture == "upload":
        return uploaded_picture(scene.upload, scene.size)
    if scene.picture != "street":
        return Picture(scene.size, [Layer(f"photo/{scene.picture}", whole)])
    named = [(box, "") for box in scene.painted]
    named += [(box, f"objects:{index}") for index, box in enumerate(scene.objects)]
    figures = [
        Layer(f"figure/{box.class_id}/{box.look}", box.xyxy, name)
        for box, name in sorted(named, key=lambda entry: street.depth(entry[0].y2, entry[0].look))
        if box.look != NO_FIGURE
    ]
    return Picture(scene.size, [Layer(f"backdrop/{scene.backdrop}", whole), *figures])


def uploaded_picture(key: str, size: Size) -> Picture:
    upload = store.get(key)
    return Picture(
        size, [Layer(f"upload/{key}", (0, 0, *size))] if upload and upload.picture else []
    )


def encoded(image: Image.Image, form: str) -> bytes:
    out = io.BytesIO()
    image.save(out, form, **({"quality": 90} if form == "jpeg" else {"compress_level": 3}))
    return out.getvalue()


def as_url(data: bytes, form: str) -> str:
    return f"data:image/{form};base64,{base64.b64encode(data).decode()}"


def data_url(source: str) -> str:
    kind, _, name = source.partition("/")
    if kind == "upload":
        upload = store.get(name)
        return as_url(upload.picture if upload else b"", "jpeg")
    return _built_in(kind, name)


@lru_cache(maxsize=256)
def _built_in(kind: str, name: str) -> str:
    if kind == "photo":
        return as_url((ASSETS / f"{name}.jpg").read_bytes(), "jpeg")
    if kind == "backdrop":
        return as_url(encoded(draw_backdrop(int(name), 4).reduce(2), "jpeg"), "jpeg")
    class_id, look = map(int, name.split("/"))
    return as_url(encoded(draw_figure(class_id, look, 4.5).reduce(2), "png"), "png")


def pixels(scene: Scene, size: tuple[int, int]) -> Image.Image:
    """The picture squeezed to a network's input size."""
    if scene.picture == "street":
        return street_pixels(scene.backdrop, scene.figures, size)
    if scene.picture == "upload" and not uploaded_picture(scene.upload, size).layers:
        return Image.new("RGB", size, BLANK)
    return _photo_pixels(scene.picture, scene.upload, size)


@lru_cache(maxsize=64)
def street_pixels(backdrop: int, figures: tuple[Box, ...], size: tuple[int, int]) -> Image.Image:
    looks = tuple(box.look for box in figures)
    return street.render(street.Street(backdrop, as_objects(figures), looks), size)


@lru_cache(maxsize=64)
def _photo_pixels(name: str, key: str, size: tuple[int, int]) -> Image.Image:
    upload = store.get(key) if name == "upload" else None
    with Image.open(io.BytesIO(upload.picture) if upload else ASSETS / f"{name}.jpg") as image:
        return image.resize(size, Image.Resampling.BILINEAR)

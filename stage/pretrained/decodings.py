"""Every layer of DETR's decoder, with and without self-attention, and where each query looked."""

import io
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from detection_core import Detections
from detection_core.boxes import Floats, Ints, Size
from detection_core.pretrained import Detr
from detection_core.pretrained.detr import input_size

from .. import equipment
from ..model import ASSETS
from ..scene import detected
from ..scene.pictures import Photo
from ..scene.scene import Scene
from . import results

if TYPE_CHECKING:
    from PIL.Image import Image

LEVELS = 15  # of attention: enough to draw it, and it packs small


@dataclass(frozen=True, eq=False)
class Decodings:
    names: list[str]
    layers: list[list[Detections]]  # [whether self-attention is skipped][layer]
    levels: Ints  # (2, queries, layers, rows, columns)

    def look(self, skipped: bool, layer: int, query: int) -> Floats:
        """The attention on each patch, as a share of the most that any gets."""
        return np.asarray(self.levels[int(skipped), query, layer] / LEVELS)


def packed(detr: Detr, image: "Image", size: Size) -> bytes:
    """A job for the model's worker. It gives an .npz of about 60 kB."""
    memory = detr.encode(image, input_size(size))
    both = [detr.decode(memory, size, self_attention) for self_attention in (True, False)]
    xyxy, score, class_id = (
        np.array([[getattr(layer, column) for layer in each.detections] for each in both])
        for column in ("xyxy", "score", "class_id")
    )
    used = np.unique(class_id)
    looks = np.array([each.attention for each in both]).swapaxes(1, 2)
    np.savez_compressed(
        out := io.BytesIO(),
        names=np.array(detr.names)[used],
        xyxy=xyxy.astype(np.float32),
        score=score.astype(np.float32),
        class_id=np.searchsorted(used, class_id).astype(np.uint8),
        levels=(LEVELS * looks / looks.max((3, 4), keepdims=True)).round().astype(np.uint8, "C"),
    )
    return out.getvalue()


@lru_cache(maxsize=32)
def unpacked(data: bytes) -> Decodings:
    with np.load(io.BytesIO(data)) as arrays:
        runs = zip(arrays["xyxy"], arrays["score"], arrays["class_id"], strict=True)
        layers = [[Detections(*layer) for layer in zip(*run, strict=True)] for run in runs]
        return Decodings(arrays["names"].tolist(), layers, arrays["levels"])


@cache
def _stored(photo: str) -> bytes:
    return (ASSETS / "decoder" / photo).with_suffix(".npz").read_bytes()


def _asks(scene: Scene) -> list[results.Ask]:
    return [(scene.shown().sprites[0].source, scene.size)]


def known(scene: Scene) -> Decodings | None:
    """A bundled photo's are stored. The user's are there once `advance` has said so."""
    if isinstance(scene.picture, Photo):
        return unpacked(_stored(scene.picture.name))
    if not detected.has_photos(scene):
        return None
    [ask] = _asks(scene)
    data = equipment.current.decodings(ask[0]) or results.known(packed, [ask])[0]
    return unpacked(data) if data else None


def advance(scene: Scene) -> Decodings | None:
    """Keep the worker going on this scene's photo. Raises `Refused` if it cannot."""
    if not known(scene):
        results.advance(packed, _asks(scene))
    return known(scene)


def as_candidates(scene: Scene, found: Decodings) -> Scene:
    """The scene as Detect would leave it."""
    if isinstance(scene.picture, Photo):
        return detected.with_detr(scene)
    readings = [*found.layers[0], found.layers[1][-1]]
    return detected.with_detr(scene, detected.as_item(found.names, readings, scene.size))

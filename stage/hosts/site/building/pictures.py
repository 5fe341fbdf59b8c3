"""What the app has Pillow draw or decode, made ahead."""

import io
from collections.abc import Iterable

import numpy as np

from detection_core.street import drawings

from .... import equipment
from ....model import ASSETS
from ..running.serving import file_for
from .bundles import Files


def _pixels(source: str) -> bytes:
    np.savez_compressed(out := io.BytesIO(), pixels=equipment.current.pixels(source))
    return out.getvalue()


def ready_made(own_photos: Iterable[str]) -> Files:
    bundled = [f"photo/{path.name}" for path in sorted(ASSETS.glob("*.jpg"))]
    sprites = {
        file_for("sprites", source): equipment.current.sprite(source)
        for source in (*drawings.NAMES, *bundled)
    }
    return sprites | {file_for("pixels", each): _pixels(each) for each in (*bundled, *own_photos)}

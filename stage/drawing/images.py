"""Pictures as bytes. PNG is written here, since not every host has Pillow."""

import base64
import io
import struct
import zlib
from typing import TYPE_CHECKING

import numpy as np

from detection_core.pixels import Pixels

if TYPE_CHECKING:
    from PIL.Image import Image

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB, _INDEXED = 2, 3


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def to_png(pixels: Pixels, palette: bytes = b"") -> bytes:
    """RGB; or with a palette, one index for each pixel, where 0 is clear."""
    height, width = pixels.shape[:2]
    rows = np.zeros((height, 1 + pixels[0].size), np.uint8)  # each starts with 0: no filter
    rows[:, 1:] = pixels.reshape(height, -1)
    header = struct.pack(">IIBB3x", width, height, 8, _INDEXED if palette else _RGB)
    colours = [(b"PLTE", palette), (b"tRNS", b"\0")] if palette else []
    chunks = [(b"IHDR", header), *colours, (b"IDAT", zlib.compress(rows.data, 1)), (b"IEND", b"")]
    return _SIGNATURE + b"".join(_chunk(*each) for each in chunks)


def to_jpeg(image: "Image", quality: int = 90) -> bytes:
    image.save(out := io.BytesIO(), "jpeg", quality=quality)
    return out.getvalue()


def data_url(data: bytes) -> str:
    form = "png" if data.startswith(_SIGNATURE) else "jpeg"
    return f"data:image/{form};base64,{base64.b64encode(data).decode()}"


def image_url(pixels: Pixels, palette: bytes = b"") -> str:
    """For the `src` of an image in the panel."""
    return data_url(to_png(pixels, palette))

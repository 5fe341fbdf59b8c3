"""Resizing and pasting 8-bit pictures in numpy. Each rounds as Pillow 13 does, so the two agree."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, channels)
Sticker = NDArray[np.uint16]  # a cutout as two pictures: 255 - alpha, and colour × alpha
BITS = 22  # of a weight, which is a whole number


@lru_cache(maxsize=1024)
def _taps(old: int, new: int) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """For each new row, the old rows near it, and weights that fall off with distance."""
    reach, centres = max(old / new, 1), (np.arange(new)[:, None] + 0.5) * (old / new)
    rows = (centres - reach + 0.5).clip(0).astype(np.intp) + np.arange(int(2 * reach) + 1)
    weights = (1 - abs((rows - centres + 0.5) * (1 / reach))).clip(0) * (rows < old)
    whole = weights / weights.sum(axis=1, keepdims=True) * 2**BITS + 0.5
    return rows.clip(max=old - 1), whole.astype(np.int32)


def _stretched(pixels: Pixels, height: int) -> Pixels:
    rows, weights = _taps(len(pixels), height)
    pixels = np.ascontiguousarray(pixels)
    total = np.full((height, *pixels.shape[1:]), 2 ** (BITS - 1), np.int32)
    for row, weight in zip(rows.T, weights.T, strict=True):
        total += pixels[row] * weight[:, None, None]
    return (total >> BITS).astype(np.uint8)


def _widened(pixels: Pixels, width: int) -> Pixels:
    return _stretched(pixels.swapaxes(0, 1), width).swapaxes(0, 1)


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Bilinear, to (width, height). Rows go first where that saves much work."""
    width, height = size
    if len(pixels) - height > max(0, 2 * (pixels.shape[1] - width)):
        return _widened(_stretched(pixels, height), width)
    return _stretched(_widened(pixels, width), height)


def _over_255(products: NDArray[np.unsignedinteger]) -> Pixels:
    return ((products + 127) // 255).astype(np.uint8)


def resized_cutout(rgba: Pixels, size: tuple[int, int]) -> Pixels:
    """Colours are weighted by alpha, so that those of clear pixels do not bleed in."""
    if size == rgba.shape[1::-1]:
        return rgba
    weighted = _over_255(rgba * rgba[..., 3:].astype(np.uint16))
    weighted[..., 3] = rgba[..., 3]
    small = resized(weighted, size)
    colours = small[..., :3] * np.uint16(255) // np.maximum(small[..., 3:], 1)
    small[..., :3] = np.minimum(colours, 255)
    return small


def as_sticker(rgba: Pixels) -> Sticker:
    alpha = rgba[..., 3:].repeat(3, axis=2).astype(np.uint16)
    return np.stack([255 - alpha, rgba[..., :3] * alpha])


def paste(picture: Pixels, sticker: Sticker, x: int, y: int) -> None:
    """Lay it on `picture`, in place. It may reach past the edges."""
    sticker = sticker[:, max(-y, 0) :, max(-x, 0) :]
    under = picture[max(y, 0) :, max(x, 0) :][: sticker.shape[1], : sticker.shape[2]]
    shows_through, paint = sticker[:, : under.shape[0], : under.shape[1]]
    under[:] = _over_255(under * shows_through + paint)


def halved(pixels: Pixels) -> Pixels:
    """The mean of each 2 × 2 block."""
    rows = np.add(pixels[::2], pixels[1::2], dtype=np.uint16)
    small = np.empty((len(rows), rows.shape[1] // 2, rows.shape[2]), np.uint8)
    for channel in range(rows.shape[2]):  # numpy is slow along an axis of three
        small[..., channel] = (rows[:, ::2, channel] + rows[:, 1::2, channel] + 2) >> 2
    return small

"""Pictures as a viewer shows them: upright, in 8-bit sRGB, on white."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from .cut_jpeg import CutShortError, completed

MAX_MEGAPIXELS = 110
BAND = 64  # rows of the reduced picture that are made at once
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "AVIF")
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations
_DAMAGE = (OSError, SyntaxError, ValueError, TypeError, EOFError, RuntimeError, ImageCms.PyCMSError)


class Picture(NamedTuple):
    image: Image.Image  # reduced for showing
    size: tuple[int, int]  # of the upright original, which boxes are measured in


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise ValueError(f"it is over the limit of {MAX_MEGAPIXELS} megapixels") from None
    except CutShortError:
        raise ValueError("it is cut short, with much of the picture missing") from None
    except _DAMAGE:
        raise ValueError(f"it is damaged, or not one of {', '.join(FORMATS)}, HEIC") from None


def _opened(data: bytes) -> Image.Image:
    """With only its header read."""
    image: Image.Image
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
    except UnidentifiedImageError:
        # Not registered with Pillow, which would change it for the whole program.
        from pillow_heif import HeifImageFile

        image = HeifImageFile(io.BytesIO(data))  # type: ignore[no-untyped-call]
    if image.width * image.height > MAX_MEGAPIXELS * 10**6:
        raise Image.DecompressionBombError
    return image


def _upright_size(image: Image.Image, data: bytes) -> tuple[int, int]:
    if image.format in ("TIFF", "HEIF"):  # these are turned as they are opened
        return image.size
    # A PNG would decode all its pixels, to look for EXIF behind them.
    exif = image.getexif() if b"eXIf" in data else Image.Image.getexif(image)
    turned = exif.get(ExifTags.Base.Orientation) in _QUARTER_TURNS
    return (image.height, image.width) if turned else image.size


def picture_size(data: bytes) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    with _explained():
        return _upright_size(_opened(data), data)


def read_picture(data: bytes, longest_side: int = 1600) -> Picture:
    with _explained():
        image = _opened(data)
        deep_colour = image.mode == "RGB" and "RGB;16" in str(getattr(image, "tile", ""))
        size = _upright_size(image, data)
        image.draft(None, (longest_side, longest_side))  # a large JPEG is decoded small
        try:
            image.load()
        except OSError:
            if image.format not in ("JPEG", "MPO"):
                raise
            image = _opened(completed(data))
            image.draft(None, (longest_side, longest_side))
        image = _coarser(image, max(image.size) // (2 * longest_side))
        ImageOps.exif_transpose(image, in_place=True)
        return Picture(_as_seen(_brightened(image) if deep_colour else image, longest_side), size)


def _coarser(image: Image.Image, factor: int) -> Image.Image:
    """Band by band: converting, turning or resizing a huge picture whole would each copy it."""
    if factor < 2:
        return image
    mode = "I" if image.mode.startswith("I") else image.mode
    if mode != "I" and (image.has_transparency_data or mode in ("P", "1")):
        mode = "RGBA"
    (width, height), rows = image.size, BAND * factor
    small = Image.new(mode, (ceil(width / factor), ceil(height / factor)))
    for top in range(0, height, rows):
        band = image.crop((0, top, width, min(top + rows, height)))
        small.paste(band.convert(mode).reduce(factor), (0, top // factor))
    small.info.update(icc_profile=image.info.get("icc_profile"), exif=image.getexif().tobytes())
    return small


def _brightened(image: Image.Image) -> Image.Image:
    """Pillow keeps the top 8 of 16 bits of colour, which a camera's 12 bits barely reach."""
    top = int(np.max(image.getextrema()))
    return image.point(lambda value: value * 255 // top) if 0 < top < 64 else image


def _in_8_bits(image: Image.Image) -> Image.Image:
    """Data of 14 bits or fewer is stretched over the range that it uses, or it would look flat."""
    values = np.nan_to_num(np.asarray(image, np.float32), copy=False)
    low, high = float(values.min()), float(values.max())
    if image.mode == "F":
        low, high = 0, max(1, high)
    elif not 0 < high - low < 2**14:
        low, high = 0, 65535
    return Image.fromarray(((values - low) * (255 / (high - low)) + 0.5).clip(0, 255).astype("u1"))


def _as_seen(image: Image.Image, longest_side: int) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _in_8_bits(image)
    elif image.has_transparency_data or image.mode in ("P", "1"):
        image = image.convert("RGBA")
    image.thumbnail((longest_side, longest_side))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if profile and profile[16:20].strip() == image.mode.encode():
        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    image = image.convert("RGB")
    image.info.clear()  # nothing of the original, such as where it was taken, travels on
    return image

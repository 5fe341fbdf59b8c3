"""Pictures as a viewer shows them: upright, in 8-bit sRGB, on white."""

import io
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps

MAX_MEGAPIXELS = 110
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "AVIF")
PICTURE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".avif",
)
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations


class Picture(NamedTuple):
    image: Image.Image  # reduced for showing
    size: tuple[int, int]  # of the upright original, which boxes are measured in


def read_picture(data: bytes, longest_side: int = 1600) -> Picture:
    too_large = f"it is over the limit of {MAX_MEGAPIXELS} megapixels"
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=FORMATS)
        width, height = image.size
        if width * height > MAX_MEGAPIXELS * 10**6:
            raise Image.DecompressionBombError
        # Pillow turns a TIFF as it opens it, and any other format only when asked.
        orientation = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation)
        image.draft(None, (longest_side, longest_side))  # a large JPEG is decoded small
        ImageOps.exif_transpose(image, in_place=True)
        image = _as_seen(image, longest_side)
    except Image.DecompressionBombError:
        raise ValueError(too_large) from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, ImageCms.PyCMSError):
        raise ValueError(f"it is damaged, or not one of {', '.join(FORMATS)}") from None
    return Picture(image, (height, width) if orientation in _QUARTER_TURNS else (width, height))


def _as_seen(image: Image.Image, longest_side: int) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32), copy=False)
        white = 65535 if image.mode != "F" else max(1, values.max())
        image = Image.fromarray((values * (255 / white) + 0.5).clip(0, 255).astype(np.uint8))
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

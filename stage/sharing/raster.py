"""SVG to pixels. This runs in a worker process."""

import io

from PIL import Image
from resvg_py import svg_to_bytes

STEP_MILLISECONDS, END_MILLISECONDS = 900, 3_000


def svg_to_png(svg: str, zoom: float = 1) -> bytes:
    return svg_to_bytes(svg_string=svg, zoom=zoom)


def _image(svg: str) -> Image.Image:
    return Image.open(io.BytesIO(svg_to_png(svg))).convert("RGBA")


def svgs_to_gif(ground: str, overlays: list[str]) -> bytes:
    below = _image(ground)
    frames = [Image.alpha_composite(below, _image(svg)).convert("RGB") for svg in overlays]
    palette = frames[min(3, len(frames) - 1)].quantize(255)  # one for all, so that none flickers
    frames = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    durations = [STEP_MILLISECONDS] * (len(frames) - 1) + [END_MILLISECONDS]
    out = io.BytesIO()
    frames[0].save(out, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return out.getvalue()

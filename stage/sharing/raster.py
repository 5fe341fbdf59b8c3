"""SVG to pixels. This runs in a worker process."""

import io

from PIL import Image
from resvg_py import svg_to_bytes

STEP_MILLISECONDS, END_MILLISECONDS = 900, 3_000


def svg_to_png(svg: str, zoom: float = 1) -> bytes:
    return svg_to_bytes(svg_string=svg, zoom=zoom)


def svgs_to_gif(svgs: list[str]) -> bytes:
    frames = [
        Image.open(io.BytesIO(svg_to_png(svg)))
        .convert("RGB")
        .quantize(method=Image.Quantize.FASTOCTREE)
        for svg in svgs
    ]
    durations = [STEP_MILLISECONDS] * (len(frames) - 1) + [END_MILLISECONDS]
    out = io.BytesIO()
    frames[0].save(out, "gif", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return out.getvalue()

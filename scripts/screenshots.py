"""Rebuild the README's moving picture from the running app. `make screenshots` runs this."""

import io
import math

from PIL import Image
from playwright.sync_api import sync_playwright

from .browsers import launch
from .driving import Lab, Point
from .serving import ROOT, Server

SIZE = (880, 495)


def film(lab: Lab, path: list[Point]) -> list[Image.Image]:
    """Drag along a path, taking a frame at each point."""
    frames, mouse = [], lab.page.mouse
    mouse.move(*path[0])
    mouse.down()
    for point in path:
        mouse.move(*point)
        shot = Image.open(io.BytesIO(lab.settle().page.screenshot()))
        frames.append(shot.convert("RGB").resize(SIZE, Image.Resampling.LANCZOS))
    mouse.up()
    palette = frames[len(frames) // 2].quantize(255, Image.Quantize.FASTOCTREE)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def main() -> None:
    wave = [math.sin(math.pi * step / 15) for step in range(16)]
    with Server() as server, sync_playwright() as playwright:
        lab = Lab(launch(playwright).new_page(viewport={"width": 1280, "height": 720}), server.url)
        lab.open()
        frames = film(lab, [lab.at(592 - 130 * share, 294 - 170 * share) for share in wave])
        lab.press("Reset").visit("IoU")
        frames += film(lab, [lab.at(570 - 80 * share, 270 + 45 * share) for share in wave])
        slider = lab.visit("Non-max suppression").slider("IoU threshold")
        frames += film(lab, [lab.across(slider, 0.5 + 0.4 * share) for share in wave])
    path = ROOT / "docs" / "demo.gif"
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=180, loop=0)


if __name__ == "__main__":
    main()

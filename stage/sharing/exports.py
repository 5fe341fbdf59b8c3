"""The stage as SVG, PNG and GIF, and the candidates that its scripts read."""

from collections.abc import Callable
from threading import Lock

from detection_core.files import write_boxes

from .. import workers
from ..lesson import Frame
from ..scene.scene import Scene

MAX_GIF_FRAMES = 100

_typesetting = Lock()  # it is plain Python, so many threads at it would starve all the others


def to_svg(frame: Frame) -> str:
    from .figures.sheet import Sheet

    with _typesetting:
        sheet = Sheet([frame])
        return sheet.svg([*sheet.ground(), *sheet.overlay(0)])


def to_png(frame: Frame) -> bytes:
    from .raster import svg_to_png

    return workers.exports.run(svg_to_png, to_svg(frame), 2)


def to_gif(frame_at: Callable[[int], Frame], last_step: int) -> bytes:
    """Every step, or of too many the first ones and the last."""
    from .figures.sheet import Sheet
    from .raster import svgs_to_gif

    steps = [*range(min(last_step, MAX_GIF_FRAMES - 1)), last_step]
    with _typesetting:
        sheet = Sheet([frame_at(step) for step in steps])
        ground = sheet.svg(sheet.ground())
        overlays = [sheet.svg(sheet.overlay(index)) for index in range(len(steps))]
    return workers.exports.run(svgs_to_gif, ground, overlays)


def candidates_csv(scene: Scene) -> bytes:
    found = scene.candidates().found
    return write_boxes("csv", found, scene.names, scene.picture.name, scene.size)

"""Marks to SVG nodes: the one painter behind both the screen and the exports."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np

from detection_core.boxes import Size

from ..scene.pictures import BLANK, Picture
from .labels import LabelPlacer
from .marks import Cloud, Dot, Label, Lines, Mark, Rect, Region, Ruler
from .nodes import Node

DASHES = {"dashed": (3.2, 1.8), "dotted": (0.1, 2)}  # in line widths
MAX_LABELS = 40
DOT_RADIUS = 5.5
CLOUD_UNITS = 8_000  # a cloud's corners travel as int16, in this many parts of the picture


class Painter:
    """Paints in units of `1 / scale` pixels, chosen so that text and lines keep their size."""

    def __init__(self, size: Size, scale: float) -> None:
        self.scale = scale
        self.width, self.height = size[0] * scale, size[1] * scale

    def _scaled(self, values: Sequence[float]) -> list[float]:
        return [round(value * self.scale, 2) for value in values]

    def _frame(self, xyxy: Sequence[float]) -> dict[str, Any]:
        x1, y1, x2, y2 = xyxy
        tenths = 10 * self.scale  # more digits would be a third of a frame's bytes
        x, y = round(x1 * tenths), round(y1 * tenths)
        width, height = max(round(x2 * tenths) - x, 1), max(round(y2 * tenths) - y, 1)
        return {"x": x / 10, "y": y / 10, "width": width / 10, "height": height / 10}

    def picture(self, picture: Picture) -> list[Node]:
        ground = ["rect", {"width": self.width, "height": self.height, "fill": BLANK}]
        images = []
        for sprite in picture.sprites:
            attributes = self._frame(sprite.xyxy) | {"preserveAspectRatio": "none"}
            images.append(
                ["image", attributes | {"source": sprite.source, "data-follows": sprite.follows}]
            )
        wash = {"width": self.width, "height": self.height, "fill": "#fff", "opacity": picture.wash}
        return [ground, *images[:1], ["rect", wash], *images[1:]]

    def marks(self, marks: Sequence[Mark]) -> list[Node]:
        """Everything but the clouds. Labels are placed for the last mark first."""
        shapes: list[Node] = []
        dots: list[Node] = []  # on top: a ruler that ends on one would hide it
        for mark in marks:
            match mark:
                case Rect():
                    shapes += self._outline(mark)
                case Region():
                    corners = map(self._scaled, mark.boxes)
                    path = "".join(f"M{a} {b}H{c}V{d}H{a}z" for a, b, c, d in corners)
                    paint = {"fill": mark.colour, "fill-opacity": mark.opacity}
                    shapes.append(["path", {"d": path, "fill-rule": "evenodd", **paint}])
                case Lines():
                    path = "".join("M{} {}L{} {}".format(*self._scaled(s)) for s in mark.segments)
                    shapes.append(
                        ["path", {"d": path, **_stroke(mark.colour, mark.weight, mark.opacity)}]
                    )
                case Ruler():
                    shapes += self._ruler(mark)
                case Dot():
                    x, y = self._scaled(mark.at)
                    dot = {"cx": x, "cy": y, "r": DOT_RADIUS, "fill": mark.colour}
                    dots.append(["circle", dot | _stroke("#fff", 2, 1)])
        return [["g", {"fill": "none"}, *shapes, *dots], self._labels(marks)]

    def grips(self, marks: Sequence[Mark], selected: str) -> list[Node]:
        """The invisible boxes that pointers and keys take hold of."""
        return [
            self._grip(mark, selected) for mark in marks if isinstance(mark, Rect) and mark.name
        ]

    def _outline(self, rect: Rect) -> list[Node]:
        frame = self._frame(rect.xyxy)
        if rect.name:
            frame["data-follows"] = rect.name
        line = frame | _stroke(rect.colour, rect.weight, 0.75 if rect.faded else 1)
        if rect.line in DASHES:
            dash, gap = DASHES[rect.line]
            line["stroke-dasharray"] = f"{dash * rect.weight:.1f} {gap * rect.weight:.1f}"
            line["stroke-linecap"] = "round" if rect.line == "dotted" else "butt"
        if rect.fill:
            line |= {"fill": rect.colour, "fill-opacity": rect.fill}
        if rect.faded:
            return [["rect", line]]
        return [["rect", frame | _stroke("#fff", rect.weight + 2.5, 0.85)], ["rect", line]]

    def _grip(self, rect: Rect, selected: str) -> Node:
        attributes = self._frame(rect.xyxy)
        attributes["data-box"] = attributes["data-follows"] = rect.name
        attributes["data-xyxy"] = rect.xyxy
        attributes["aria-label"] = rect.tip() if callable(rect.tip) else rect.tip or rect.label
        attributes["tabindex"] = 0
        attributes["role"] = "button"
        if rect.name == selected:
            attributes["data-selected"] = ""
        if rect.stride:
            attributes["data-stride"] = rect.stride
        if rect.front:
            attributes["data-front"] = ""
        return ["rect", attributes]

    def _ruler(self, ruler: Ruler) -> list[Node]:
        x1, y1, x2, y2 = self._scaled(ruler.segment)
        tick = "m0 -6v12" if y1 == y2 else "m-6 0h12"
        path = {"d": f"M{x1} {y1}L{x2} {y2}M{x1} {y1}{tick}M{x2} {y2}{tick}"}
        return [
            ["path", path | _stroke("#fff", 4.5, 0.85)],
            ["path", path | _stroke(ruler.colour, 2, 1)],
        ]

    def _kept_clear(self, marks: Sequence[Mark]) -> list[Sequence[float]]:
        areas: list[Sequence[float]] = []
        for mark in marks:
            if isinstance(mark, Rect) and mark.clear:
                areas.append(self._scaled(mark.xyxy))
            elif isinstance(mark, Dot):
                x, y = self._scaled(mark.at)
                areas.append((x - DOT_RADIUS, y - DOT_RADIUS, x + DOT_RADIUS, y + DOT_RADIUS))
        return areas

    def _labels(self, marks: Sequence[Mark]) -> Node:
        placer = LabelPlacer(self.width, self.height, self._kept_clear(marks))
        for mark in reversed(marks):
            match mark:
                case Rect() if mark.label:
                    placer.beside(self._scaled(mark.xyxy), mark.label, mark.colour)
                case Ruler():
                    placer.along(self._scaled(mark.segment), mark.label, mark.colour)
                case Label():
                    x, y = self._scaled(mark.at)
                    placer.around(x, y, mark.text, mark.colour)
            if len(placer.taken) == MAX_LABELS:
                break
        return placer.group()


def small_picture(picture: Picture, opacity: float = 1, again: bool = False) -> Node:
    """To fill a tile. It costs few bytes, and fewer `again`, after the frame's first."""
    width, height = picture.size
    drawn: Node = ["use", {"href": "#small-picture"}]
    if not again:
        images = [
            ["image", {name: value for name, value in attributes.items() if name != "data-follows"}]
            for tag, attributes in Painter(picture.size, 1).picture(picture)
            if tag == "image"
        ]
        drawn = ["g", {"id": "small-picture"}, *images]
    frame = {"viewBox": f"0 0 {width} {height}", "preserveAspectRatio": "none"}
    return ["svg", frame | {"aria-hidden": "true"}, ["g", {"opacity": opacity}, drawn]]


def _stroke(colour: str, weight: float, opacity: float) -> dict[str, Any]:
    return {"stroke": colour, "stroke-width": weight, "stroke-opacity": opacity}


def cloud_table(cloud: Cloud, size: Size) -> np.ndarray[Any, np.dtype[np.int16]]:
    """A row for each box: four corners, its colour in the palette, and opacity of 255."""
    table = np.empty((len(cloud.xyxy), 6), "<i2")
    table[:, :4] = (cloud.xyxy * (CLOUD_UNITS / np.array(size * 2))).clip(-32_000, 32_000)
    table[:, 4] = np.asarray(cloud.colour) % len(cloud.palette)
    table[:, 5] = np.asarray(cloud.opacity).clip(0, 1) * 255
    return table[table[:, 5] > 0]


def canvas(marks: Sequence[Mark], size: Size) -> Node:
    """The clouds among `marks`, for the browser's canvas."""
    clouds = [
        {
            "boxes": base64.b64encode(cloud_table(mark, size).tobytes()).decode(),
            "palette": mark.palette,
            "weight": mark.weight,
        }
        for mark in marks
        if isinstance(mark, Cloud) and len(mark.xyxy)
    ]
    return ["canvas", {"clouds": clouds}]

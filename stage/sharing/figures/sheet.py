"""The whole figure: a title, the picture over its legend, the panel, and the settings."""

import re
from collections.abc import Sequence
from math import ceil
from xml.etree.ElementTree import Element, tostring

from ...drawing.images import data_url
from ...drawing.nodes import Node, node
from ...drawing.painter import Painter, canvas
from ...lesson import Frame
from ...scene.pictures import sprite_bytes
from .blocks import Block, rect
from .boxes import box_of, typeset
from .fonts import FAMILIES
from .graphics import clouds

PICTURE_WIDTH, PICTURE_HEIGHT, PANEL_WIDTH = 752, 560, 480
MARGIN, GAP = 16, 10
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Sheet:
    """One layout with room for each of `frames`, which show the same picture."""

    def __init__(self, frames: Sequence[Frame]) -> None:
        size = frames[0].picture.size
        self.painter = painter = Painter(
            size, min(PICTURE_WIDTH / size[0], PICTURE_HEIGHT / size[1])
        )
        legends = [typeset(node("div.legend", *each.legend), PICTURE_WIDTH) for each in frames]
        left = max(PICTURE_WIDTH, *(legend.width for legend in legends))
        beside = painter.height + _depth(legends)
        boxes = [box_of(node("div.panel", *each.panel)) for each in frames]
        right = max(PANEL_WIDTH, *(box.least for box in boxes))
        body = max(beside, *(box.draw(right).height for box in boxes))
        panels = [box.draw(right, body) for box in boxes]
        full = left + MARGIN + right
        titles = [typeset(node("p.figure-title", each.says or None), full) for each in frames]
        settings = [typeset(node("div.figure-settings", *each.controls), full) for each in frames]

        top = MARGIN + _depth(titles)
        self.width = ceil(max(full, *(each.width for each in settings)) + 2 * MARGIN)
        self.height = ceil(top + body + _depth(settings) + MARGIN)
        self.corner = MARGIN + (left - painter.width) / 2, top + (body - beside) / 2
        self.words = [
            [
                *title.at(MARGIN, MARGIN),
                *legend.at(MARGIN, self.corner[1] + painter.height + GAP),
                *panel.at(left + 2 * MARGIN, top),
                *setting.at(MARGIN, top + body + GAP),
            ]
            for title, legend, panel, setting in zip(titles, legends, panels, settings, strict=True)
        ]
        self.frames = frames

    def _on_picture(self, *layers: Node) -> Node:
        x, y = map(round, self.corner)
        return node("svg", *layers, x=x, y=y, width=self.painter.width, height=self.painter.height)

    def ground(self) -> list[Node]:
        picture = self._on_picture(*self.painter.picture(self.frames[0].picture))
        return [rect(0, 0, self.width, self.height, "#fff"), picture]

    def overlay(self, index: int) -> list[Node]:
        """All that is not in `ground`, for one of the frames."""
        frame, painter = self.frames[index], self.painter
        marks = [*frame.marks, *frame.answer]
        many = clouds(canvas(marks, frame.picture.size)[1], painter.width, painter.height)
        return [self._on_picture(*many, *painter.marks(marks)), *self.words[index]]

    def svg(self, nodes: Sequence[Node]) -> str:
        root = node(
            "svg",
            *nodes,
            width=self.width,
            height=self.height,
            viewBox=f"0 0 {self.width} {self.height}",
            font_family=FAMILIES,
            xmlns="http://www.w3.org/2000/svg",
            **{"xmlns:xlink": "http://www.w3.org/1999/xlink"},
        )
        return _NOT_IN_XML.sub("\ufffd", tostring(_element(root), encoding="unicode"))


def _depth(blocks: Sequence[Block]) -> int:
    """The room for the tallest, with its gap."""
    height = max(block.height for block in blocks)
    return ceil(height + GAP) if height else 0


def _element(tree: Node) -> Element:
    tag, attributes, *children = tree
    element = Element(tag)
    for name, value in attributes.items():
        if name in ("source", "href"):
            element.set("xlink:href", data_url(sprite_bytes(value)) if name == "source" else value)
        elif not name.startswith(("data-", "aria-", "tabindex", "role")):
            element.set(name, str(round(value, 3) if isinstance(value, float) else value))
    for child in children:
        if not isinstance(child, str):
            element.append(_element(child))
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element

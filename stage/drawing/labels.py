"""Placing labels so that none covers another or leaves the picture."""

from collections.abc import Sequence

from .nodes import Node

HEIGHT = 20.0
FONT_SIZE = 14
LONGEST = 44  # characters


def text_width(text: str) -> float:
    wide = 0 if text.isascii() else sum(ord(character) > 0x2E7F for character in text)
    return 6.9 * (len(text) + wide) + 12


class LabelPlacer:
    """First come, first placed. A label with no free spot is left out."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.taken: list[tuple[float, float, float]] = []
        self.nodes: list[Node] = []

    def beside(self, box: Sequence[float], text: str, colour: str) -> None:
        x1, y1, x2, y2 = box
        text = _shortened(text)
        width = text_width(text)
        levels = (y1 - HEIGHT - 1, y2 + 1, y1 + 1, y2 - HEIGHT - 1, y1 - 2 * HEIGHT - 2)
        self._place([(x, y) for y in levels for x in (x1 - 1, x2 - width + 1)], text, width, colour)

    def around(self, x: float, y: float, text: str, colour: str) -> None:
        text = _shortened(text)
        width = text_width(text)
        shifts = (0, -1.1, 1.1, -2.2, 2.2)
        self._place([(x - width / 2, y + (s - 0.5) * HEIGHT) for s in shifts], text, width, colour)

    def _place(self, spots: list[tuple[float, float]], text: str, width: float, fill: str) -> None:
        for x, y in spots:
            x, y = max(0, min(x, self.width - width)), max(0, min(y, self.height - HEIGHT))
            for left, right, top in self.taken:
                if x < right and left < x + width and abs(y - top) < HEIGHT:
                    break
            else:
                self.taken.append((x, x + width, y))
                x, y = round(x, 1), round(y, 1)
                plate = {"x": x, "y": y, "width": width, "height": HEIGHT, "rx": 4, "fill": fill}
                self.nodes += [["rect", plate], ["text", {"x": x + width / 2, "y": y + 14.6}, text]]
                return

    def group(self) -> Node:
        style = {
            "fill": "#fff",
            "font-size": FONT_SIZE,
            "font-weight": 600,
            "text-anchor": "middle",
        }
        return ["g", {"class": "labels", "aria-hidden": "true", **style}, *self.nodes]


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST else text[: LONGEST - 12] + "…" + text[-11:]

"""A few flat shapes on a Pillow image, in design units at any scale."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw

Point = tuple[float, float]


def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


class Pen:
    def __init__(self, width: float, height: float, scale: float) -> None:
        self.scale = scale
        self.image = Image.new("RGBA", (round(width * scale), round(height * scale)))
        self._draw = ImageDraw.Draw(self.image)

    def _scaled(self, *values: float) -> list[float]:
        return [value * self.scale for value in values]

    def box(self, x: float, y: float, w: float, h: float, colour: str, radius: float = 0) -> None:
        corners = self._scaled(x, y, x + w, y + h)
        self._draw.rounded_rectangle(corners, int(radius * self.scale), fill=colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self._draw.ellipse(self._scaled(x - radius, y - radius, x + radius, y + radius), colour)

    def stroke(self, points: Sequence[Point], width: float, colour: str) -> None:
        flat = self._scaled(*(value for point in points for value in point))
        self._draw.line(flat, colour, max(1, round(width * self.scale)))
        for x, y in points:
            self.disc(x, y, width / 2 - 0.5 / self.scale, colour)

    def shape(self, points: Sequence[Point], colour: str, soften: float = 0) -> None:
        """A polygon whose corners are cut back by `soften` of each side, three times over."""
        outline = np.array(points, float)
        for cut in (soften, 0.25, 0.25) if soften else ():
            side = np.roll(outline, -1, axis=0) - outline
            outline = np.hstack([outline + cut * side, outline + (1 - cut) * side]).reshape(-1, 2)
        self._draw.polygon((outline * self.scale).ravel().tolist(), colour)

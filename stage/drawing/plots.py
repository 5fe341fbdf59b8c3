"""Line charts as SVG, which moves mid-drag."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .nodes import Node, node

MAX_POINTS = 400


class Series(NamedTuple):
    name: str
    x: ArrayLike
    y: ArrayLike
    colour: str
    dashed: bool = False
    dots: bool = False  # markers and no line
    shaded: bool = False

    @property
    def points(self) -> np.ndarray[Any, Any]:
        points = np.column_stack([self.x, self.y]).astype(float)
        if len(points) > MAX_POINTS:
            return points[np.linspace(0, len(points) - 1, MAX_POINTS).astype(int)]
        return points


class Chart(NamedTuple):
    """For the article below the stage, where the host draws it."""

    series: Sequence[Series]
    x_title: str
    y_title: str
    log_y: bool = False


class Axis(NamedTuple):
    title: str
    ticks: Sequence[float]  # the first and the last are its ends
    log: bool = False

    def place(self, values: ArrayLike, start: float, end: float) -> np.ndarray[Any, Any]:
        numbers = np.r_[self.ticks[0], self.ticks[-1], values]
        numbers = np.log10(numbers.clip(self.ticks[0])) if self.log else numbers
        low, high = numbers[:2]
        return np.asarray(start + (numbers[2:] - low) * ((end - start) / (high - low)))


def round_step(least: float) -> float:
    """Between ticks: 1, 2 or 5 times a power of ten."""
    unit = 10 ** np.floor(np.log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)


def small_plot(
    series: Sequence[Series],
    x_title: str,
    y_title: str,
    x_range: tuple[float, float] = (0, 1),
    height: int = 150,
) -> Node:
    """A chart for the panel, whose y runs from 0 to 1."""
    return plot(series, Axis(x_title, x_range), Axis(y_title, (0, 0.5, 1)), 420, height)


def _tick(value: float) -> str:
    return f"{value / 1e6:g} M" if value >= 1e6 else f"{value:zg}".replace("-", "−")


def plot(series: Sequence[Series], x: Axis, y: Axis, width: int, height: int) -> Node:
    left = max(42, 24 + 7 * max(len(_tick(tick)) for tick in y.ticks))
    right, top, bottom = width - 14, 8, height - (22 if len(x.ticks) == 2 else 40)
    shapes = [
        node("text", x.title, x=(left + right) / 2, y=height - 5),
        node("text", y.title, transform=f"translate(11 {(top + bottom) / 2}) rotate(-90)"),
    ]
    for tick, level in zip(y.ticks, y.place(y.ticks, bottom, top).tolist(), strict=True):
        shapes.append(node("path.rule", d=f"M{left} {level:.1f}H{right}"))
        shapes.append(node("text", _tick(tick), x=left - 5, y=round(level + 4), text_anchor="end"))
    for tick, across in zip(x.ticks, x.place(x.ticks, left, right).tolist(), strict=True):
        shapes.append(node("text", _tick(tick), x=round(across), y=bottom + 17))
    for line in series:
        xs, ys = line.points.T
        points = zip(
            x.place(xs, left, right).tolist(), y.place(ys, bottom, top).tolist(), strict=True
        )
        if not (pairs := [f"{across:.1f} {level:.1f}" for across, level in points]):
            continue
        path = "".join(f"M{pair}h0" for pair in pairs) if line.dots else "M" + "L".join(pairs)
        if line.shaded:
            shape = node("path", d=f"{path}V{bottom}H{left}z", fill=line.colour, opacity=0.18)
        else:
            paint = {"stroke": line.colour, "stroke_width": 8 if line.dots else 2.5}
            shape = node("path.line", d=path, stroke_dasharray=line.dashed and "5 5", **paint)
        shapes.append(shape)
    name = f"{y.title} against {x.title}"
    return node("svg.plot", *shapes, viewBox=f"0 0 {width} {height}", role="img", aria_label=name)

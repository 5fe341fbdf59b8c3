"""An exhibit as nodes: on the stage in a lecture, and below it on a host with no Plotly."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .legend import key
from .nodes import Node, node
from .numbers import short
from .plots import Axis, Chart, plot, round_step
from .readouts import heading, note, table

MAX_ROWS = 12


class Exhibit(NamedTuple):
    """A chart, a table (its columns by name) or a remark, below the stage."""

    title: str
    content: Chart | Mapping[str, Sequence[Any]] | str


def on_stage(exhibit: Exhibit, most_rows: int = MAX_ROWS) -> list[Node]:
    title, content = exhibit
    if isinstance(content, str):
        return [heading(title), note(content)]
    drawn = _chart(content) if isinstance(content, Chart) else _table(content, most_rows)
    return [heading(title), *drawn]


def _table(columns: Mapping[str, Sequence[Any]], most: int) -> list[Node]:
    rows = islice(zip(*columns.values(), strict=True), most)
    cells = [[short(v, 4) if isinstance(v, float) else str(v) for v in row] for row in rows]
    count = max(map(len, columns.values()))
    more = [note(f"The first {most} of {count:,}.")] if count > most else []
    return [table(list(columns), cells), *more]


def _chart(chart: Chart) -> list[Node]:
    points = np.vstack([np.empty((0, 2)), *(line.points for line in chart.series)])
    x, y = (
        _axis(chart.x_title, points[:, 0], False),
        _axis(chart.y_title, points[:, 1], chart.log_y),
    )
    keys = (
        key("dot" if line.dots else "dashes" if line.dashed else "line", line.name, line.colour)
        for line in chart.series
        if line.name
    )
    return [plot(chart.series, x, y, 560, 290), node("div.legend", *keys)]


def _axis(title: str, values: np.ndarray[Any, Any], log: bool) -> Axis:
    """About five round ticks that span the values."""
    values = np.log10(values[values > 0]) if log else values
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    low = low if log else min(low, 0)  # so that heights and areas can be compared
    step = max(log, round_step((high - low) / 5 or 0.2))
    first = np.floor(low / step + 1e-9)
    ticks = (step * np.arange(first, max(np.ceil(high / step - 1e-9), first + 1) + 1)).round(9)
    return Axis(title, (10.0**ticks if log else ticks).tolist(), log)

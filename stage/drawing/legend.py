"""The key under the picture."""

from functools import lru_cache
from typing import Any, Literal

from .colours import INK
from .glossary import explained
from .nodes import Node, node

Style = Literal[
    "solid", "dashed", "bold", "dotted", "faded", "thin", "fill", "dot", "line", "dashes"
]
_PAINT: dict[Style, dict[str, Any]] = {
    "solid": {"stroke-width": 2},
    "dashed": {"stroke-width": 2, "stroke-dasharray": "4 2.5"},
    "bold": {"stroke-width": 3.5, "stroke-dasharray": "6 2.5"},
    "dotted": {"stroke-width": 2, "stroke-dasharray": "0.1 3.5", "stroke-linecap": "round"},
    "faded": {"stroke-width": 1.2, "stroke-dasharray": "4 2.5", "opacity": 0.5},
    "thin": {"stroke-width": 1, "opacity": 0.5},
}


@lru_cache(maxsize=256)
def key(style: Style, text: str, colour: str = INK) -> Node:
    """One entry of `Frame.legend`: a sample of a mark, and what it means."""
    frame = {"x": 3, "y": 3, "width": 16, "height": 10}
    if style == "dot":
        sample = node("circle", cx=11, cy=8, r=4, fill=colour)
    elif style in ("line", "dashes"):
        dashes = style == "dashes" and "4 3"
        sample = node("path", d="M2 8H20", stroke=colour, stroke_width=2, stroke_dasharray=dashes)
    elif style == "fill":
        sample = node("rect", **frame, fill=colour, opacity=0.75)
    else:
        sample = ["rect", frame | {"fill": "none", "stroke": colour, **_PAINT[style]}]
    return node(
        "span.key", node("svg", sample, viewBox="0 0 22 16", aria_hidden="true"), *explained(text)
    )

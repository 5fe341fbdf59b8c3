"""HTML and SVG as plain lists: [tag, attributes, *children]. A string child is always text."""

from collections.abc import Sequence
from typing import Any

Node = list[Any]
Child = Sequence[Any] | None  # a node or a string


def node(tag: str, *children: Child, **attributes: Any) -> Node:
    """`node("p.note", "Hello", aria_label="x")`. Children and attributes of None are left out."""
    name, _, classes = tag.partition(".")
    found = {"class": classes.replace(".", " ")} if classes else {}
    for key, value in attributes.items():
        if value is not None and value is not False:
            found[key.replace("_", "-")] = value
    return [name, found, *[child for child in children if child is not None]]

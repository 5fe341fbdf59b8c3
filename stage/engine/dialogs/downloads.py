"""The part of the Files dialog that offers downloads."""

from ... import equipment
from ...drawing import controls as c
from ...drawing.nodes import Node, node
from ...drawing.readouts import note
from ...sharing.labels import Side, remarks
from .. import downloads, routes
from ..turn import Turn


def _button(text: str, label: str) -> Node:
    style, name = "primary" * (label == "Save"), None if label == text else label
    return c.button(text, downloads.download, label, style=style, aria_label=name, data_gives="")


def _row(title: str, side: Side) -> Node:
    buttons = (_button(form, downloads.label_of(title, form)) for form in side.offers)
    heading = node("span", f"{title} ({len(side.labels):,}) as", style="min-width:12em")
    return c.group(heading, c.group(*buttons))


def offered(turn: Turn) -> list[Node | None]:
    sides, chosen = downloads.sides(turn), routes.own(turn)
    route = f", and the route “{chosen.label}”" if chosen else ""
    is_the_app = equipment.current.is_the_app
    said = " ".join(remarks(sides.values()))
    return [
        c.group(*(_button(label, label) for label in downloads.view_offers(turn))),
        note(f"Save writes this view with its picture and boxes{route}."),
        None if is_the_app else note(equipment.needs_the_app("Exporting a figure")),
        *(_row(title, side) for title, side in sides.items()),
        node("p.note", said) if said else None,
    ]

"""The dialogs. One is drawn only while it is open."""

from ... import equipment
from ...drawing.nodes import Node, node
from ...drawing.readouts import table
from ..turn import Turn
from .files import files_dialog
from .route import route_dialog

KEYS = (
    ("Page Down, Page Up", "In lecture mode: reveal, step, then next stop; and back"),
    ("L, Esc", "Enter and leave lecture mode"),
    ("Tab", "Go to the next box or control"),
    ("Arrows", "Move the box; with Alt, by one pixel"),
    ("Shift + arrows", "Resize the box"),
    ("Delete", "Delete the box"),
    ("Shift + drag", "Draw a box on top of others"),
    ("Ctrl + Z, Ctrl + Shift + Z", "Undo and redo"),
    ("Tab, on a dotted term", "Show what it means; so does the pointer, or a tap"),
    ("?", "This list"),
)
FOR_FILES = (
    ("Ctrl + V", "Open a copied picture or file"),
    ("N, P; 1 to 5; A to D; E", "While labelling: next, previous; class; accept; nothing here"),
)


def _keys(turn: Turn) -> list[Node | None]:
    keys = (*KEYS, *FOR_FILES) if equipment.current.is_the_app else KEYS
    return [table(["Key", "Does"], [[node("kbd", key), does] for key, does in keys])]


_DIALOGS = {
    "keys": ("Keys", _keys),
    "files": ("Files", files_dialog),
    "route": ("For lecturers", route_dialog),
}


def dialog(turn: Turn, name: str) -> list[Node]:
    if name not in _DIALOGS:
        return []
    title, parts = _DIALOGS[name]
    close = node("button", "✕", data_do="close", aria_label="Close")
    heading = node("div.stats", node("h2", title, id="lab-dialog-title"), close)
    return [heading, node("div.parts", *parts(turn))]

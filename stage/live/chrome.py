"""What surrounds every lesson: its heading, tools, route editor and list of keys."""

from ..drawing import controls as c
from ..drawing.nodes import Node, node
from ..drawing.readouts import note, table
from ..lesson import Frame
from . import editing
from .route import Place, Route

KEYS = (
    ("Page Down, Page Up", "In lecture mode: reveal, step, then next stop; and back"),
    ("L, Esc", "Enter and leave lecture mode"),
    ("Tab", "Go to the next box or control"),
    ("Arrows", "Move the box; with Alt, by one pixel"),
    ("Shift + arrows", "Resize the box"),
    ("Delete", "Delete the box"),
    ("Shift + drag", "Draw a box on top of others"),
    ("Ctrl + Z, Ctrl + Shift + Z", "Undo and redo"),
    ("?", "This list"),
)
_KEYS = node(
    "div.popover",
    node("h2", "Keys"),
    table(["Key", "Does"], [[node("kbd", key), does] for key, does in KEYS]),
    id="lab-keys",
    popover="auto",
)


def head(place: Place, frame: Frame, route: Route) -> list[Node]:
    lesson, state = place
    line = node(
        "p.lede.caption" if state.caption else "p.lede", state.caption or frame.lede or lesson.lede
    )
    keys = node("button", "?", popovertarget="lab-keys", aria_label="List of keys")
    if state.lecture:
        where = "" if state.stop is None else f"{state.stop + 1} / {len(route)}"
        buttons = [
            node("span.where", where),
            c.button("Back", "click", False),
            c.button("Next", "click", True),
            c.button("Exit", "lecture", False, aria_label="Exit lecture mode"),
        ]
    else:
        buttons = [
            _scene_choice(place) if len(lesson.scenes) > 1 or lesson.takes_files else node("span"),
            node("button", "Files", data_do="files", title="Upload, save, open and export"),
            c.button("Reset", "reset"),
            node("button", "Copy link", data_do="copy"),
            node("button", "Route", popovertarget="lab-route"),
            c.button("Lecture mode", "lecture", True),
        ]
    title = node("h1", lesson.title)
    return [title, node("div.buttons", *buttons, keys), line, _KEYS, _route_editor(place, route)]


def _scene_choice(place: Place) -> Node:
    scene = place.state.scene
    options = {settings["scene"].title: settings["scene"].title for settings in place.lesson.scenes}
    if scene.own or scene.title not in options:
        edited = scene.own and scene.picture != "upload"
        own = {"": f"{scene.title} (edited)" if edited else scene.title}
        return c.choice("Scene", "scene", "", own | options)
    return c.choice("Scene", "scene", scene.title, options)


def _route_editor(place: Place, route: Route) -> Node:
    rows = []
    for index, stop in enumerate(route):
        caption = str(stop.state.get("caption") or stop.page)
        changes = (
            c.button(sign, "route", [change, index], aria_label=f"{does} stop {index + 1}")
            for sign, change, does in (
                ("↑", "earlier", "Move up"),
                ("↓", "later", "Move down"),
                ("✕", "remove", "Remove"),
            )
        )
        current = "step" if index == place.state.stop else None
        go = c.button(f"{index + 1}. {caption}", "go_stop", index, "stop", aria_current=current)
        rows.append(node("li", go, *changes))
    return node(
        "div.popover.route",
        node("h2", "Lecture route"),
        note("Page Down walks these stops in lecture mode. Save, under Files, keeps your route."),
        node("ol", *rows),
        c.group(
            c.text_field("Caption", "caption", place.state.caption, 300),
            c.switch("Hide the answer", "veiled", place.state.veiled),
        ),
        c.group(
            c.button("Add this view as a stop", "route", ["add", 0], "primary"),
            c.button("Back to the built-in route", "route", ["reset", 0]),
            node("button", "Undo route change", data_do="undoRoute"),
        ),
        id="lab-route",
        popover="auto",
    )


def tools(place: Place, frame: Frame) -> list[Node]:
    """The experiments, and what edits the boxes."""
    lesson, state = place
    tries = [c.button(e.title, "experiment", i, "try") for i, e in enumerate(lesson.experiments)]
    box, names = editing.selected_box(state), state.scene.names
    edits = []
    if frame.draws in ("objects", "candidates"):
        chosen = (
            box.class_id if box and editing.has_class(state) else min(state.pen, len(names) - 1)
        )
        edits.append(c.choice("Class", "class", chosen, dict(enumerate(names))))
    if box and state.selection("candidates") is not None:
        edits.append(c.number("Score", "score", round(box.score, 4), min=0, max=1, step=0.01))
    if frame.draws:
        width, height = frame.picture.size
        middle = [round(width * 0.4), round(height * 0.4), round(width * 0.6), round(height * 0.7)]
        edits.append(c.button("Add box", "add_whole", middle))
        edits.append(c.button("Delete", "delete", disabled=not editing.can_delete(state)))
    edits += [node("button", "Undo", data_do="undo"), node("button", "Redo", data_do="redo")]
    return [
        node("div.tries", node("span", "Try") if tries else None, *tries),
        node("div.edits", *edits),
    ]


VEIL = [
    node(
        "div.veil",
        node("b", "?"),
        node("p", "Make your guess first."),
        c.button("Show the answer", "veiled", False, "primary"),
    )
]

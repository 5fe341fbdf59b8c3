"""The Files dialog: what comes in, what goes out, and the user's own scenes."""

from ... import equipment
from ...actions import bind
from ...drawing import controls as c
from ...drawing.nodes import Node, node
from ...drawing.readouts import note
from .. import listing, navigation
from ..chrome import can_show
from ..turn import Turn
from .downloads import offered

FORMATS = (
    "Pictures, labels and predictions as your tools wrote them (YOLO, COCO, VOC, CSV and more), "
    "loose or in a folder or zip, together or one by one; or a saved lesson. Boxes with scores "
    "are predictions; boxes without are truth."
)
KEPT = "Your work is kept in this browser. Clear it before you leave a shared computer."
UNKEPT = "This browser is not keeping your work. Save what you need before you close the tab."
CLEAR = (
    "Delete all your scenes, files, routes and answers from this browser? This cannot be undone."
)


def _opening(turn: Turn) -> list[Node | None]:
    if not equipment.current.is_the_app:
        return [
            c.group(node("button", "Open a saved lesson", data_do="pick")),
            note(equipment.needs_the_app("Opening your own pictures and boxes")),
        ]
    from .understood import understood

    pick = node("button.primary", "Choose files", data_do="pick")
    folder = node("button", "Choose a folder", data_do="pickFolder")
    camera = node("button", "Use the camera", data_do="camera") if turn.lesson.opens_files else None
    return [
        c.group(pick, folder, camera, node("span", "or drop files anywhere, or paste")),
        note(FORMATS if turn.lesson.opens_files else "This lesson opens only saved lessons."),
        understood(turn),
    ]


def files_dialog(turn: Turn) -> list[Node | None]:
    return [
        node("h3", "Open"),
        *_opening(turn),
        node("h3", "Download"),
        *offered(turn),
        node("h3", "Your scenes"),
        _own_scenes(turn),
        node(
            "div.stats",
            note(UNKEPT if turn.work.unkept else KEPT),
            node("button", "Clear all my work", data_do="clear", data_confirm=CLEAR),
        ),
    ]


def _own_scenes(turn: Turn) -> Node:
    rows, listed = [], turn.state.listed
    for scene_id, entry in listing.entries(turn.work).items():
        label, here = entry.label, bool(listed and listed.id == scene_id)
        name = bind(navigation.rename_scene, scene_id, value=label)
        show = c.button(
            "Shown" if here else "Show" if can_show(turn, entry) else "Not in this lesson",
            navigation.choose_scene,
            scene_id,
            aria_label=f"Show {label}",
            disabled=here or not can_show(turn, entry),
        )
        delete = c.button(
            "Delete",
            navigation.delete_scene,
            scene_id,
            aria_label=f"Delete {label}",
            data_confirm=f"Delete “{label}”? This cannot be undone.",
        )
        rows.append(node("li", c.text_field("", name, f"Name of {label}"), show, delete))
    return (
        node("ul", *rows) if rows else note("Each scene that you change or bring is listed here.")
    )

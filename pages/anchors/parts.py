"""What the three views share: the anchors' colours and dots, the true boxes and the controls."""

from collections.abc import Iterable

from detection_core import xyxy_to_cxcywh
from stage import kit as k

from .state import State, open_view, pick_object, turn_to_image

# Unlike the streets' three classes, as far as nine colours can be.
COLOURS = (
    *("#6b4fbb", "#007a5e", "#8a6100", "#00798c", "#677085"),
    *("#aa3377", "#3f51b5", "#5c6b1f", "#c85200"),
)
TABS = {"fit": "Which anchor?", "shapes": "Which shapes?", "free": "No anchors"}


def named(slot: int) -> k.Node:
    return k.node("span.tint", f"anchor {slot + 1}", style=f"--tint:{COLOURS[slot]}")


def in_pixels(shape: Iterable[float]) -> str:
    return " × ".join(k.short(side, 0 if side >= 20 else 1) for side in shape)


def handles(state: State) -> list[k.Mark]:
    grips = state.handles()
    marks: list[k.Mark] = []
    for slot, (grip, dot) in enumerate(zip(grips, xyxy_to_cxcywh(grips)[:, :2], strict=True)):
        name, tip = f"anchors:{slot}", f"anchor {slot + 1}: drag its dot to shape it"
        unseen = k.anchor(grip.tolist(), "none", faded=True, name=name, tip=tip, front=True)
        ring = (dot.tolist() * 2 + (grip - dot.tolist() * 2) * 0.42).tolist()
        plate = k.truth(ring, COLOURS[slot], weight=1.5, fill=0.85, clear=True)
        marks += [unseen, plate, k.Dot(dot.tolist(), COLOURS[slot])]
    return marks


def true_boxes(state: State) -> list[k.Mark]:
    if (shown := state.shown).editable:
        return k.object_marks(state.scene, state.index, labelled=False)
    return [k.Cloud(shown.objects.xyxy, 1, shown.objects.class_id, weight=2)]


def controls(state: State, *own: k.Node) -> list[k.Node]:
    pickers = []
    if state.dataset and state.tab != "shapes":
        for label, action, value, count in (
            ("Image", turn_to_image, state.image_index, len(state.dataset.images)),
            ("Object", pick_object, state.index or 0, max(1, len(state.shown.objects))),
        ):
            bound = k.bind(action, value=value + 1, low=1, high=count, whole=True)
            pickers.append(k.number(label, bound))
    return [k.tabs("View", k.bind(open_view, value=state.tab), TABS), *own, *pickers]


def sliders(state: State) -> list[k.Node]:
    size = state.grid_size
    return [
        k.slider("Anchors", state.bind("anchor_count")),
        k.slider("Grid size", state.bind("grid_size"), f"{size} × {size}"),
    ]

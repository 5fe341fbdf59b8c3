"""The first view: one photo to draw on, the classes, and DETR's suggestions."""

from typing import NamedTuple

from detection_core import nms, pairwise_iou
from stage import kit as k

from . import actions as a
from . import parts
from .photos import MAX_CLASSES
from .plan import MIN_LABELLED
from .state import State

KEYS = "abcd"
LOWEST_SCORE, SAME_BOX = 0.5, 0.6
EXAMPLE = k.library.COFFEE.objects[0].xyxy


class Suggestion(NamedTuple):
    key: str
    xyxy: list[float]
    called: str  # by DETR


def suggestions(state: State) -> list[Suggestion] | None:
    """DETR's surest boxes that are not labelled yet, or None if it has not read the photo."""
    photo = state.photos[state.index]
    [read] = k.detr_results.known(k.detr_jobs.readings, [(photo.sprite, photo.size)])
    if read is None:
        return None
    names, found = read[0], read[1][k.READINGS["last"].place]
    kept = nms(found, score_threshold=LOWEST_SCORE, iou_threshold=SAME_BOX, per_class=False).kept
    xyxy = kept.xyxy.clip(0, photo.size * 2).round(1)
    taken = pairwise_iou(xyxy, [box.xyxy for box in state.scene.objects]) >= SAME_BOX
    return [
        Suggestion(key, xyxy[row].tolist(), names[kept.class_id[row]])
        for row, key in enumerate(KEYS[: len(kept)])
        if not taken[row].any()
    ]


def invitation(state: State) -> k.Frame:
    steps = k.node(
        "ol.steps",
        k.node("li", k.node("b", "Label"), " about twenty photos of it, in different places."),
        k.node("li", k.node("b", "Train"), " the course's grid and loss on them."),
        k.node("li", k.node("b", "Try it"), " on a photo that it has never seen."),
    )
    choose = k.node("button.primary", "Choose photos", data_do="pick")
    panel = [
        k.stack(k.heading("Teach it your mug, your cat, your keys"), steps),
        k.stack(
            k.group(choose, k.node("button", "Use the camera", data_do="cameraMany")),
            k.note("Or drop files, a folder or a zip here, with or without labels."),
        ),
        k.group(k.button("No photos? Use sample drawings", a.use_sample)),
        k.note("Your photos go only to this app's server, and are kept in this browser."),
    ]
    example = [k.truth(EXAMPLE, k.class_colour(1), "my mug", weight=4)]
    legend = [k.key("solid", "a label: you draw one round each object")]
    return k.Frame(state.scene.shown(), example, panel, [parts.train_button(state)], legend=legend)


def view(state: State) -> k.Frame:
    scene, photos = state.scene, state.photos
    labelled, offered = sum(each.objects is not None for each in photos), suggestions(state)
    boxes = sum(a.box_counts(state))
    is_empty = not scene.objects and photos[state.index].objects is not None
    headline = (
        k.stat("photos", f"{len(photos):,}", "photos"),
        k.stat("labelled", f"{labelled:,}", "labelled", "labelled photo"),
        k.stat("box" if boxes == 1 else "boxes", f"{boxes:,}", "boxes", "true box"),
    )
    pressed = {"aria_pressed": str(is_empty).lower(), "disabled": bool(scene.objects)}
    empty = parts.keyed("Nothing here", "e", a.mark_empty, not is_empty, **pressed)
    photo = parts.which_photo(state, empty, k.button("Remove", a.remove_photo))
    panel = [
        parts.tabs(state, *headline),
        _classes(state),
        _offers(state, offered),
        parts.contact_sheet(state),
        k.says(_advice(state, labelled)),
    ]
    dashed = [
        k.prediction(each.xyxy, k.INK, f"{each.key.upper()}: {each.called}?", weight=2)
        for each in offered or ()
    ]
    legend = [
        k.key("solid", "your label"),
        k.key("dashed", "DETR's suggestion") if dashed else None,
    ]
    return k.Frame(
        scene.shown(),
        [*dashed, *k.object_marks(scene, state.selection("objects"))],
        panel,
        [parts.between_arrows(photo), parts.add_photos("cameraMany"), parts.train_button(state)],
        legend=legend,
        lede="Drag a box round each of your objects, then press N for the next photo.",
        says=f"{labelled} of {len(photos)} photos are labelled",
        draws="objects",
    )


def _classes(state: State) -> k.Node:
    names, counts, rows = state.scene.names, a.box_counts(state), []
    for at, name in enumerate(names):
        pen = parts.keyed(
            "",
            str(at + 1),
            k.set_class,
            at,
            aria_label=f"Draw {name}",
            aria_pressed=str(at == min(state.pen, len(names) - 1)).lower(),
        )
        field = k.text_field(
            "", k.bind(a.name_class, at, value=name), f"Name of class {at + 1}", 40
        )
        boxes = k.counted(counts[at], "box", "boxes")
        sure = f"Remove “{name}” and its {boxes}?" if counts[at] else None
        remove = k.button("✕", a.remove_class, at, aria_label=f"Remove {name}", data_confirm=sure)
        row = pen, field, k.node("span", boxes), remove if names[1:] else None
        rows.append(k.node("div", *row, style=f"--tint:{k.class_colour(at)}"))
    add = k.button("Add a class", a.add_class, data_focuses=f"Name of class {len(names) + 1}")
    more = k.group(add) if len(names) < MAX_CLASSES else None
    return k.node("div.classes", *rows, more)


def _offers(state: State, offered: list[Suggestion] | None) -> k.Node | None:
    if offered is None:
        wanted = state.wanted()[1][:1]
        is_wanted = wanted and wanted[0][0] == state.photos[state.index].sprite
        return parts.waiting_for_detr(state, "Suggest boxes") if is_wanted else None
    if not offered:
        return k.note("DETR has no more boxes to suggest.")
    own = {name.casefold(): at for at, name in enumerate(state.scene.names)}
    pen = min(state.pen, len(own) - 1)
    buttons = (
        parts.keyed(
            "Accept", key, a.accept, xyxy, own.get(called, pen), aria_label=f"Accept {key.upper()}"
        )
        for key, xyxy, called in offered
    )
    return k.stack(k.note("DETR suggests boxes. Accept one, then adjust it."), k.group(*buttons))


def _advice(state: State, labelled: int) -> str:
    waiting = len(state.photos) - labelled
    skipped = f" The {k.counted(waiting, 'unlabelled photo')} will be left out." * bool(waiting)
    if state.training:
        return "It is learning. A change of label here makes it start again."
    if labelled < MIN_LABELLED:
        return f"Box each of your objects in at least {MIN_LABELLED} photos. Twenty is better."
    return state.plan.obstacle or f"Ready: press Train.{skipped}"

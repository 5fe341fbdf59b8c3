"""The picture with its verdicts, the headline numbers, and the tab that is open."""

import numpy as np

from detection_core.boxes import Ints
from stage import kit as k

from . import costs, curve, marks, matrix, sheet, thresholds
from . import state as s
from .looks import Picked, picked
from .scoring import NO_NMS, Scoring, ranked_rows
from .state import State
from .words import no_shared_class, nothing_to_score

METHODS = {
    ("all-points", False): "All points",
    ("all-points", True): "All points, +1 pixel",
    ("11-point", False): "11 points (VOC)",
    ("11-point", True): "11 points, +1 pixel",
    ("101-point", False): "101 points (COCO)",
}
TABS = {
    "curve": "Curve",
    "f1": "Best F1",
    "mistakes": "Mistakes",
    "confusion": "Confusion",
    "classes": "Classes",
}
LEDES = {
    "f1": "Which thresholds should your detector use? Click the map, or move the sliders.",
    "mistakes": "Why is mAP low? Click a kind of mistake to see where it is made.",
    "confusion": "Which classes are mixed up? Move the score threshold, or click a count.",
    "classes": "Which classes drag mAP down? Click one to see its boxes.",
}
FIXED_LEDE = "How good is a detector? Move a threshold, or click a dashed box to read its verdict."
MAX_CLICKED = 100  # steps that a lecturer might walk
WASH = 0.25


def view(state: State) -> k.Frame:
    scoring = state.scoring_on_show()
    last = len(scoring.boxes.ranked) + 1  # step k judges rank k; the last shows what was missed
    step = state.step_of(last) if state.tab == "curve" and not state.look else last
    on_the_way = None if step == last else step
    image = _image(state, scoring, on_the_way)
    numbers = _numbers(state)
    chosen = picked(scoring, state.look) if state.look else None
    current = _current(state, scoring, image, numbers, on_the_way)

    if chosen and state.shows_sheet:
        picture, answer = sheet.draw(scoring, chosen, state.page, state.picture)
        truths, legend = [], [*marks.KEYS, _pages(state, scoring, chosen)]
    else:
        cut = scoring.passing if on_the_way is None else step
        shown = marks.Shown(
            scoring, image, cut, step == last, current, chosen, numbers, state.selected
        )
        picture, dropped = state.picture(image), shown.dropped()
        picture = picture._replace(wash=picture.wash or WASH)
        truths, answer = shown.truths(), [*dropped, *shown.detections()]
        legend = [*shown.legend(bool(dropped)), _images(state, scoring, image, chosen)]

    # On a street both sides draw on the same three names, so there a score of 0 is the truth.
    named_apart = state.is_one_scene and (state.scene.brought or not state.scene.is_street)
    mismatch = named_apart and no_shared_class(scoring, isinstance(state.scene.source, k.Detr))
    panel: list[k.Node | None]
    if mismatch:
        panel, line = [mismatch], "The predictions and the true boxes share no class name"
    else:
        panel = _panel(state, scoring, on_the_way, current)
        images = k.counted(len(scoring.data.images), "image")
        where = state.scene.title if state.is_one_scene else images
        line = (
            f"{where}: mAP {scoring.result.mean_ap:.4f} at IoU {state.iou_threshold:.2f}, "
            f"{state.method}{', +1 pixel' * state.plus_one}"
        )
    return k.Frame(
        picture,
        truths,
        panel,
        _controls(state, step, last),
        answer,
        last if state.tab == "curve" else 0,
        legend,
        clicker_steps=last <= MAX_CLICKED,
        lede=_lede(state),
        says=line,
        draws="objects" if state.is_one_scene else "",
    )


def _lede(state: State) -> str:
    if state.shows_sheet:
        return "Click a picture to see it large. The worst come first."
    return LEDES.get(state.tab, "" if state.is_one_scene else FIXED_LEDE)


def _numbers(state: State) -> Ints | None:
    scene = state.scene
    return scene.candidates().numbers[ranked_rows(scene)] if state.is_one_scene else None


def _image(state: State, scoring: Scoring, step: int | None) -> int:
    if state.image is not None:
        return min(state.image, len(scoring.data.images) - 1)
    if step:
        return int(scoring.boxes.image[step - 1])
    return next((image for image, photo in enumerate(scoring.data.pictures) if photo), 0)


def _current(
    state: State, scoring: Scoring, image: int, numbers: Ints | None, step: int | None
) -> int | None:
    """The detection to explain: the one in hand, the step's, or one that was clicked."""
    boxes, held = scoring.boxes, state.selection("candidates")
    if held is not None and numbers is not None:
        return next(iter(np.flatnonzero(numbers[boxes.row] == held).tolist()), None)
    if step is not None:
        return step - 1 if step else None
    if state.point is None or state.selected:
        return None
    ranks = np.flatnonzero(boxes.image[: scoring.passing] == image)
    distance = k.distance_to_edges(boxes.ranked.xyxy[ranks], state.point)
    near = ranks[distance < max(scoring.data.sizes[image]) / 80]
    inside = k.boxes_under(boxes.ranked.xyxy[ranks[: marks.MAX_NAMED]], state.point)
    return next(iter([*near.tolist(), *ranks[inside].tolist()]), None)


def _panel(
    state: State, scoring: Scoring, step: int | None, current: int | None
) -> list[k.Node | None]:
    counts = scoring.counts
    warning = nothing_to_score(scoring, state.is_one_scene, k.can_detect(state.scene))
    headline = k.stats(
        k.stat("mAP: 1 is perfect", f"{scoring.result.mean_ap:.4f}", "map", "mAP"),
        k.stat("TP: hits", f"{counts.tp:,}", "tp", "TP"),
        k.stat("FP: false alarms", f"{counts.fp:,}", "fp", "FP"),
        k.stat("FN: missed", f"{counts.fn:,}", "fn", "FN"),
    )
    long = len(f"{counts.tp:,}{counts.fp:,}{counts.fn:,}") > 11
    tabs = k.tabs("View", k.bind(s.open_tab, value=state.tab), TABS)
    head = k.node("div.views.long" if long else "div.views", tabs, headline)
    match state.tab:
        case "curve":
            return [head, *curve.panel(scoring, step, current, warning)]
        case "f1":
            return [head, *thresholds.panel(scoring, warning)]
        case "mistakes":
            return [head, *costs.by_mistake(scoring, state.look, warning)]
        case "confusion":
            return [head, *matrix.panel(scoring, state.look, warning)]
        case "classes":
            return [head, *costs.by_class(scoring, state.look, warning)]


def _controls(state: State, step: int, last: int) -> list[k.Node | None]:
    place = "end" if step == last else f"{step:,} of {last - 1:,}"
    score = k.bind(s.set_score_threshold, value=state.score_threshold, low=0, high=1)
    method = k.bind(s.set_method, value=(state.method, state.plus_one))
    nms_text = "off" if state.nms_threshold == NO_NMS else ""
    return [
        k.stepper(step, last, "Rank", 800, place) if state.tab == "curve" else None,
        None if state.tab in s.ABOUT_MAP else k.slider("Score threshold", score, means="score cut"),
        k.slider("NMS threshold", state.bind("nms_threshold"), nms_text),
        k.slider("IoU needed for a hit", state.bind("iou_threshold")),
        k.choice("AP from", method, METHODS),
    ]


def _images(state: State, scoring: Scoring, image: int, chosen: Picked | None) -> k.Node | None:
    """Under one picture: which it is, and the way to the others."""
    count, name = len(scoring.data.images), k.shortened(scoring.data.images[image], 28)
    if state.is_one_scene:
        title = chosen and k.node("b", k.shortened(chosen.title, 40))
        return title and k.node("div.pager", title, k.button("Show all", s.look_at, None))
    order = chosen.images.tolist() if chosen and image in chosen.images else range(count)
    place = order.index(image)
    before, after = order[place - 1] + 1, order[(place + 1) % len(order)] + 1
    number = k.bind(s.show_image, value=image + 1, low=1, high=count, whole=True)
    return k.node(
        "div.pager",
        k.button("←", s.show_image, before, aria_label="Previous image"),
        k.button("→", s.show_image, after, aria_label="Next image"),
        k.number("Image", number),
        k.node("span", f"of {count:,}:"),
        k.node("b", name + " (no truth)" * (image in scoring.data.unlabelled)),
        k.button("Back to the list", s.turn_to, place // k.sheets.PER_PAGE) if chosen else None,
    )


def _pages(state: State, scoring: Scoring, chosen: Picked) -> k.Node:
    """Under a sheet of pictures."""
    images = k.sheets.on_page(chosen.images, state.page)
    return k.node(
        "div.pager",
        *k.sheets.arrows(len(chosen.images), state.page, s.turn_to),
        k.node("b", f"{k.shortened(chosen.title, 32)}:"),
        k.node("span", f"{k.counted(len(chosen.images), 'image')}, ", k.term("worst first")),
        k.button("Enlarge", s.show_image, images[0] + 1) if images else None,
        k.button("Close", s.look_at, None, aria_label="Close the list"),
    )

"""The second view: boxes forming on held-out photos, and the two learning curves."""

import numpy as np

from detection_core import Detections
from detection_core.pretrained import teaching
from detection_core.pretrained.teaching import STEPS, Checkpoint, kept_boxes
from stage import kit as k

from . import actions as a
from . import parts, runs
from .photos import Photo
from .plan import MIN_LEARNT, split_of
from .runs import Run
from .sending import to_evaluate
from .state import State, features_of

GAP = 0.12  # between the two scores, from which it is called overfitting
POOR = 0.5  # mAP50
LEARNT, HELD_OUT = k.GREY, k.ACCENT
MAX_TAGGED = 3  # in one small photo


def curves(run: Run, until: int | None = None) -> list[k.Series]:
    points = run.checkpoints[: None if until is None else until + 1]
    steps = [point.step for point in points]
    return [
        k.Series("training photos", steps, [each.training for each in points], LEARNT, dashed=True),
        k.Series("held-out photos", steps, [each.held_out for each in points], HELD_OUT),
    ]


def view(state: State) -> k.Frame:
    run, photos = state.run, state.held_out_on_page
    last = len(run.checkpoints) - 1 if run else 0
    at = last if state.training else state.step_of(last)
    captions = [k.shortened(photo.name, 24) for photo in photos]
    sheet = k.sheets.lay_out(
        [each.picture for each in photos],
        captions,
        "Its held-out photos have been removed" if run else "No photo is held out yet",
    )
    truths, answer = list(sheet.washes), []
    for photo, features, placed in zip(photos, features_of(photos), sheet.placers, strict=True):
        truths += _truths(photo, placed)
        if run and features is not None:
            found = run.head(at).predict(features, photo.size).detections
            answer += _predictions(state, found, placed)
    legend = [
        k.key("solid", "your label"),
        k.key("thin", "a cell's box: paler scores less"),
        k.key("dashed", f"kept: score ≥ {state.score_threshold:.2f}, after NMS"),
        _pages(state),
    ]
    step = run.checkpoints[at].step if run else 0
    scrub = run and not state.training
    return k.Frame(
        sheet.picture,
        [*truths, *sheet.captions],
        _panel(state, run, at) if run else _before(state),
        [k.stepper(at, last, "Training step", 600, str(step)) if scrub else None, *_recipe(state)],
        answer,
        last if scrub else 0,
        legend,
        lede=(
            "It never learns from these held-out photos. Drag “Photos to learn from” down, press "
            "Train, and compare the two curves."
        ),
        says=f"Step {step}: held-out mAP50 {run.checkpoints[at].held_out:.3f}" if run else "",
    )


def _truths(photo: Photo, placed: k.sheets.Placer) -> list[k.Mark]:
    boxes = photo.objects.xyxy[: k.MAX_TRUTHS] if photo.objects else ()
    return [k.truth(placed(xyxy), k.INK, weight=1.5) for xyxy in boxes]


def _predictions(state: State, found: Detections, placed: k.sheets.Placer) -> list[k.Mark]:
    kept, names = kept_boxes(found, state.score_threshold), state.scene.names
    marks: list[k.Mark] = [
        k.Cloud(np.array(placed(found.xyxy)), 0.06 + 0.6 * found.score, found.class_id)
    ]
    for row in reversed(range(len(kept))):
        name = f"{k.shortened(names[kept.class_id[row]], 10)} " * (len(names) > 1)
        label = f"{name}{k.against(kept.score[row], state.score_threshold)}" * (row < MAX_TAGGED)
        marks.append(
            k.prediction(placed(kept.xyxy[row]), k.class_colour(kept.class_id[row]), label)
        )
    return marks


def _pages(state: State) -> k.Node:
    count = len(state.held_out)
    whose = "the set's own split" if split_of(state.scene).own else "drawn by lot"
    return k.node(
        "div.pager",
        *k.sheets.arrows(count, state.page, k.set_field, "page", None),
        k.node("span", *k.explained(f"{k.counted(count, 'held-out photo')}, {whose}")),
        to_evaluate(state),
    )


def _recipe(state: State) -> list[k.Node | None]:
    most, count = len(split_of(state.scene).learnable), len(state.plan.learnt)
    photos = k.bind(a.set_count, value=count, low=MIN_LEARNT, high=most, whole=True)
    return [
        k.slider("Photos to learn from", photos, f"{count} of {most}")
        if most > MIN_LEARNT
        else None,
        k.switch("Augmentation", state.bind("augmented")),
        parts.train_button(state),
    ]


def _before(state: State) -> list[k.Node | None]:
    plan = state.plan
    views = f", each in {plan.view_count} crops and flips" * plan.augmented
    story = k.says(
        "DETR's frozen backbone turns each photo into 9 × 9 features. Only our small grid head "
        f"learns, from {k.counted(len(plan.learnt), 'photo')}{views}."
    )
    if state.training:
        read = k.detr_results.known(teaching.features, runs.asks(plan))
        waiting = any(each is None for each in read)
        starting = runs.place_in_line(plan) or k.progress("Starting to learn…", 1)
        now = k.photos_read(read, "crop") if waiting else starting
    else:
        now = k.says(
            state.problem or plan.obstacle or "Press Train.", tone="bad" * bool(state.problem)
        )
    return [parts.tabs(state), story, now]


def _panel(state: State, run: Run, at: int) -> list[k.Node | None]:
    point = run.checkpoints[at]
    headline = (
        k.stat("held-out mAP50", f"{point.held_out:.3f}", "map50", "mAP50"),
        k.stat("training mAP50", f"{point.training:.3f}", "training-map50", "training mAP50"),
        k.stat("steps", str(point.step), "steps", "Training step"),
    )
    series = curves(run, at)
    plot = k.small_plot(series, "training steps", "mAP50", (0, STEPS), 150 if run.earlier else 230)
    keys = [k.key("dashed" if s.dashed else "solid", s.name, s.colour) for s in series]
    return [
        parts.tabs(state, *headline),
        plot,
        k.node("div.legend", *keys),
        _earlier(run),
        _status(state, run, point),
    ]


def _earlier(run: Run) -> k.Node | None:
    rows = [
        [str(photos), "on" if augmented else "off", f"{training:.3f}", f"{held_out:.3f}"]
        for photos, augmented, training, held_out in reversed(run.earlier[-2:])
    ]
    return (
        k.table(["earlier: photos", "augmentation", "training", "held-out"], rows) if rows else None
    )


def _status(state: State, run: Run, point: Checkpoint) -> k.Node:
    photos = k.counted(len(run.learnt), "photo")
    if state.training and (waiting := runs.place_in_line(state.plan)):
        return waiting
    if not state.training and any(each is None for each in features_of(state.held_out_on_page)):
        return parts.waiting_for_detr(state, "Show its boxes")
    if state.problem:
        return k.says(state.problem, tone="bad")
    if point.step < STEPS:
        return k.says(f"Step {point.step} of {STEPS}, learning from {photos}.")
    if run.plan != state.plan.digest:
        return k.says(f"This run learnt from {photos}, before your changes. Press Train again.")
    return verdict(run.outcome)


def verdict(outcome: runs.Outcome) -> k.Node:
    photos, augmented, training, held_out = outcome
    own = f"its {k.counted(photos, 'photo')}"
    if training - held_out >= GAP:
        cure = "more photos" + " or augmentation" * (not augmented)
        return k.says(f"Overfitting: it does better on {own} than on new ones. Try {cure}.")
    if min(training, held_out) < POOR:
        poor = f"Even on {own} it scores only {training:.3f}."
        return k.says(f"{poor} Small or crowded objects are hard.")
    how = "even better" if held_out - training >= GAP else "about as well"
    return k.says(f"It does {how} on photos that it has not seen. Click one.", tone="good")

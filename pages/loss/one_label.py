"""One prediction against one label, term by term."""

from functools import partial
from itertools import zip_longest

import numpy as np

from detection_core import Grid, detection_loss, encode, pairwise_iou, to_fractions, xyxy_to_cxcywh
from detection_core.boxes import Floats
from detection_core.loss import Loss, cross_entropy, squared_error, through_sigmoid
from stage import kit as k

from .state import State
from .working import FLOOR_REASON, Term, addends, figure, heading, total, working

MEANINGS = ("object?", "centre x", "centre y", "width", "height")
LONGEST_NAME = 10  # characters that fit beside a working on a phone
FULL_BAR = 0.08  # until a term is larger, so that the bars shrink with the loss


def _target(state: State) -> int | None:
    return state.target_index if state.present and state.scene.objects else None


def _true_class(state: State) -> int:
    index = _target(state)
    return 0 if index is None else state.scene.objects[index].class_id


def vectors(state: State) -> tuple[Floats, Floats]:
    """The prediction and the label."""
    scene = state.scene
    labelled = scene.object_inside(_target(state))
    y = encode(labelled, Grid(1, scene.size, len(scene.names))).tensor[0, 0]
    y_hat = np.zeros_like(y)
    y_hat[:5] = state.pc, *to_fractions(xyxy_to_cxcywh(state.guess[0].xyxy), scene.size)
    for class_id, chance in zip(
        k.shown_classes(scene.names, _true_class(state)), state.scores, strict=False
    ):
        y_hat[5 + class_id] = chance
    return y_hat, y


def view(state: State) -> k.Frame:
    scene, index, guess = state.scene, _target(state), state.guess[0]
    y_hat, y = vectors(state)
    loss = detection_loss(y_hat, y, **state.keywords)
    shown = k.channels(scene.names, _true_class(state))
    counted = [Term(place, y_hat[place], y[place]) for place, _, _ in shown if y[0] or not place]
    iou = "–"
    if index is not None:
        iou = f"{pairwise_iou([guess.xyxy], [scene.objects[index].xyxy])[0, 0]:.3f}"
    panel = [
        k.stats(
            k.stat("loss", total(loss.total), "loss"),
            k.stat("overlap (IoU)", iou, "iou", "IoU"),
            k.switch("Object present", state.bind("present")),
        ),
        _table(state, counted, loss, shown),
        _reason(state, counted, len(y)),
    ]
    sliders = [
        k.slider(f"{name} {scene.names[place - 5]}", state.bind("scores", slot), means="c1")
        for slot, (place, name, _) in enumerate(shown[5:])
    ]
    controls = [
        k.slider("Predicted pc", state.bind("pc")),
        *sliders,
        k.button("Scramble", scramble, title="A random box and class chances. pc stays."),
    ]
    picture = scene.shown() if state.present else k.Picture(scene.size, scene.shown().sprites[:1])
    colour = k.class_colour(_true_class(state))
    legend = [
        k.key("dashed", "prediction"),
        None if index is None else k.key("solid", "true box: it gives the label", colour),
        k.key("thin", "other true boxes: click one to use it")
        if state.present and len(scene.objects) > 1
        else None,
    ]
    return k.Frame(
        picture,
        _marks(state),
        panel,
        controls,
        legend=legend,
        lede=_lede(state),
        says=f"loss = {total(loss.total)}",
        draws="" if scene.objects else "objects",
    )


def _lede(state: State) -> str:
    if not state.present:
        return "The label says “no object”. Drag the dashed box, then slide pc: which one matters?"
    if not state.scene.objects:
        return "Nothing here has a true box, so the label says “no object”. Drag to draw one."
    return ""


def _marks(state: State) -> list[k.Mark]:
    scene, index, tag = state.scene, _target(state), f"prediction, pc {state.pc:.2f}"
    guess = k.prediction(state.guess[0].xyxy, k.INK, tag, weight=3, name="guess:0", front=True)
    if index is None:
        return [guess]
    return [guess, *true_boxes(scene, index, f"true box: {scene.names[_true_class(state)]}")]


def true_boxes(scene: k.Scene, target: int, tag: str) -> list[k.Mark]:
    """The target stands out, and the others are faded."""
    box, grip = scene.objects[target], f"objects:{target}"
    colour, name = k.class_colour(box.class_id), scene.names[box.class_id]
    bold = k.truth(box.xyxy, colour, tag, weight=3, name=grip, tip=name)
    marks = k.object_marks(scene, target, labelled=False, faded=True)
    return [bold if isinstance(mark, k.Rect) and mark.name == grip else mark for mark in marks]


def _table(
    state: State, counted: list[Term], loss: Loss, shown: list[tuple[int, str, str]]
) -> k.Node:
    meanings = (*MEANINGS, *state.scene.names)
    crowded = state.weigh_coordinates or state.square_roots  # the workings need the room
    results = addends([loss.terms[term.place] for term in counted], total(loss.total))
    longest = max(FULL_BAR, float(loss.terms.max()))
    rows: list[list[k.Child]] = []
    for (place, name, colour), term, result in zip_longest(shown, counted, results):
        meaning = k.node("span.note", f" {k.shortened(meanings[place], LONGEST_NAME)}")
        title = k.node("span", k.tint(name, colour), None if crowded else meaning)
        if term:
            bar = k.bar(loss.terms[place] / longest, colour)
            rows.append([title, working(state, term, result), bar, figure(result)])
        else:
            label = k.node("span.off", "label is ", k.term("?", "don't care"))
            rows.append([title, label, k.bar(0, colour), k.node("span.off", "ignored")])
    rows.append([k.node("b", "sum"), None, None, figure(total(loss.total), "b")])
    return k.table(["term", heading(state), "", "loss"], rows)


def _reason(state: State, counted: list[Term], length: int) -> k.Node:
    present = bool(counted[0].true)
    branch = f"1, so all {length} terms count" if present else "0, so only pc counts"
    if any(term.is_floored(state) for term in counted):
        more = FLOOR_REASON
    elif not present:
        more = "The label picks the branch, not the prediction."
    elif length > len(counted):
        more = f"The {length - len(counted):,} not shown add 0."
    elif state.weigh_coordinates:
        more = f"Those of the box are each multiplied by {state.coordinate_weight}."
    elif state.weigh_empty:
        more = "The no-object weight acts only where it is 0."
    else:
        more = "The loss is their sum, and 0 is perfect."
    return k.says(f"The label has pc = {branch}. {more}", tone="" if present else "bad")


def exhibits(state: State) -> list[k.Exhibit]:
    """Squared error beside log-loss, for pc alone and without weights."""
    label = vectors(state)[1][0]
    p = np.linspace(0.005, 0.995, 199)
    now = np.array([state.pc] if p[0] <= state.pc <= p[-1] else [])
    losses: list[k.Series] = []
    pushes: list[k.Series] = []
    for name, function, colour, dashed in (
        ("squared error", squared_error, k.class_colour(0), False),
        ("log-loss", cross_entropy, k.ACCENT, True),
    ):
        for x, line in (
            (p, partial(k.Series, name, colour=colour, dashed=dashed)),
            (now, partial(k.Series, "now" if dashed else "", colour=k.GREY, dots=True)),
        ):
            loss, slope = function(x, np.full_like(x, label))
            losses.append(line(x, loss))
            pushes.append(line(x, abs(through_sigmoid(slope, x))))
    x_title = f"predicted pc, when the label is {label:.0f}"
    return [
        k.Exhibit("Why not log-loss? The two losses", k.Chart(losses, x_title, "loss of pc")),
        k.Exhibit(
            "How hard each pushes z, where pc = sigmoid(z)",
            k.Chart(pushes, x_title, "size of d loss / d z"),
        ),
    ]


@k.action
def scramble(state: State) -> State:
    """New values for all but pc, seeded by the old ones."""
    random = np.random.default_rng([abs(round(value)) for value in state.guess[0].xyxy])
    corner, size = random.uniform(0, 0.5, 2), random.uniform(0.15, 0.5, 2)
    xyxy = (np.r_[corner, corner + size] * (state.scene.size * 2)).round()
    return state.but(
        guess=(state.guess[0].at(xyxy.tolist()),), scores=random.random(3).round(2).tolist()
    )

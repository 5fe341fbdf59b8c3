"""The same error in pixels on a small box and a large one: why YOLOv1 takes square roots."""

import numpy as np

from detection_core import Grid, Objects, detection_loss, encode, pairwise_iou
from detection_core.boxes import Floats
from stage import kit as k

from .state import MAX_ERROR, State
from .working import DIGITS, Term, addends, figure, heading, total, working

CAR = k.library.CAR
TWO_CARS = k.library.ONE_CAR.but(
    objects=(k.Box(90, 300, 170, 335, CAR, look=5), k.Box(300, 260, 700, 435, CAR, look=8))
)
NAMES = ("small car", "large car")
TRUE = np.array([box.xyxy for box in TWO_CARS.objects], float)
SIZE_TERMS = (3, 4)  # bw and bh
COLOUR = k.class_colour(CAR)


def _grown(error: int) -> Floats:
    return TRUE + np.array([-1, -1, 1, 1]) * error / 2


def _as_vectors(xyxy: Floats) -> Floats:
    whole = Grid(1, TWO_CARS.size)
    return np.array([encode(Objects([box], [CAR]), whole).tensor[0, 0] for box in xyxy])


def vectors(state: State) -> tuple[Floats, Floats]:
    """Predictions and labels for the small car and the large one."""
    return _as_vectors(_grown(state.error)), _as_vectors(TRUE)


def view(state: State) -> k.Frame:
    y_hat, y = vectors(state)
    loss = detection_loss(y_hat, y, **state.keywords)
    losses, grown = loss.terms.sum(axis=1), _grown(state.error)
    ious = [f"{iou:.2f}" for iou in pairwise_iou(grown, TRUE).diagonal()]
    ratio = f"{losses[0] / losses[1]:.1f}" if state.error else ""
    sums = _sums(losses, total(loss.total), ratio)
    longest = max(losses.max(), 1e-9)

    marks: list[k.Mark] = [k.truth(xyxy, COLOUR) for xyxy in TRUE.tolist()]
    marks += [k.prediction(xyxy, k.INK) for xyxy in grown.tolist()]
    answer: list[k.Mark] = []
    rows: list[list[k.Child]] = []
    for car, (x1, y1, x2, _) in enumerate(grown.tolist()):
        answer.append(k.Label(((x1 + x2) / 2, y1 - 14), f"IoU {ious[car]}, loss {sums[car]}"))
        results = addends(loss.terms[car, SIZE_TERMS].tolist(), sums[car])
        bar = k.bar(losses[car] / longest, k.GREY)
        rows.append([k.node("b", NAMES[car]), None, bar, figure(sums[car], "b")])
        for place, result in zip(SIZE_TERMS, results, strict=True):
            line = working(state, Term(place, y_hat[car, place], y[car, place]), result)
            colour = k.TERM_COLOURS[place]
            bar = k.bar(loss.terms[car, place] / longest, colour)
            rows.append([k.tint(k.TERMS[place], colour), line, bar, figure(result)])
    panel = [
        k.stats(
            k.stat("loss, both cars", total(loss.total), "loss", means="loss"),
            k.stat("small ÷ large", ratio or "–", "ratio"),
        ),
        k.table(["", heading(state), "", "loss"], rows),
        _verdict(state, ratio, ious),
    ]
    return k.Frame(
        TWO_CARS.shown(),
        marks,
        panel,
        [k.slider("Size error", state.bind("error"), f"{state.error} px")],
        answer,
        legend=[
            k.key("solid", "true box", COLOUR),
            k.key("dashed", f"prediction: {state.error} px too wide and too tall"),
        ],
        lede="Slide the size error: the same pixels spoil a small box more. Does the loss notice?",
        says=f"The same {state.error} px error on two cars",
    )


def _sums(losses: Floats, both: str, ratio: str) -> list[str]:
    """The two cars' losses, so that they add up to `both` and divide to `ratio`."""
    for digits in range(DIGITS, 12):
        sums = addends(losses.tolist(), both, digits)
        small, large = map(k.as_number, sums)
        if not ratio or (large and f"{small / large:.1f}" == ratio):
            break
    return sums


def _verdict(state: State, ratio: str, ious: list[str]) -> k.Node:
    if not state.error:
        return k.says("Both boxes are perfect. Raise the size error.")
    if state.square_roots:
        return k.says(
            f"A root is steepest near 0, so the small car's error now costs {ratio} times as much.",
            tone="good",
        )
    return k.says(
        f"Squared error charges both the same, though their IoUs are {ious[0]} and {ious[1]}. "
        "Switch on Square roots.",
        tone="bad",
    )


def exhibits(state: State) -> list[k.Exhibit]:
    errors = range(0, MAX_ERROR + 1, 2)
    y_hat = np.array([_as_vectors(_grown(error)) for error in errors])
    y = np.broadcast_to(_as_vectors(TRUE), y_hat.shape)

    def losses(roots: bool) -> Floats:
        keywords = state.keywords | {"square_roots": roots}
        return detection_loss(y_hat, y, **keywords).terms.sum(axis=2).T

    small, large = losses(roots=True)
    series = [
        k.Series("either car, without roots", errors, losses(roots=False)[0], k.GREY, dashed=True),
        k.Series("small car, with roots", errors, small, k.class_colour(0)),
        k.Series("large car, with roots", errors, large, k.ACCENT),
    ]
    return [k.Exhibit("What square roots change", k.Chart(series, "size error in pixels", "loss"))]

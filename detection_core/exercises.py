"""Seeded exercises, each with its marking, its likely mistakes and a worked solution."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from .boxes import (
    Detections,
    Floats,
    Objects,
    cxcywh_to_xyxy,
    to_fractions,
    to_pixels,
    xywh_to_xyxy,
)
from .evaluation import evaluate
from .grid import Grid, encode
from .loss import detection_loss
from .overlap import overlap
from .street import CLASS_NAMES, SIZE, Street
from .street.figures import LOOKS
from .suppression import nms

Test = Callable[[Floats], bool]
TERMS = ("pc", "bx", "by", "bw", "bh", "c1", "c2", "c3")


class Verdict(NamedTuple):
    right: bool
    mistake: str = ""


@dataclass(frozen=True, eq=False)
class Exercise:
    """An answer is numbers: a box's corners, one for each of `fields`, or a 0 or 1 for each box."""

    title: str
    prompt: str
    kind: Literal["box", "numbers", "survivors", "thresholds"]
    scene: Street
    solution: Sequence[float]
    working: Sequence[str]
    accepts: Test
    mistakes: Sequence[tuple[Test, str]]
    fields: Sequence[str] = ()
    givens: Sequence[Sequence[str]] = ()  # a table, header first
    detections: Detections = field(default_factory=lambda: Detections([], [], []))
    grid_size: int = 1

    def mark(self, answer: Sequence[float]) -> Verdict:
        if len(answer) != len(self.solution):
            raise ValueError(f"the answer needs {len(self.solution)} numbers, got {len(answer)}")
        values = np.array(answer, float)
        if self.accepts(values):
            return Verdict(True)
        likely = (mistake for fits, mistake in self.mistakes if fits(values))
        return Verdict(False, next(likely, "Compare your working with the solution."))


def _near(expected: Sequence[float] | Floats, within: float = 0.0151) -> Test:
    return lambda answer: bool((abs(answer - expected) <= within).all())


def _covers(xyxy: Floats) -> Test:
    return lambda answer: bool(overlap(answer, xyxy).iou >= 0.75)


def _scene(random: Random, xyxy: Sequence[Sequence[float]], class_ids: Sequence[int]) -> Street:
    looks = tuple(random.randrange(LOOKS) for _ in class_ids)
    return Street(random.randrange(20), Objects(xyxy, class_ids), looks)


def _listed(values: Sequence[float] | Floats, form: str = ".2f") -> str:
    return ", ".join(format(value, form) for value in values)


def _draw_the_box(random: Random) -> Exercise:
    bx, by = random.choice([0.3, 0.4, 0.6, 0.7]), random.choice([0.6, 0.7, 0.8])
    label = np.array([bx, by, random.choice([0.3, 0.4]), 0.2])
    pixels = to_pixels(label, SIZE)
    xyxy = cxcywh_to_xyxy(pixels).round()
    return Exercise(
        "Draw the box",
        "The car is hidden, but here is its label. Drag the box to where the car is. The lines "
        "are 0.1 apart.",
        "box",
        _scene(random, [xyxy.tolist()], [1]),
        xyxy.tolist(),
        [
            f"The centre is ({bx} × 800, {by} × 500) = ({pixels[0]:g}, {pixels[1]:g}) px.",
            f"The size is {pixels[2]:g} × {pixels[3]:g} px, half to each side.",
            f"So the corners are {_listed(xyxy, 'g')}.",
        ],
        _covers(xyxy),
        [
            (
                _covers(xywh_to_xyxy(pixels).clip(0, SIZE * 2)),
                "You took bx, by for the top left corner. They are the centre.",
            ),
            (
                _covers(cxcywh_to_xyxy(to_pixels(label[[0, 1, 3, 2]], SIZE))),
                "You swapped bw and bh.",
            ),
            (
                _covers(cxcywh_to_xyxy(to_pixels([bx, 1 - by, *label[2:]], SIZE))),
                "You measured by from the bottom. It runs down from the top.",
            ),
        ],
        givens=[["", *TERMS], ["label", "1", *(f"{value:g}" for value in label), "0", "1", "0"]],
        grid_size=10,
    )


def _encode_an_object(random: Random) -> Exercise:
    cx, cy = (
        200 * random.randint(1, 2) + random.choice([40, 60, 140, 160]),
        250 + random.choice([50, 75, 100, 150]),
    )
    w, h = random.choice([240, 280, 300]), random.choice([100, 125])
    scene = _scene(random, [cxcywh_to_xyxy([cx, cy, w, h]).tolist()], [1])
    encoding = encode(scene.objects, Grid(4, SIZE))
    row, column, _ = encoding.place[0]
    label, in_image = encoding.tensor[row, column, 1:5], to_fractions([cx, cy, w, h], SIZE)
    return Exercise(
        "Encode the car",
        f"Each cell is 200 × 125 px. The car's centre is ({cx}, {cy}) and its size {w} × {h} px. "
        "Give its label in cell units.",
        "numbers",
        scene,
        label.tolist(),
        [
            f"The centre is in row {row}, column {column}, which starts at ({200 * column}, "
            f"{125 * row}).",
            f"bx = {cx - 200 * column} / 200 = {label[0]:.2f}, by = {cy - 125 * row} / 125 = "
            f"{label[1]:.2f}.",
            f"bw = {w} / 200 = {label[2]:.2f}, bh = {h} / 125 = {label[3]:.2f}.",
        ],
        _near(label),
        [
            (_near(in_image), "You used image units. On a grid, measure in cells."),
            (
                _near([*label[:2], *in_image[2:]]),
                "You gave bw and bh in image units, as YOLOv1 does. The course uses cells.",
            ),
            (
                _near(in_image * 4),
                "You measured the centre from the picture's corner, not the cell's.",
            ),
            (
                _near([*label[:2], 1, label[3]]),
                "You capped bw at 1. A box may be wider than its cell.",
            ),
            (_near(label[[0, 1, 3, 2]]), "You swapped bw and bh."),
        ],
        fields=("bx", "by", "bw", "bh"),
        grid_size=4,
    )


def _compute_a_loss(random: Random) -> Exercise:
    y = np.array([1, 0.4, 0.7, 0.4, 0.3, 0, 1, 0])
    y_hat = y + [
        random.choice(errors)
        for errors in (
            [-0.4, -0.3],
            [0.1, 0.2],
            [-0.1, 0],
            [0, 0.1],
            [0],
            [0.1, 0.2],
            [-0.3, -0.2],
            [0],
        )
    ]
    true, guess = cxcywh_to_xyxy(to_pixels([y[1:5], y_hat[1:5]], SIZE))
    present = random.random() < 0.6
    label = y * present
    terms = detection_loss(y_hat, label).terms
    total = terms.sum()
    branch = "1, so all eight terms count" if present else "0, so only pc counts"
    other_branch = terms[0] if present else (y_hat**2).sum()
    return Exercise(
        "Compute the loss",
        "What is the course's squared-error loss for this prediction?",
        "numbers",
        _scene(random, [true.tolist()] * present, [1] * present),
        [round(total, 4)],
        [
            f"The label has pc = {branch}.",
            " + ".join(f"{np.sqrt(term):.1f}²" for term in terms if term > 1e-9)
            + f" = {total:.2f}.",
        ],
        _near([total], 0.004),
        [
            (
                _near([other_branch], 0.004),
                f"You took the wrong branch. The label has pc = {branch}.",
            ),
            (_near([np.sqrt(terms).sum()], 0.004), "You added the errors without squaring them."),
            (_near([total / 8], 0.004), "You took the mean. The loss is the sum."),
        ],
        fields=("loss",),
        givens=[
            ["", *TERMS],
            ["label", *(f"{v:g}" if present or not i else "?" for i, v in enumerate(label))],
            ["guess", *(f"{v:.1f}" for v in y_hat)],
        ],
        detections=Detections([guess], [y_hat[0]], [1]),
    )


def _build_an_iou(random: Random) -> Exercise:
    left, width = random.randrange(100, 260, 20), random.choice([270, 300, 330])
    true = np.array([left, 300, left + width, 430.0])

    def measure(formula: Callable[[float, float, float], float]) -> Test:
        def fits(answer: Floats) -> bool:
            pair = overlap(answer, true)
            return (
                abs(formula(float(pair.intersection), float(pair.area_a), float(pair.area_b)) - 0.5)
                <= 0.04
            )

        return fits

    return Exercise(
        "Build an IoU of 0.5",
        "Move or resize the dashed box until its IoU with the car's is 0.5, give or take 0.04.",
        "box",
        _scene(random, [true.tolist()], [1]),
        (true + np.array([1, 0, 1, 0]) * width / 3).tolist(),
        [
            "One way: slide a box of the same size by a third of its width.",
            "They share 2/3 and cover 4/3 of a box, and 2/3 ÷ 4/3 = 0.5.",
        ],
        lambda answer: bool(abs(overlap(answer, true).iou - 0.5) <= 0.04),
        [
            (
                measure(lambda shared, a, b: shared / (a + b)),
                "You counted the intersection twice. The union is A + B minus what they share.",
            ),
            (
                measure(lambda shared, _, b: shared / b),
                "You covered half of the true box. IoU divides by the union, which is larger.",
            ),
        ],
    )


def _pick_the_survivors(random: Random) -> Exercise:
    x, shift = random.randrange(30, 110, 10), random.randrange(400, 470, 10)
    boxes = [
        ([x, 330, x + 280, 450], 1),
        ([x + 22, 312, x + 300, 436], 1),
        ([shift, 280, shift + 260, 450], 2),
        ([shift + 30, 210, shift + 230, 440], 0),
        ([shift - 16, 296, shift + 240, 470], 2),
        ([x + 120, 120, x + 190, 280], 0),
    ]
    scores = [
        *random.sample([0.68, 0.74, 0.81, 0.88], 2),
        0.95,
        random.choice([0.66, 0.78]),
        0.71,
        random.choice([0.35, 0.52]),
    ]
    order = random.sample(range(6), 6)
    found = Detections(
        [boxes[i][0] for i in order], [scores[i] for i in order], [boxes[i][1] for i in order]
    )
    scene = _scene(
        random, [boxes[0][0], boxes[2][0], [shift + 75, 210, shift + 175, 440]], [1, 2, 0]
    )

    def kept(
        score_threshold: float = 0.6, iou_threshold: float = 0.5, per_class: bool = True
    ) -> list[float]:
        keep = nms(
            found, score_threshold=score_threshold, iou_threshold=iou_threshold, per_class=per_class
        ).keep
        return np.isin(range(6), keep).astype(float).tolist()

    result = nms(found)
    working = [f"#{box} scores below 0.6." for box in np.flatnonzero(~result.passed)]
    working += [
        f"#{box} has IoU {result.suppressor_iou[box]:.2f} with #{by}, which scores higher."
        for box, by in enumerate(result.suppressed_by)
        if by >= 0
    ]
    return Exercise(
        "Pick the survivors",
        "Which boxes are left after the course's NMS (score 0.6, IoU 0.5)? Tick them, or click "
        "them.",
        "survivors",
        scene,
        kept(),
        [*working, f"That leaves {', '.join(f'#{box}' for box in sorted(result.keep))}."],
        _near(kept()),
        [
            (
                _near(kept(per_class=False)),
                "You suppressed across classes. NMS runs once for each class.",
            ),
            (_near(kept(score_threshold=0)), "You forgot the score threshold, which comes first."),
            (
                _near(kept(iou_threshold=1)),
                "You applied the score threshold but kept the near-copies.",
            ),
        ],
        fields=[
            f"#{i} {CLASS_NAMES[c]} {s:.2f}"
            for i, (c, s) in enumerate(zip(found.class_id, found.score, strict=True))
        ],
        detections=found,
    )


def _find_thresholds(random: Random) -> Exercise:
    x, gap, faint = (
        random.randrange(120, 240, 10),
        random.choice([28, 32, 36]),
        random.choice([0.42, 0.47, 0.52]),
    )
    true = [[x, 190, x + 120, 460], [x + gap, 192, x + gap + 120, 464], [480, 330, 750, 450]]
    found = Detections(
        [*true, [486, 324, 758, 448], [560, 90, 700, 190]],
        [0.92, 0.83, faint + 0.05, faint, faint - 0.2],
        [0, 0, 1, 1, 2],
    )
    pair, copy = (float(overlap(found.xyxy[a], found.xyxy[b]).iou) for a, b in ((0, 1), (2, 3)))

    def kept(answer: Floats) -> set[int]:
        return set(nms(found, score_threshold=answer[0], iou_threshold=answer[1]).keep.tolist())

    return Exercise(
        "Fix the thresholds",
        "There are two pedestrians and one car. Choose thresholds that leave exactly one box on "
        "each, and no other.",
        "thresholds",
        _scene(random, true, [0, 0, 1]),
        [round(faint - 0.1, 2), round((pair + copy) / 2, 2)],
        [
            f"The score threshold must be above the false box's {faint - 0.2:.2f} and at most "
            f"the car's {faint + 0.05:.2f}.",
            f"The IoU threshold must be above the pedestrians' {pair:.2f}; the car's copy has "
            f"{copy:.2f}.",
        ],
        lambda answer: kept(answer) == {0, 1, 2},
        [
            (lambda answer: 2 not in kept(answer), "Your score threshold drops the car."),
            (
                lambda answer: 1 not in kept(answer),
                "Your IoU threshold is so low that one pedestrian suppresses the other.",
            ),
            (
                lambda answer: 4 in kept(answer),
                "Your score threshold lets the false motorcycle through.",
            ),
            (
                lambda answer: 3 in kept(answer),
                "Your IoU threshold is so high that the car's copy survives.",
            ),
        ],
        fields=("Score threshold", "IoU threshold"),
        detections=found,
    )


def _compute_an_ap(random: Random) -> Exercise:
    true = [[30, 270, 230, 356], [300, 270, 500, 356], [570, 270, 770, 356], [160, 400, 380, 494]]
    hit = random.choice(
        [p for p in product([0, 1], repeat=5) if sum(p) == 3 and p[:3] != (1, 1, 1) and p[0]]
    )
    hits, misses = iter(random.sample(true, 3)), iter([[470, 400, 690, 490], [330, 70, 520, 160]])
    found = Detections(
        [np.add(next(hits if h else misses), 6) for h in hit], [0.9, 0.8, 0.7, 0.6, 0.5], [1] * 5
    )
    scene = _scene(random, true, [1] * 4)
    curve = evaluate([scene.objects], [found]).curves[1]
    best = curve.envelope[np.array(hit, bool)]
    return Exercise(
        "Compute the AP",
        "There are four cars, and five detections. What is the all-points AP?",
        "numbers",
        scene,
        [round(curve.ap, 4)],
        [
            f"Precision down the list: {_listed(curve.precision)}.",
            f"At each hit, the best from there on: {_listed(best)}.",
            f"Each hit adds 1/4 of recall: their sum / 4 = {curve.ap:.3f}.",
        ],
        _near([curve.ap], 0.0075),
        [
            (
                _near([best.mean()], 0.0075),
                "You divided by the 3 hits. Divide by all 4 cars: the missed one counts.",
            ),
            (
                _near([curve.precision[np.array(hit, bool)].sum() / 4], 0.0075),
                "You left the dips in. Use the best precision from each hit onwards.",
            ),
            (
                _near([curve.precision[-1]], 0.0075),
                "That is the final precision. AP is the area under the whole curve.",
            ),
            (
                _near([curve.recall[-1]], 0.0075),
                "That is the final recall. AP is the area under the whole curve.",
            ),
        ],
        fields=("AP",),
        givens=[
            ["score", *(f"{score:.1f}" for score in found.score)],
            ["outcome", *("hit" if h else "false" for h in hit)],
        ],
        detections=found,
    )


_MAKERS = (
    _draw_the_box,
    _encode_an_object,
    _compute_a_loss,
    _build_an_iou,
    _pick_the_survivors,
    _find_thresholds,
    _compute_an_ap,
)


def sheet(seed: int) -> list[Exercise]:
    """The same seed always gives the same seven exercises."""
    return [make(Random(seed * 100 + index)) for index, make in enumerate(_MAKERS)]


def answer_key(seed: int) -> str:
    lines = [f"Detection Lab practice, sheet {seed}: answer key"]
    for number, exercise in enumerate(sheet(seed), 1):
        lines += ["", f"{number}. {exercise.title}", exercise.prompt]
        lines += ["  " + "".join(f"{cell:>8}" for cell in row) for row in exercise.givens]
        names = exercise.fields or ("xmin", "ymin", "xmax", "ymax")
        pairs = list(zip(names, exercise.solution, strict=True))
        if exercise.kind == "survivors":
            lines.append("Answer: " + "; ".join(name for name, kept in pairs if kept))
        else:
            lines.append("Answer: " + ", ".join(f"{name} {value:.4g}" for name, value in pairs))
        lines += [f"  {line}" for line in exercise.working]
    return "\n".join(lines) + "\n"

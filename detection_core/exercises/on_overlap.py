"""Exercises on IoU, NMS and AP."""

from collections.abc import Callable
from itertools import product
from random import Random

import numpy as np

from ..boxes import (
    Detections,
    Floats,
)
from ..evaluation import evaluate
from ..overlap import overlap
from ..street import CLASS_NAMES
from ..suppression import nms
from .marking import Exercise, Test, dressed, listed, near


def build_an_iou(random: Random) -> Exercise:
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
        dressed(random, [true.tolist()], [1]),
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


def pick_the_survivors(random: Random) -> Exercise:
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
    scene = dressed(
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
        near(kept()),
        [
            (
                near(kept(per_class=False)),
                "You suppressed across classes. NMS runs once for each class.",
            ),
            (near(kept(score_threshold=0)), "You forgot the score threshold, which comes first."),
            (
                near(kept(iou_threshold=1)),
                "You applied the score threshold but kept the near-copies.",
            ),
        ],
        fields=[
            f"#{i} {CLASS_NAMES[c]} {s:.2f}"
            for i, (c, s) in enumerate(zip(found.class_id, found.score, strict=True))
        ],
        detections=found,
    )


def find_thresholds(random: Random) -> Exercise:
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
        dressed(random, true, [0, 0, 1]),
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


def compute_an_ap(random: Random) -> Exercise:
    true = [[30, 270, 230, 356], [300, 270, 500, 356], [570, 270, 770, 356], [160, 400, 380, 494]]
    hit = random.choice(
        [p for p in product([0, 1], repeat=5) if sum(p) == 3 and p[:3] != (1, 1, 1) and p[0]]
    )
    hits, misses = iter(random.sample(true, 3)), iter([[470, 400, 690, 490], [330, 70, 520, 160]])
    found = Detections(
        [np.add(next(hits if h else misses), 6) for h in hit], [0.9, 0.8, 0.7, 0.6, 0.5], [1] * 5
    )
    scene = dressed(random, true, [1] * 4)
    curve = evaluate([scene.objects], [found]).curves[1]
    best = curve.envelope[np.array(hit, bool)]
    return Exercise(
        "Compute the AP",
        "There are four cars, and five detections. What is the all-points AP?",
        "numbers",
        scene,
        [round(curve.ap, 4)],
        [
            f"Precision down the list: {listed(curve.precision)}.",
            f"At each hit, the best from there on: {listed(best)}.",
            f"Each hit adds 1/4 of recall: their sum / 4 = {curve.ap:.3f}.",
        ],
        near([curve.ap], 0.0075),
        [
            (
                near([best.mean()], 0.0075),
                "You divided by the 3 hits. Divide by all 4 cars: the missed one counts.",
            ),
            (
                near([curve.precision[np.array(hit, bool)].sum() / 4], 0.0075),
                "You left the dips in. Use the best precision from each hit onwards.",
            ),
            (
                near([curve.precision[-1]], 0.0075),
                "That is the final precision. AP is the area under the whole curve.",
            ),
            (
                near([curve.recall[-1]], 0.0075),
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

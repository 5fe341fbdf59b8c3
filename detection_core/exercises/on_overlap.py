"""Exercises on IoU, NMS and AP."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np

from ..boxes import Detections, Floats
from ..evaluation import evaluate
from ..overlap import Overlap, overlap, ratio
from ..street import CLASS_NAMES
from ..suppression import nms
from ..suppression_record import Suppression
from .marking import Exercise, Test, dressed, near

COURSE_SCORE, COURSE_IOU = 0.6, 0.5  # the defaults of `nms`
LOWEST_IOU, HIGHEST_IOU = 0.46, 0.54


def _about_a_half(iou: Floats) -> bool:
    """Judged as it is shown, to two decimals."""
    return LOWEST_IOU <= round(float(iou), 2) <= HIGHEST_IOU


def build_an_iou(random: Random) -> Exercise:
    left, width = random.randrange(100, 260, 20), random.choice([270, 300, 330])
    true = np.array([left, 300, left + width, 430.0])

    def divided_by(whole: Callable[[Overlap], Floats]) -> Test:
        def fits(answer: Floats) -> bool:
            pair = overlap(answer, true)
            return _about_a_half(ratio(pair.intersection, whole(pair)))

        return fits

    return Exercise(
        "Build an IoU of 0.5",
        "Give your box an IoU of 0.5 with the car's true box. Anything from "
        f"{LOWEST_IOU} to {HIGHEST_IOU} will do.",
        "What the boxes share must be half of all that they cover. Start on the car: moving "
        "off it shrinks the first and grows the second.",
        "box",
        dressed(random, [true.tolist()], [1]),
        (true + np.array([1, 0, 1, 0]) * width / 3).tolist(),
        [
            "One way: slide a box of the same size by a third of its width.",
            "They share 2/3 and cover 4/3 of a box, and 2/3 ÷ 4/3 = 0.5.",
        ],
        lambda answer: _about_a_half(overlap(answer, true).iou),
        [
            (
                divided_by(lambda pair: pair.area_a + pair.area_b),
                "Too much overlap. Did you count the shared area twice in the union?",
            ),
            (
                divided_by(lambda pair: pair.area_b),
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

    def kept(run: Suppression) -> list[float]:
        return np.isin(range(6), run.keep).astype(float).tolist()

    result = nms(found)
    working = [f"#{box} scores below {COURSE_SCORE}." for box in np.flatnonzero(~result.passed)]
    working += [
        f"#{box} has IoU {result.suppressor_iou[box]:.2f} with #{by}, a better "
        f"{CLASS_NAMES[found.class_id[by]]}."
        for box, by in enumerate(result.suppressed_by)
        if by >= 0
    ]
    return Exercise(
        "Pick the survivors",
        f"Which candidates does the course's NMS keep? Its score threshold is {COURSE_SCORE}, and "
        f"its IoU threshold is {COURSE_IOU}.",
        "Drop the low scores first. Then, for one class at a time, keep the best box and drop "
        "those that overlap it too much.",
        "survivors",
        scene,
        kept(result),
        [*working, f"That leaves {', '.join(f'#{box}' for box in sorted(result.keep))}."],
        near(kept(result)),
        [
            (
                near(kept(nms(found, per_class=False))),
                "You suppressed across classes. NMS runs once for each class.",
            ),
            (
                near(kept(nms(found, score_threshold=0))),
                "You forgot the score threshold, which comes first.",
            ),
            (
                near(kept(nms(found, iou_threshold=1))),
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
    x, gap = random.randrange(120, 240, 10), random.choice([28, 32, 36])
    faint = random.choice([0.42, 0.47, 0.52])
    true = [[x, 190, x + 120, 460], [x + gap, 192, x + gap + 120, 464], [480, 330, 750, 450]]
    # Exactly as printed, so that a threshold set to one of them is on it.
    car, false = round(faint + 0.05, 2), round(faint - 0.2, 2)
    found = Detections(
        [*true, [486, 324, 758, 448], [560, 90, 700, 190]],
        [0.92, 0.83, car, faint, false],
        [0, 0, 1, 1, 2],
    )
    pair, copy = (float(overlap(found.xyxy[a], found.xyxy[b]).iou) for a, b in ((0, 1), (2, 3)))

    def kept(answer: Floats) -> set[int]:
        return set(nms(found, score_threshold=answer[0], iou_threshold=answer[1]).keep.tolist())

    return Exercise(
        "Fix the thresholds",
        "There are two pedestrians and one car. Choose thresholds that leave exactly one box on "
        "each, and no other.",
        "Set the score threshold between the false box and the car. The two pedestrians overlap "
        "less than the two boxes on the car do.",
        "thresholds",
        dressed(random, true, [0, 0, 1]),
        [round(faint - 0.1, 2), round((pair + copy) / 2, 2)],
        [
            f"The score threshold must be above the false box's {false:.2f} and at most "
            f"the car's {car:.2f}.",
            # A third decimal shows on which side of each step of the slider these lie.
            f"The IoU threshold must be above the pedestrians' {pair:.3f}.",
            f"The car's copy goes if that is at most {copy:.3f}, or the score threshold is "
            f"above {faint:.2f}.",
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

    def fractions(values: Floats) -> list[str]:
        return [str(Fraction(value).limit_denominator(len(hit))) for value in values]

    return Exercise(
        "Compute the AP",
        "There are four cars. Each of five detections is a hit or a false alarm. What is the AP, "
        "by the all-points rule, to two decimals?",
        "Find the precision after each detection. For each hit take the best precision from there "
        "on, and average over all the cars.",
        "numbers",
        scene,
        [round(curve.ap, 4)],
        [
            f"Precision down the list: {', '.join(fractions(curve.precision))}.",
            f"At each hit, the best from there on: {', '.join(fractions(best))}.",
            f"Each hit adds 1/4 of recall: ({' + '.join(fractions(best))}) / 4 = {curve.ap:.3f}.",
        ],
        near([curve.ap], 0.0075),
        [
            # These two are exact, and come first because the others can lie close to them.
            (
                near([curve.precision[-1]], 0.001),
                "That is the final precision. AP is the area under the whole curve.",
            ),
            (
                near([curve.recall[-1]], 0.001),
                "That is the final recall. AP is the area under the whole curve.",
            ),
            (
                near([best.mean()], 0.0075),
                "You divided by the 3 hits. Divide by all 4 cars: the missed one counts.",
            ),
            (
                near([curve.precision[np.array(hit, bool)].sum() / 4], 0.0075),
                "You left the dips in. Use the best precision from each hit onwards.",
            ),
        ],
        fields=("AP",),
        givens=[
            ["score", *(f"{score:.1f}" for score in found.score)],
            ["outcome", *("hit" if h else "false" for h in hit)],
        ],
        detections=found,
    )

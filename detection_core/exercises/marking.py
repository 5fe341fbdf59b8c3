"""An exercise, and how an answer to it is marked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from ..boxes import Detections, Floats, Objects
from ..street import Street
from ..street.drawings import LOOKS

Test = Callable[[Floats], bool]


class Verdict(NamedTuple):
    right: bool
    mistake: str = ""  # a likely one, if the answer matches it


@dataclass(frozen=True, eq=False)
class Exercise:
    """An answer is numbers: a box's corners, one for each of `fields`, or a 0 or 1 for each box."""

    title: str
    prompt: str
    hint: str  # the method, without the answer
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
    hidden: bool = False  # seeing the scene's objects would give the answer away
    tags: Sequence[str] = ()  # what the detections are called, if they have no scores
    object_tags: Sequence[str] = ()
    are_anchors: bool = False  # and not predictions

    def mark(self, answer: Sequence[float]) -> Verdict:
        if len(answer) != len(self.solution):
            raise ValueError(f"need {len(self.solution)} numbers, got {len(answer)}")
        values = np.array(answer, float)
        if self.accepts(values):
            return Verdict(True)
        likely = (mistake for fits, mistake in self.mistakes if fits(values))
        return Verdict(False, next(likely, ""))


def near(expected: Sequence[float] | Floats, within: float = 0.0151) -> Test:
    return lambda answer: bool((abs(answer - expected) <= within).all())


def dressed(random: Random, xyxy: Sequence[Sequence[float]], class_ids: Sequence[int]) -> Street:
    looks = tuple(random.randrange(LOOKS) for _ in class_ids)
    return Street(random.randrange(20), Objects(xyxy, class_ids), looks)


def listed(values: Sequence[float] | Floats, form: str = ".2f") -> str:
    return ", ".join(format(value, form) for value in values)

"""What the three views compute, kept so that a slider does not compute it again."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_uppercase

import numpy as np

from detection_core import Detections, Objects, nms
from detection_core.assignment import Assignment, cheapest_assignment, greedy_assignment
from detection_core.boxes import Floats, Ints
from detection_core.one_to_one import PairCosts, pair_costs
from detection_core.suppression_record import Suppression
from detection_core.suppression_sweep import Span, every_threshold
from stage import kit as k

QUERIES = 100
LETTERS = ascii_uppercase  # the objects' names
SCORE_THRESHOLD = 0.6
MAX_SWEPT = 12  # passing boxes: each overlap among them can mean another run of NMS
DIGITS = 2  # costs are matched as they are printed, so that the totals can be checked by hand


@dataclass(frozen=True, eq=False)
class Match:
    """Of a large scene, the surest `QUERIES` predictions and as many objects as have a letter."""

    scene: k.Scene
    found: Detections
    numbers: Ints
    objects: Objects
    terms: PairCosts
    cost: Floats
    cheapest: Assignment

    @cached_property
    def greedy(self) -> Assignment:
        return greedy_assignment(self.cost)

    @property
    def both(self) -> tuple[Assignment, Assignment]:
        return self.cheapest, self.greedy

    @cached_property
    def spans(self) -> list[Span]:
        """Empty where there are too many boxes to try every threshold."""
        few = (self.found.score >= SCORE_THRESHOLD).sum() <= MAX_SWEPT
        return every_threshold(self.objects, self.found) if few else []

    def tag(self, row: int) -> str:
        return f"#{self.numbers[row]}"

    def row_of(self, number: int | None) -> int | None:
        return next((row for row, each in enumerate(self.numbers.tolist()) if each == number), None)


@lru_cache(maxsize=32)
def match(scene: k.Scene) -> Match:
    candidates = scene.candidates()
    rows = np.sort(np.argsort(-candidates.found.score, kind="stable")[:QUERIES])
    found, objects = candidates.found.take(rows), k.as_objects(scene.objects[: len(LETTERS)])
    terms = pair_costs(found, objects, scene.size)
    cost = terms.cost.round(DIGITS)
    numbers = candidates.numbers[rows]
    return Match(scene, found, numbers, objects, terms, cost, cheapest_assignment(cost))


@dataclass(frozen=True, eq=False)
class Layers:
    """NMS is run on each layer's boxes only to count what it would drop."""

    decodings: k.detr_decodings.Decodings
    runs: list[list[Suppression]]

    def at(self, skipped: bool, layer: int) -> Suppression:
        return self.runs[skipped][layer - 1]

    def copies(self, skipped: bool) -> list[int]:
        return [int((run.suppressed_by >= 0).sum()) for run in self.runs[skipped]]

    def first_copy(self, skipped: bool) -> int | None:
        """A near-copy in the first layer, to follow until the user chooses a query."""
        return next(iter(np.flatnonzero(self.at(skipped, 1).suppressed_by >= 0).tolist()), None)

    def rival(self, skipped: bool, layer: int, query: int) -> int | None:
        """A query that shares its object: in this layer, or else in the earliest that has one."""
        for run in (self.at(skipped, layer), *self.runs[skipped]):
            if run.suppressed_by[query] >= 0:
                return int(run.suppressed_by[query])
            if query in run.suppressed_by:
                return int((run.suppressed_by == query).argmax())
        return None


@lru_cache(maxsize=32)
def layers_of(decodings: k.detr_decodings.Decodings) -> Layers:
    return Layers(decodings, [[nms(found) for found in each] for each in decodings.layers])

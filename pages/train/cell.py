"""One cell's answer, as the views show it."""

from typing import NamedTuple

import numpy as np

from detection_core import Detections
from detection_core.boxes import Floats
from detection_core.learning.detector import Prediction
from detection_core.street import CLASS_NAMES
from stage import kit as k

PASSES = 0.6
OUTPUTS = (*k.TERMS, "c1", "c2", "c3")
OUTPUT_COLOURS = (*k.TERM_COLOURS, *map(k.class_colour, range(len(CLASS_NAMES))))


class Cell(NamedTuple):
    prediction: Prediction
    row: int
    column: int

    @property
    def number(self) -> int:
        """Its place among the candidates."""
        return self.row * len(self.prediction.raw) + self.column

    @property
    def y_hat(self) -> Floats:
        return np.asarray(self.prediction.y_hat[self.row, self.column])

    @property
    def class_id(self) -> int:
        return int(self.prediction.detections.class_id[self.number])

    @property
    def name(self) -> str:
        return CLASS_NAMES[self.class_id]

    @property
    def colour(self) -> str:
        return k.class_colour(self.class_id)

    @property
    def pc(self) -> float:
        return float(self.y_hat[0])

    @property
    def chance(self) -> float:
        return float(self.y_hat[len(k.TERMS) + self.class_id])

    @property
    def score(self) -> float:
        return float(self.prediction.detections.score[self.number])


def score_working(cell: Cell, name: str) -> k.Node:
    """`name` is what the view calls the cell's best class."""
    return k.score_working(cell.y_hat, cell.score, PASSES, name)


def clouds(found: Detections, grid_size: int) -> list[k.Mark]:
    """Every cell's box, as strong as its score."""
    passed = found.score >= PASSES
    faintest = 3 / grid_size**2  # many faint boxes add up, but a few would vanish
    return [
        k.candidate_cloud(found, np.maximum(found.score, faintest) * ~passed),
        k.candidate_cloud(found, 0.7 * found.score * passed, 2),
    ]


def cell_keys(cell: Cell) -> list[k.Node]:
    return [k.key("fill", "this cell", k.INTERSECTION), k.key("dashed", "its box", cell.colour)]

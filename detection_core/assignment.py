"""One prediction for each object: how DETR is told, in training, which of its boxes were meant.

None of this runs when DETR detects, since it needs the true boxes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .boxes import MAX_COORDINATE, Floats, Ints, as_floats, require

NO_OBJECT = -1


@dataclass(frozen=True, eq=False)
class Assignment:
    object_of: Ints  # for each prediction, its object or NO_OBJECT
    cost: float  # of all the pairs

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """(prediction, object), in the order of the objects."""
        paired = [(p, o) for p, o in enumerate(self.object_of.tolist()) if o != NO_OBJECT]
        return sorted(paired, key=lambda pair: pair[1])


def greedy_assignment(cost: ArrayLike) -> Assignment:
    """Take the cheapest pair left, again and again. Ties go to the first row, then column."""
    cost = _checked(cost)
    left, object_of = cost.copy(), np.full(len(cost), NO_OBJECT)
    for _ in range(min(cost.shape)):
        p, o = np.unravel_index(left.argmin(), left.shape)
        object_of[p] = o
        left[p, :] = left[:, o] = np.inf
    return _totalled(cost, object_of)


def cheapest_assignment(cost: ArrayLike) -> Assignment:
    """The one-to-one pairs of least total, for a cost of shape (predictions, objects)."""
    cost = _checked(cost)
    predictions, objects = cost.shape
    if predictions >= objects:
        return _totalled(cost, hungarian(cost))
    prediction_of = hungarian(cost.T)  # too few to go round, so the predictions choose
    object_of = np.argsort(prediction_of)[objects - predictions :]  # past the -1s
    return _totalled(cost, object_of)


def hungarian(cost: Floats) -> Ints:
    """Each row's column, or -1. Columns join one by one, each by the cheapest chain of swaps."""
    rows, columns = cost.shape
    column_of, row_of = np.full(rows, -1), np.full(columns, -1)
    slack = cost.copy()  # the cost less a price on each row and column: 0 for every pair made
    for newcomer in range(columns):
        distance, via = slack[:, newcomer].copy(), np.full(rows, newcomer)
        tried = np.zeros(rows, bool)
        while column_of[row := np.where(tried, np.inf, distance).argmin()] >= 0:
            tried[row] = True  # it is taken: where else could its holder go?
            onward = distance[row] + slack[:, column_of[row]]
            shorter = ~tried & (onward < distance)
            distance[shorter], via[shorter] = onward[shorter], column_of[row]
        rise = distance[row] - distance[tried]  # the rows in demand get dearer
        slack[tried] += rise[:, None]
        slack[:, column_of[tried]] -= rise
        slack[:, newcomer] -= distance[row]
        while row >= 0:  # back along the chain, each column moves to its new row
            column = via[row]
            column_of[row] = column
            row, row_of[column] = row_of[column], row
    return column_of


def _checked(cost: ArrayLike) -> Floats:
    table = as_floats(cost, "cost")
    if table.ndim != 2:
        raise ValueError(f"cost must have shape (predictions, objects), got {table.shape}")
    require(abs(table) < MAX_COORDINATE, "costs must be finite", table)
    return table


def _totalled(cost: Floats, object_of: Ints) -> Assignment:
    paired = np.flatnonzero(object_of != NO_OBJECT)
    return Assignment(object_of, float(cost[paired, object_of[paired]].sum()))

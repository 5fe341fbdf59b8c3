"""Picking one cell of a grid, by pointer or by keyboard."""

from collections.abc import Callable
from typing import Any

import numpy as np

from detection_core import Grid, xyxy_to_cxcywh
from detection_core.boxes import Floats

from ..lesson import LessonState, S
from ..live.editing import INDEX
from . import controls as c
from .nodes import Node


def focus(state: LessonState) -> int | None:
    """The selected object, else the first, else None."""
    index, count = state.selection("objects"), len(state.scene.objects)
    return None if not count else index if index is not None and index < count else 0


def picked_cell(state: LessonState, grid: Grid) -> tuple[int, int]:
    """Row and column of the cell last clicked, else of the one that owns the focused object."""
    index = focus(state)
    if state.point is None and index is not None:
        point = xyxy_to_cxcywh(np.clip(state.scene.objects[index].xyxy, 0, grid.image_size * 2))[:2]
    else:
        point = np.array(state.point or (0, 0))
    (column, row), _ = grid.locate(point)
    return int(row), int(column)


def all_cells(grid: Grid) -> Floats:
    return grid.cell_xyxy(*np.divmod(np.arange(grid.size**2), grid.size))


def cell_fields(row: int, column: int, grid: Grid) -> Node:
    limits: dict[str, Any] = {"min": 0, "max": grid.size - 1, "step": 1}
    return c.group(
        c.number("Row", "row", row, **limits), c.number("Column", "column", column, **limits)
    )


def cell_actions(grid_of: Callable[[S], Grid]) -> dict[str, Callable[[S, Any], S]]:
    def mover(axis: int) -> Callable[[S, Any], S]:
        def move(state: S, value: Any) -> S:
            grid = grid_of(state)
            cell = list(picked_cell(state, grid))
            cell[axis] = min(INDEX.validate_python(value), grid.size - 1)
            return state.but(point=xyxy_to_cxcywh(grid.cell_xyxy(*cell))[:2].tolist())

        return move

    return {"row": mover(0), "column": mover(1)}

"""The anchor-free way: a cell gives four distances, and an object's size picks its grid."""

from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np

from detection_core import xyxy_to_cxcywh
from detection_core.anchor_free import NOBODY, PYRAMID, Assignment, Level, assign_cells, distances
from detection_core.boxes import Floats, Ints, Size
from stage import kit as k

from . import parts
from .data import Shown
from .state import State

LONGER_SIDE = 800  # pictures are scaled to this, as a network's input is
COARSE = 32  # from this stride on, the centres of cells can be told apart
SIDES = ("left", "top", "right", "bottom")
COLOURS = k.TERM_COLOURS[1:]
GRIDS = {0: "all five, by size", **{at.stride: f"only {at.stride} px cells" for at in PYRAMID}}
LEDE = "With no anchors, a cell gives its distance to each side of its box."


class Labels(NamedTuple):
    scale: float
    size: Size  # this and the boxes are scaled
    xyxy: Floats
    grids: tuple[Assignment, ...]
    counts: Ints  # (grids, objects): the cells that each is taught to

    @property
    def unseen(self) -> Ints:
        return np.flatnonzero(self.counts.sum(axis=0) == 0)


class Cell(NamedTuple):
    level: Level
    centre: Floats
    sides: list[float]


@lru_cache(maxsize=8)
def labels_of(shown: Shown, only_stride: int) -> Labels:
    width, height = shown.picture.size
    scale = LONGER_SIDE / max(width, height)
    xyxy, size = shown.objects.xyxy * scale, (width * scale, height * scale)
    levels = [Level(only_stride)] if only_stride else PYRAMID
    grids = tuple(assign_cells(xyxy, size, level) for level in levels)
    counts = [np.bincount(each.owner[each.owner != NOBODY], minlength=len(xyxy)) for each in grids]
    return Labels(scale, size, xyxy, grids, np.array(counts))


def picked(state: State, labels: Labels) -> Cell | None:
    """Of the object's cells: the nearest to the last click, else to its centre."""
    if (index := state.index) is None or index in labels.unseen:
        return None
    box, grids = labels.xyxy[index], labels.grids
    target = np.multiply(state.point, labels.scale) if state.point else xyxy_to_cxcywh(box)[:2]
    centres = [grid.centres(index) for grid in grids]
    levels = [grid.level for grid, own in zip(grids, centres, strict=True) for _ in range(len(own))]
    nearest = int(np.square(np.vstack(centres) - target).sum(axis=1).argmin())
    x, y = centre = np.vstack(centres)[nearest]
    return Cell(levels[nearest], centre, [float(side) for side in distances(x, y, box)])


def view(state: State) -> k.Frame:
    shown, index, size = state.shown, state.index, state.size
    labels = labels_of(shown, state.only_stride)
    cell, unseen = picked(state, labels), labels.unseen.tolist()
    dotted, stride = state.only_stride >= COARSE, cell.level.stride if cell else state.only_stride
    # The figures yield to the cells that are drawn over them.
    wash = k.Cloud(np.array([[0, 0, *size]]), 0.5, palette=["#fff"], weight=0)
    answer = _grid(stride, labels.scale, size, dotted) if stride else []
    answer += [_taught(grid, shown, labels.scale) for grid in labels.grids[::-1]]
    missed = shown.objects.xyxy[unseen[: k.MAX_TRUTHS]].tolist()
    answer += [k.truth(xyxy, k.BAD, "✕ no cell") for xyxy in missed]
    if cell:
        answer += _rulers(cell, shown.objects.xyxy[index], labels.scale, size)
    texts = zip(SIDES, map(k.short, cell.sides) if cell else "––––", strict=True)
    sides = (k.stat(side, text, side, means="four distances") for side, text in texts)
    scaled = k.note(f"In pixels of the picture scaled to {parts.in_pixels(labels.size)}.")
    panel = [
        k.node("div.stats.distances", *sides, k.stat("with no cell", str(len(unseen)), "unseen")),
        _working(cell) if cell else None,
        None if index is None else _table(labels, index, shown.name(index), cell),
        _verdict(state, labels, cell),
        None if labels.scale == 1 else scaled,
    ]
    colour = k.class_colour(0) if index is None else shown.colour(index)
    return k.Frame(
        shown.picture,
        [wash, *parts.true_boxes(state)],
        panel,
        parts.controls(state, k.choice("Grids", state.bind("only_stride"), GRIDS)),
        answer,
        legend=[
            k.key("solid", "true box"),
            k.key("fill", "cells that answer for it", colour),
            k.key("dot", "cell's centre") if dotted or cell else None,
            k.key("line", "four distances", COLOURS[0]) if cell else None,
            k.key("solid", "with no cell", k.BAD) if unseen else None,
        ],
        lede=f"{LEDE} {_gesture(shown, index)}.",
        says=LEDE,
        draws="objects" * shown.editable,
    )


def _gesture(shown: Shown, index: int | None) -> str:
    if index is None:
        return "Drag to draw a box" if shown.editable else "Choose another image"
    resize = f"Resize the {shown.name(index)}, or click a cell"
    return resize if shown.editable else "Click inside a box"


def _grid(stride: float, scale: float, size: Size, dotted: bool) -> list[k.Mark]:
    (width, height), pitch = size, stride / scale
    xs, ys = (np.arange(0, side, pitch) for side in size)
    lines = [(x, 0, x, height) for x in xs.tolist()] + [(0, y, width, y) for y in ys.tolist()]
    if not dotted:
        return [k.Lines(lines, k.INK, 1, 0.12 if stride < COARSE else 0.22)]
    centres, reach = np.dstack(np.meshgrid(xs, ys)).reshape(-1, 2) + pitch / 2, 1.8 / scale
    dots = k.Cloud(np.hstack([centres - reach, centres + reach]), 0.7, palette=[k.INK], weight=0)
    return [k.Lines(lines, k.INK, 1, 0.22), dots]


def _taught(grid: Assignment, shown: Shown, scale: float) -> k.Mark:
    rows, columns = np.nonzero(grid.owner != NOBODY)
    corners, pitch = np.column_stack([columns, rows]), grid.level.stride / scale
    squares = np.hstack([corners + 0.1, corners + 0.9]) * pitch  # gaps show how fine the grid is
    return k.Cloud(squares, 0.55, shown.objects.class_id[grid.owner[rows, columns]], weight=0)


def _rulers(cell: Cell, box: Floats, scale: float, size: Size) -> list[k.Mark]:
    """A tag that does not fit on its line goes beyond that side, never across to another."""
    at, half = cell.centre / scale, cell.level.stride / scale / 2
    room = np.array([52, 18]) * max(size[0] / 800, size[1] / 500)  # half a tag, and a gap
    marks: list[k.Mark] = [k.truth([*(at - half).tolist(), *(at + half).tolist()], k.INK)]
    for place, (name, colour) in enumerate(zip(SIDES, COLOURS, strict=True)):
        axis, end = place % 2, at.copy()
        end[axis] = box[place]
        line, tag = [[*at.tolist(), *end.tolist()]], (at + end) / 2
        if abs(end - at)[axis] < 2.4 * room[axis]:
            tag[axis] = end[axis] + room[axis] * (1 if place > 1 else -1)
        marks += [k.Lines(line, "#fff", 5.5, 0.85), k.Lines(line, colour, 3)]
        marks.append(k.Label(tag.tolist(), f"{name} {k.short(cell.sides[place])}", colour))
    return [*marks, k.Dot(at.tolist(), k.INK)]


def _working(cell: Cell) -> k.Node:
    """From the cell's centre and its distances back to the box."""
    rows: list[list[k.Child]] = []
    for place, name in enumerate(("x1", "y1", "x2", "y2")):
        start, side, far = float(cell.centre[place % 2]), k.short(cell.sides[place]), place > 1
        result = k.short(start + k.as_number(side) * (1 if far else -1))
        rows.append([name, f"{start:g} {'−+'[far]} ", k.tint(side, COLOURS[place]), f" = {result}"])
    x, y = cell.centre.tolist()
    title = k.note(f"The picked cell's centre is ({x:g}, {y:g}). That gives the box back:")
    return k.node("div.slot", title, k.stats(k.formula(*rows[:2]), k.formula(*rows[2:])))


def _range(level: Level) -> str:
    if level.high == inf:
        return f"above {level.low:g}" if level.low else "any"
    return f"{level.low:g} to {level.high:g}"


def _table(labels: Labels, index: int, name: str, cell: Cell | None) -> k.Node:
    rows = []
    for grid, count in zip(labels.grids, labels.counts[:, index].tolist(), strict=True):
        here = cell is not None and cell.level == grid.level
        texts = f"{grid.level.stride:g} px{' ✓' * here}", _range(grid.level), f"{count:,}"
        rows.append([k.node("b" if here else "span", text) for text in texts])
    return k.table(["cell size", "longest distance", f"cells: {k.shortened(name, 12)}"], rows)


def _verdict(state: State, labels: Labels, cell: Cell | None) -> k.Node:
    if (index := state.index) is None:
        return k.says("There is no object here, so every cell is taught “nothing”.")
    name = state.shown.name(index)
    if not cell:
        if any(grid.offered[index] for grid in labels.grids):
            why = f"Each cell that suits the {name} went to another box, no larger than it"
        else:
            grid = "this grid" if state.only_stride else "a grid for its size"
            why = f"No cell of {grid} has its centre inside the {name}"
        return k.says(f"{why}. So no cell learns to find it.", tone="bad")
    taught = f"The {name} is taught to {k.counted(int(labels.counts[:, index].sum()), 'cell')}"
    if state.only_stride:
        return k.says(
            f"With one grid, every object gets {state.only_stride} px cells, whatever its size. "
            f"{taught}."
        )
    longest = k.against(max(cell.sides), cell.level.low, cell.level.high, digits=1)
    longest = longest.removesuffix(".0")
    return k.says(
        f"This cell's longest distance is {longest}, which the grid of {cell.level.stride:g} px "
        f"cells answers for. {taught} in all."
    )

"""Which anchor does an object take? The anchors lie centred on it, and the best IoU wins."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from detection_core import Grid, cxcywh_to_xyxy, encode, xyxy_to_cxcywh
from detection_core.boxes import Floats
from detection_core.grid import Encoding
from detection_core.overlap import Overlap, overlap
from stage import kit as k

from . import parts
from .data import Shown
from .parts import COLOURS, named
from .state import State

LEDE = "An anchor is a box shape with a label of its own in every cell."
MOST_ROWS = 3


class Cell(NamedTuple):
    """One object, and the cell that holds its centre."""

    subject: int
    row: int
    column: int
    slot: int
    ious: Floats  # of the object with each anchor
    stored: dict[int, int]  # the object whose label each taken anchor holds
    lost: list[int]  # the cell's other objects

    @property
    def ranked(self) -> list[int]:
        return list(np.argsort(-self.ious, kind="stable").tolist())

    def iou(self, slot: int) -> str:
        return k.fixed(float(self.ious[slot]), 3)


def _cell_of(index: int, encoding: Encoding) -> Cell:
    row, column, slot = encoding.place[index].tolist()
    here = np.flatnonzero((encoding.place[:, :2] == (row, column)).all(axis=1)).tolist()
    stored = {int(encoding.place[each, 2]): each for each in reversed(here)}
    lost = [each for each in here if each not in stored.values()]
    return Cell(index, row, column, slot, encoding.anchor_iou[index], stored, lost)


def view(state: State) -> k.Frame:
    shown, grid, index = state.shown, state.grid, state.index
    anchors = cxcywh_to_xyxy([(*state.centre, *size) for size in grid.anchor_sizes])
    word = "anchor " * (grid.slots <= MOST_ROWS)
    marks = [k.grid_lines(grid), *parts.true_boxes(state)]
    marks += [
        k.anchor(xyxy, COLOURS[slot], "" if index is None else f"{word}{slot + 1}", weight=3)
        for slot, xyxy in enumerate(anchors.tolist())
    ]
    marks += parts.handles(state)
    controls, draws = parts.controls(state, *parts.sliders(state)), "objects" * shown.editable
    legend = [k.key("solid", "true box"), k.key("dotted", "anchor", COLOURS[0])]
    if index is None:
        gesture = "Drag on the picture to draw a box" if draws else "Choose another image"
        panel = [k.says(f"There is no object here to take an anchor. {gesture}.")]
        lede = f"{LEDE} {gesture}."
        return k.Frame(shown.picture, marks, panel, controls, legend=legend, lede=lede, draws=draws)

    encoding = encode(shown.objects, grid)
    cell, name, lost = _cell_of(index, encoding), shown.name(index), len(encoding.dropped)
    both = overlap(shown.objects.xyxy[index], anchors[cell.slot])
    answer = [
        k.Cloud(grid.cell_xyxy(cell.row, cell.column)[None], 0.14, palette=[k.INK], weight=0),
        k.Cloud(np.array([both.corners]), 0.55, palette=[k.INTERSECTION], weight=0),
        *_outcomes(shown, encoding, cell),
    ]
    legend.append(k.key("fill", "intersection", k.INTERSECTION))
    legend.append(k.key("fill", "owning cell", "#c4c7cf"))
    legend += [k.key("solid", "lost", k.BAD)] * bool(lost)
    iou = cell.iou(cell.slot)
    panel = [
        k.stats(
            k.stat(f"best IoU, for the {name}", iou, "anchor-iou", means="best IoU"),
            k.stat("label lost" if lost == 1 else "labels lost", str(lost), "lost", means="lost"),
        ),
        _ranking(cell, grid),
        _working(iou, both, shown.colour(index), cell.slot),
        *_labels(shown, encoding, cell),
        _verdict(shown, cell),
    ]
    lede = f"{LEDE} Drag {_to_drag(cell)}'s dot until it fits the {name}."
    says = f"The {name} takes anchor {cell.slot + 1}, at IoU {iou}"
    frame = k.Frame(shown.picture, marks, panel, controls, answer, legend=legend, draws=draws)
    return replace(frame, lede=lede, says=says)


def _to_drag(cell: Cell) -> str:
    free = [slot for slot in cell.ranked if slot not in cell.stored]
    return f"anchor {free[0] + 1}" if cell.lost and free else "an anchor"


def _outcomes(shown: Shown, encoding: Encoding, cell: Cell) -> list[k.Mark]:
    """Where each label of this cell went, and every label that is lost."""
    xyxy, lost = shown.objects.xyxy, encoding.dropped.tolist()
    marks: list[k.Mark] = []
    others = dict.fromkeys([*lost[: k.MAX_TRUTHS], *cell.stored.values()])
    for each in (*(other for other in others if other != cell.subject), cell.subject):
        slot, own = encoding.place[each, 2], each == cell.subject
        tag = f"takes anchor {slot + 1}" + f", IoU {cell.iou(slot)}" * own
        if each in lost:
            tag = f"✕ lost: {tag}" if own else "✕ lost"
        colour = k.BAD if each in lost else shown.colour(each)
        marks.append(k.truth(xyxy[each].tolist(), colour, tag, clear=own))
    centred = *cell.stored.values(), *cell.lost[: k.MAX_TRUTHS]
    return marks + [k.Dot(xyxy_to_cxcywh(xyxy[i])[:2].tolist(), shown.colour(i)) for i in centred]


def _ranking(cell: Cell, grid: Grid) -> k.Node:
    rows = [
        [
            k.node("span", named(slot), " ✓" * (slot == cell.slot)),
            parts.in_pixels(grid.anchor_sizes[slot]),
            cell.iou(slot),
            k.bar(cell.ious[slot], COLOURS[slot]),
        ]
        for slot in sorted(cell.ranked[:MOST_ROWS])
    ]
    which = f"best {MOST_ROWS} of {grid.slots}" if grid.slots > MOST_ROWS else ""
    return k.table([which, "size, px", "IoU", ""], rows)


def _working(iou: str, pair: Overlap, colour: str, slot: int) -> k.Node:
    values = [float(area) for area in (pair.intersection, pair.area_a, pair.area_b)]
    i, a, b = k.operands(lambda i, a, b: i / (a + b - i), values, iou, digits=0)
    both = k.tint(i, k.INTERSECTION)
    areas = k.tint(a, colour), " + ", k.tint(b, COLOURS[slot])
    return k.formula(("IoU", both, " / (", *areas, " − ", both, ") = ", k.node("b", iou)))


def _labels(shown: Shown, encoding: Encoding, cell: Cell) -> list[k.Node]:
    """The object's own anchor and one more, a taken one if there is any."""
    y = encoding.tensor[cell.row, cell.column].reshape(len(cell.ious), -1)
    slots = list(dict.fromkeys([cell.slot, *cell.stored, *cell.ranked]))[:2]
    labels = []
    for slot in sorted(slots):
        holds = f"holds the {shown.name(cell.stored[slot])}" if slot in cell.stored else "is empty"
        title = k.note(f"Row {cell.row}, column {cell.column}: ", named(slot), f" {holds}")
        labels.append(k.node("div.slot", title, k.vector(y[slot], shown.classes)))
    return labels


def _verdict(shown: Shown, cell: Cell) -> k.Node:
    name, holder = shown.name(cell.subject), cell.stored[cell.slot]
    takes = f"The {name} takes anchor {cell.slot + 1}"
    if holder != cell.subject:
        other = f"{'another' if shown.name(holder) == name else 'the'} {shown.name(holder)}"
        text = f"{takes}, but {other} in its cell took that first. Its label is lost."
        return k.says(text, tone="bad")
    if cell.lost:
        lost = k.counted(len(cell.lost), "other label")
        return k.says(f"{takes} and is stored, but its cell loses {lost}.", tone="bad")
    if (count := len(cell.stored)) > 1:
        return k.says(
            f"{count} centres share this cell. Each object takes a different anchor, so "
            f"{'both' if count == 2 else 'all'} labels are stored.",
            tone="good",
        )
    why = "No other fits its shape better" if len(cell.ious) > 1 else "There is no other"
    return k.says(f"{takes}. {why}, and no other centre is in its cell.")

"""A few cells with an object against many without: why YOLOv1 has a no-object weight."""

from functools import lru_cache

import numpy as np

from detection_core import Grid, Objects, detection_loss, encode, xyxy_to_cxcywh
from detection_core.boxes import Bools, Floats, Ints, Size
from stage import kit as k

from .state import MAX_GRID, MIN_GRID, NO_OBJECT, NO_OBJECT_WEIGHT, State
from .working import FLOOR_REASON, Term, addends, total, working

GRID_SIZES = np.arange(MIN_GRID, MAX_GRID + 1)
FULL, EMPTY = k.ACCENT, k.BAD
WASH = "#ff8f8f"  # over the empty cells: EMPTY itself would darken the whole picture
PLOT_HEIGHT = 140


def _labels(xyxy: Floats, size: int, image_size: Size) -> Floats:
    """pc and the box of each cell. The simulated classes are right, so they add no loss."""
    objects = Objects(xyxy, np.zeros(len(xyxy), int))
    return encode(objects, Grid(size, image_size, 1)).tensor[..., :5]


@lru_cache(maxsize=16)
def _full_cells(corners: bytes, image_size: Size) -> Ints:
    """At each grid size, how many cells have an object."""
    xyxy = np.frombuffer(corners).reshape(-1, 4)
    pcs = (_labels(xyxy, int(size), image_size)[..., 0] for size in GRID_SIZES)
    return np.array([np.count_nonzero(pc) for pc in pcs])


def _cell_losses(state: State, y: Floats, weight: float) -> Floats:
    """Of a simulated prediction that is right in all but pc."""
    y_hat = y.copy()
    y_hat[..., 0] = np.where(y[..., 0], state.pc, state.empty_pc)
    loss = detection_loss(y_hat, y, log_loss=state.log_loss, no_object_weight=weight)
    return loss.terms.sum(axis=-1)


def _by_size(state: State, weight: float) -> tuple[Floats, Floats]:
    """At each grid size, the loss of all cells with an object, and of all without."""
    full = _full_cells(state.scene.objects_inside().xyxy.tobytes(), state.scene.size)
    one_of_each = np.array([[1.0, 0, 0, 0, 0], [0, 0, 0, 0, 0]])
    with_object, without = _cell_losses(state, one_of_each, weight)
    return full * with_object, (GRID_SIZES**2 - full) * without


def _shares(state: State, weight: float) -> Floats:
    """The empty cells' share of the loss. A dead heat is exactly a half."""
    full, empty = _by_size(state, weight)
    return np.divide(empty, full + empty, out=np.zeros_like(empty), where=empty > 0).round(9)


def percent(share: float) -> str:
    return k.against(100 * float(share), 0, 50, 100, digits=0) + "%"


def view(state: State) -> k.Frame:
    scene, grid = state.scene, Grid(state.grid_size, state.scene.size)
    xyxy = scene.objects_inside().xyxy
    y = _labels(xyxy, grid.size, scene.size)
    cells = _cell_losses(state, y, state.no_object_weight).ravel()
    full = y[..., 0].ravel() == 1
    loss = total(cells.sum())
    curves = {weight: _shares(state, weight) for weight in (1, NO_OBJECT_WEIGHT)}
    shares = {weight: curve[grid.size - MIN_GRID] for weight, curve in curves.items()}
    share = percent(shares[state.no_object_weight]) if cells.any() else "–"

    kinds = [
        ("object cells", FULL, full, Term(0, state.pc, 1)),
        ("empty cells", EMPTY, ~full, Term(0, state.empty_pc, 0)),
    ]
    results = addends([cells[full].sum(), cells[~full].sum()], loss)
    rows: list[list[k.Child]] = [
        [k.tint(name, colour), f"{working(state, term, result, int(which.sum()))} = {result}"]
        for (name, colour, which, term), result in zip(kinds, results, strict=True)
    ]
    floored = any(term.is_floored(state) for *_, term in kinds)
    panel = [
        k.stats(
            k.stat(f"loss, all {grid.size**2} cells", loss, "loss", means="loss"),
            k.stat("from empty cells", share),
        ),
        k.formula(*rows),
        _plot(state, curves),
        k.says(FLOOR_REASON) if floored else _verdict(state, shares, full, cells),
    ]
    controls = [
        k.slider("Grid size", state.bind("grid_size")),
        k.slider("pc with an object", state.bind("pc")),
        k.slider("pc in empty cells", state.bind("empty_pc")),
    ]
    return k.Frame(
        scene.shown(),
        cell_marks(state, full, 0.45 + _shade(cells[full]), 0.06 + _shade(cells[~full])),
        panel,
        controls,
        legend=cell_legend(state, full, "Simulated predictions, right in all but pc"),
        lede="A detector's loss adds up every cell, even the empty ones. Slide the grid size.",
        says=f"loss = {loss} over {grid.size**2} cells (simulated predictions)",
        draws="objects",
    )


def object_cells(state: State) -> Bools:
    """For each cell, row by row, whether it has an object."""
    y = _labels(state.scene.objects_inside().xyxy, state.grid_size, state.scene.size)
    return np.asarray(y[..., 0].ravel() == 1)


def cell_marks(state: State, full: Bools, full_depth: float, empty_depth: float) -> list[k.Mark]:
    scene, grid = state.scene, Grid(state.grid_size, state.scene.size)
    owners = k.all_cells(grid)[full].tolist()
    centres = xyxy_to_cxcywh(scene.objects_inside().xyxy[: k.MAX_TRUTHS])[:, :2]
    return [
        k.Region([(0, 0, *scene.size), *owners], WASH, empty_depth),
        k.Region(owners, FULL, full_depth),
        k.grid_lines(grid),
        *k.object_marks(scene, labelled=False),
        *(k.Dot(centre, k.INK) for centre in centres.tolist()),
    ]


def cell_legend(state: State, full: Bools, remark: str) -> list[k.Node | None]:
    objects = state.scene.objects
    return [
        k.key("solid", "true box") if objects else None,
        k.key("dot", "centre") if objects else None,
        k.key("fill", "object cell", FULL) if objects else None,
        k.key("fill", "empty cell", WASH) if not full.all() else None,
        k.node("span", remark),
    ]


def _shade(losses: Floats) -> float:
    """Deeper for more loss in a cell, but never so deep as to hide the picture."""
    return round(0.45 * min(float(losses.max(initial=0)), 1) ** 0.5, 3)


def _plot(state: State, curves: dict[float, Floats]) -> k.Node:
    now = curves[state.no_object_weight][state.grid_size - MIN_GRID]
    series = [
        k.Series("no weight", GRID_SIZES, curves[1], EMPTY),
        k.Series(NO_OBJECT.label, GRID_SIZES, curves[NO_OBJECT_WEIGHT], k.GREY, dashed=True),
        k.Series("", [state.grid_size], [now], k.ACCENT, dots=True),
    ]
    plot = k.small_plot(
        series, "grid size", "empty cells' share", (MIN_GRID, MAX_GRID), PLOT_HEIGHT
    )
    tag, attributes, *shapes = plot
    y = PLOT_HEIGHT + 10
    for line, x in zip(series, (100, 220), strict=False):
        dashes = "5 5" if line.dashed else None
        paint = {"stroke": line.colour, "stroke_width": 2.5, "stroke_dasharray": dashes}
        shapes += [
            k.node("path.line", d=f"M{x} {y}h25", **paint),
            k.node("text", line.name, x=x + 31, y=y + 4, text_anchor="start"),
        ]
    return [tag, attributes | {"viewBox": f"0 0 420 {y + 9}"}, *shapes]


def _verdict(state: State, shares: dict[float, float], full: Bools, cells: Floats) -> k.Node:
    if not cells.any():
        return k.says("Every cell's pc is right, so there is no loss.", tone="good")
    if not full.any():
        return k.says("No cell has an object. Drag on the picture to draw one.")
    if not cells[~full].any():
        return k.says("Empty cells add nothing here, so their weight makes no difference.")
    if not cells[full].any():
        return k.says("The objects' pc is right, so all the loss is from empty cells.")
    share = shares[state.no_object_weight]
    leader = "outweigh" if share > 0.5 else "weigh less than" if share < 0.5 else "just match"
    plain, weighed = (percent(shares[weight]) for weight in (1, NO_OBJECT_WEIGHT))
    takes = "takes" if state.weigh_empty else "would take"
    return k.says(
        f"The empty cells {leader} the object cells. “{NO_OBJECT.label}” {takes} their share from "
        f"{plain} to {weighed}.",
        tone="bad" if share > 0.5 else "good",
    )


def exhibits(state: State) -> list[k.Exhibit]:
    full, empty = _by_size(state, 1)
    _, weighed = _by_size(state, NO_OBJECT_WEIGHT)
    series = [
        k.Series("cells with an object", GRID_SIZES, full, FULL),
        k.Series("empty cells", GRID_SIZES, empty, EMPTY),
        k.Series(f"empty cells × {NO_OBJECT_WEIGHT}", GRID_SIZES, weighed, k.GREY, dashed=True),
    ]
    return [
        k.Exhibit("Where the loss comes from (simulated)", k.Chart(series, "grid size", "loss"))
    ]

"""The YOLO grid and its label tensor."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from detection_core import Grid, decode, encode, to_pixels, xyxy_to_cxcywh
from detection_core.boxes import Floats
from detection_core.grid import Encoding, shape_iou
from stage.drawing import controls as c
from stage.drawing.cells import all_cells, cell_actions, cell_fields, focus, picked_cell
from stage.drawing.colours import ACCENT, BAD, GREY, INK, class_colour
from stage.drawing.marks import MAX_TRUTHS, Cloud, Dot, Mark, Rect, Ruler, grid_lines, object_marks
from stage.drawing.nodes import Node, node
from stage.drawing.painter import canvas
from stage.drawing.plots import Series, chart
from stage.drawing.readouts import (
    TERM_COLOURS,
    channels,
    heading,
    says,
    stat,
    stats,
    tile,
    tiles,
    vector,
)
from stage.lesson import Exhibit, Experiment, Frame, Lesson, LessonState
from stage.live import editing
from stage.live.editing import SPOT, Fixed
from stage.scene import library
from stage.scene.model import Box, Scene, ValidBox
from stage.scene.pictures import picture_of
from stage.sharing.scripts import objects_source, script

# Corners as fractions of the picture. Only each anchor's shape matters, not where it lies.
ANCHOR_PLACES = (
    (0.02, 0.06, 0.11, 0.40),
    (0.14, 0.06, 0.47, 0.28),
    (0.50, 0.06, 0.70, 0.26),
    (0.73, 0.06, 0.80, 0.22),
    (0.83, 0.06, 0.98, 0.56),
)


def _anchors_on(scene: Scene) -> tuple[Box, ...]:
    return tuple(
        Box.spanning(xyxy) for xyxy in to_pixels(ANCHOR_PLACES, scene.size).round().tolist()
    )


class State(LessonState):
    grid_size: Annotated[int, Field(ge=1, le=19)] = 3
    size_units: Literal["cell", "image"] = "cell"
    anchor_count: Annotated[int, Field(ge=1, le=5)] = 1
    anchors: Annotated[tuple[ValidBox, ...], Field(min_length=5, max_length=5), Fixed] = (
        _anchors_on(library.STREET)
    )
    slot: Annotated[int, Field(ge=0, le=4)] | None = (
        None  # the anchor on show; None follows the object
    )
    decoded: bool = False

    def adopt(self, scene: Scene) -> Self:
        anchors = self.anchors if scene.size == self.scene.size else _anchors_on(scene)
        return super().adopt(scene).but(anchors=anchors)


def grid_of(state: State) -> Grid:
    sizes = xyxy_to_cxcywh([box.xyxy for box in state.anchors[: state.anchor_count]])[:, 2:]
    anchors = (
        tuple((max(w, 1), max(h, 1)) for w, h in sizes.tolist()) if state.anchor_count > 1 else ()
    )
    return Grid(
        state.grid_size, state.scene.size, len(state.scene.names), anchors, state.size_units
    )


def view(state: State) -> Frame:
    scene, grid, objects = state.scene, grid_of(state), state.scene.objects_inside()
    encoding = encode(objects, grid)
    tensor = encoding.tensor.reshape(grid.size, grid.size, grid.slots, -1)
    row, column = picked_cell(state, grid)
    slot = _slot(state, encoding, tensor[row, column])
    y = tensor[row, column, slot]
    here = np.flatnonzero((encoding.place == (row, column, slot)).all(axis=1))

    rows, columns, _ = encoding.place.T
    answer: list[Mark] = [
        Cloud(
            grid.cell_xyxy(rows, columns), 0.2 if grid.size < 8 else 0.6, objects.class_id, weight=0
        ),
        Rect(grid.cell_xyxy(row, column).tolist(), INK, weight=3),
    ]
    centres = xyxy_to_cxcywh(objects.xyxy)[:MAX_TRUTHS, :2].tolist()
    answer += [
        Dot(centre, class_colour(class_id))
        for centre, class_id in zip(centres, objects.class_id, strict=False)
    ]
    answer += [
        Rect(objects.xyxy[lost].tolist(), BAD, label="✕ label lost", fill=0.25)
        for lost in encoding.dropped[:MAX_TRUTHS]
    ]
    if state.decoded:
        found = decode(encoding.tensor, grid)
        answer += [
            Rect(xyxy, INK, "prediction", "decoded")
            for xyxy in found.xyxy[found.score > 0][:MAX_TRUTHS].tolist()
        ]
    if len(here):
        answer += _rulers(objects.xyxy[here[0]], grid.cell_xyxy(row, column), y)
    marks = [
        grid_lines(grid),
        *_anchor_marks(state, encoding),
        *object_marks(scene, focus(state), labelled=len(objects) <= 8),
    ]

    shape = " × ".join(map(str, grid.shape))
    panel = [
        stats(
            stat("tensor", shape),
            stat("cells", str(grid.size**2), "cells"),
            stat("lost", str(len(encoding.dropped)), "lost"),
        ),
        _slices(tensor[:, :, slot], grid, scene, (row, column)),
        stats(
            cell_fields(row, column, grid),
            c.choice("Anchor", "slot", slot, {i: str(i + 1) for i in range(grid.slots)})
            if grid.anchors
            else heading("This cell's label"),
        ),
        vector(y, scene.names),
        _verdict(state, encoding, y, here.tolist()),
    ]
    controls = [
        c.slider("Grid size", "grid_size", grid.size, 1, 19, 1, f"{grid.size} × {grid.size}"),
        c.slider("Anchors", "anchor_count", state.anchor_count, 1, 5, 1),
        c.tabs(
            "Units of bw and bh",
            "size_units",
            state.size_units,
            {"cell": "bw, bh in cells (course)", "image": "in images (YOLOv1)"},
        ),
        c.switch("Decode the tensor", "decoded", state.decoded),
    ]
    return Frame(
        picture_of(scene),
        marks,
        panel,
        controls,
        answer,
        says=f"The label is a {shape} tensor",
        draws="objects",
    )


def _slot(state: State, encoding: Encoding, cell: Floats) -> int:
    index = focus(state)
    if state.slot is not None:
        return min(state.slot, len(cell) - 1)
    return int(
        encoding.place[index, 2]
        if state.point is None and index is not None
        else cell[:, 0].argmax()
    )


def _rulers(xyxy: Floats, cell: Floats, y: Floats) -> list[Mark]:
    (x1, y1, x2, y2), (cx, cy, _, _), (left, top, _, _) = (
        xyxy.tolist(),
        xyxy_to_cxcywh(xyxy).tolist(),
        cell.tolist(),
    )
    segments = (left, cy, cx, cy), (cx, top, cx, cy), (x1, y2, x2, y2), (x2, y1, x2, y2)
    named = zip(segments, TERM_COLOURS[1:], ("bx", "by", "bw", "bh"), y[1:5], strict=True)
    return [Ruler(segment, colour, f"{name} {value:.2f}") for segment, colour, name, value in named]


def _anchor_marks(state: State, encoding: Encoding) -> list[Mark]:
    if state.anchor_count == 1:
        return []
    index, marks = focus(state), []
    for slot, box in enumerate(state.anchors[: state.anchor_count]):
        fit = "" if index is None else f", IoU {encoding.anchor_iou[index, slot]:.2f}"
        best = index is not None and encoding.place[index, 2] == slot
        label = f"{'✓ ' * bool(best)}A{slot + 1}{fit}"
        marks.append(
            Rect(
                box.xyxy,
                ACCENT if best else GREY,
                "anchor",
                label,
                3.5,
                fill=0.2 * best,
                name=f"anchors:{slot}",
                tip=f"anchor {slot + 1}",
            )
        )
    return list(marks)


def _slices(tensor: Floats, grid: Grid, scene: Scene, picked: tuple[int, int]) -> Node:
    """The tensor cut along its depth: one small grid for each of the label's numbers."""
    cells, full = all_cells(grid), tensor[..., 0].ravel() > 0
    lines = np.array(grid_lines(grid).segments, float).reshape(-1, 4)
    frame = [
        Cloud(lines, 0.25 if grid.size < 10 else 0.1, palette=[INK]),
        Cloud(grid.cell_xyxy(*picked)[None], 1, palette=[INK], weight=1.5),
    ]
    slices = []
    for place, name, colour in channels(scene.names, int(tensor[picked][5:].argmax())):
        values = tensor[..., place].ravel()[full]
        shade = np.where(values > 0, 0.15 + 0.85 * values / max(1, values.max(initial=0)), 0)
        picture = canvas(
            [Cloud(cells[full], shade, palette=[colour], weight=0), *frame], scene.size
        )
        slices.append(node("div", node("span", name), tile(picture, shape=1.5, data_pick="pick")))
    return tiles(4, *slices)


def _verdict(state: State, encoding: Encoding, y: Floats, here: list[int]) -> Node:
    names, objects = state.scene.names, state.scene.objects
    if len(encoding.dropped):
        lost = next((index for index in here[1:]), int(encoding.dropped[0]))
        shared = "cell and best anchor" if state.anchor_count > 1 else "cell"
        return says(
            f"The {names[objects[lost].class_id]} shares its {shared} with another object, so "
            "its label is lost. Use a finer grid, or anchors that tell them apart.",
            tone="bad",
        )
    if not here:
        return says("No centre falls here, so pc = 0, even if part of an object covers the cell.")
    name = names[objects[here[0]].class_id]
    if max(y[3:5]) > 1:
        side, value, span = ("bw", y[3], "wide") if y[3] >= y[4] else ("bh", y[4], "tall")
        return says(
            f"This cell holds the {name}'s centre. {side} is above 1 because the {name} is "
            f"{value:.2f} cells {span}: only the centre must be inside."
        )
    units = "cells" if state.size_units == "cell" else "images"
    return says(
        f"This cell holds the {name}'s centre, so it owns it. bx and by run from 0 to 1 across "
        f"the cell; bw and bh are in {units}."
    )


def pick(state: State, spot: Any) -> State:
    x, y = SPOT.validate_python(spot)
    return state.but(point=(x * state.scene.size[0], y * state.scene.size[1]))


def select(state: State, name: Any) -> State:
    return editing.select(state, name).but(slot=None)


def exhibits(state: State) -> list[Exhibit]:
    objects, sizes = state.scene.objects_inside(), range(1, 20)
    lost = [len(encode(objects, grid_of(state.but(grid_size=size))).dropped) for size in sizes]
    series = [
        Series("lost", sizes, lost, BAD),
        Series("now", [state.grid_size], [lost[state.grid_size - 1]], GREY, dots=True),
    ]
    encoding = encode(objects, grid_of(state))
    row, column, anchor = encoding.place.T
    places = {
        "class": [state.scene.names[class_id] for class_id in objects.class_id],
        "row": row.tolist(),
        "column": column.tolist(),
        "anchor": (anchor + 1).tolist(),
        "label": np.where(
            np.isin(np.arange(len(objects)), encoding.dropped), "lost", "stored"
        ).tolist(),
    }
    return [
        Exhibit("Labels lost as the grid grows", chart(series, "grid size", "labels lost")),
        Exhibit("Where each object goes", places),
    ]


def as_python(state: State) -> str:
    template = """
        from detection_core import Grid, Objects, encode

        objects = {objects}
        grid = Grid(
            size={grid.size},
            image_size={grid.image_size},
            num_classes={grid.num_classes},
            anchors={grid.anchors},
            size_units={grid.size_units!r},
        )
        encoding = encode(objects, grid)
        print("cells", grid.size**2)
        print("lost", len(encoding.dropped))
        print(encoding.tensor[{cell[0]}, {cell[1]}].round(2))
    """
    grid = grid_of(state)
    return script(
        template,
        objects=objects_source(state.scene.objects_inside()),
        grid=grid,
        cell=picked_cell(state, grid),
    )


SHARED = Scene(
    title="Two in one cell",
    backdrop=2,
    objects=(
        Box(230, 345, 530, 475, library.CAR, look=8),
        Box(420, 290, 502, 486, library.PEDESTRIAN, look=5),
    ),
)

LESSON = Lesson(
    slug="grid",
    title="Grid",
    lede=(
        "YOLO gives every cell its own label. The cell that holds an object's centre owns it: "
        "drag the car across a line."
    ),
    state=State,
    view=view,
    scenes=[
        {"scene": scene, "anchors": _anchors_on(scene)}
        for scene in (library.STREET, SHARED, library.TWENTY, *library.PHOTOS)
    ],
    actions={"pick": pick, "select": select, **cell_actions(grid_of)},
    experiments=[
        Experiment(
            "Wider than its cell",
            "On a 19 × 19 grid the car covers dozens of cells, but only one owns it. Its bw is "
            "far above 1.",
            {"grid_size": 19},
        ),
        Experiment(
            "Two in one cell",
            "Both centres fall in one cell, which has room for one label. Raise the grid size "
            "until they part.",
            {"scene": SHARED},
        ),
        Experiment(
            "Anchors cure it",
            "With a tall and a wide anchor the cell holds two labels. Each object takes the "
            "shape that fits it best; resize them.",
            {"scene": SHARED, "anchor_count": 2},
        ),
    ],
    exhibits=exhibits,
    script=as_python,
    code=[encode, Grid.locate, shape_iou, decode],
    why="""
A network has a fixed number of outputs, and a picture has any number of objects. The grid solves
that: **S × S cells, each with the eight numbers** of the box lesson. The small squares beside the
picture are that tensor, cut into its eight layers; click one to pick a cell.

bx and by place the centre inside its cell. In the course bw and bh are in cells too, so they pass
1 whenever an object is larger than a cell. YOLOv1 keeps those two as fractions of the image.

A cell can hold one object. A finer grid makes collisions rare, and **anchors** give each cell
several labels, one for each typical shape. An object takes the anchor whose shape has the highest
IoU with its own.
""",
)

"""Below the stage: the charts, the script and the code that ran."""

import json
from functools import lru_cache

from detection_core import Objects, encode
from detection_core.anchor_free import assign_cells, distances
from detection_core.anchors import TrueBoxes, fit, k_means, lost_labels, move_anchors
from detection_core.grid import shape_iou
from stage import kit as k

from . import data, free
from .state import MOST, State

BOXES_FILE = "true-boxes.json"
MOST_CHARTED = 1_500  # boxes: the chart runs k-means nine times

FITTING = """
    from detection_core import Grid, Objects, encode

    objects = {objects}
    grid = Grid({grid.size}, {grid.image_size}, {grid.num_classes}, anchors={grid.anchors})
    encoding = encode(objects, grid)
    print("lost", len(encoding.dropped))
"""
ITS_CELL = """\
row, column, anchor = encoding.place[{index}]
iou = encoding.anchor_iou[{index}, anchor]
print("anchor-iou", f"{{iou + 1e-12:.3f}}")  # a tie rounds up, as on screen
print(encoding.tensor[row, column].reshape(grid.slots, -1).round(2))
"""
SHAPES = """
    from detection_core.anchors import fit, gather, k_means, lost_labels
    {reading}
    boxes = gather(truths, sizes)
    anchors = {anchors}  # as fractions of the picture
    result = {result}
    print("anchor-iou", f"{{result.mean_iou + 1e-12:.3f}}")  # a tie rounds up, as on screen
    print("lost", len(lost_labels(boxes, result.choice, grid_size={state.grid_size})))
    print((result.anchors * {state.size}).round(1))  # in pixels
"""
STREETS = f"""from detection_core.street import SIZE, street

truths = [street(seed).objects for seed in range({data.STREETS})]
sizes = [SIZE] * len(truths)"""
DATA_SET = f"""from detection_core import Objects
import json

# Download {BOXES_FILE}, under Files, into this folder.
with open("{BOXES_FILE}") as file:
    images = json.load(file)
truths = [Objects(image["xyxy"], image["class_id"]) for image in images]
sizes = [image["size"] for image in images]"""
ONE_SCENE = "from detection_core import Objects\n\ntruths = [{}]\nsizes = [{}]"
FREE = """
    from detection_core import Objects
    from detection_core.anchor_free import PYRAMID, Level, assign_cells, distances

    objects = {objects}
    grids = [assign_cells(objects.xyxy, {size}, level) for level in {levels}]
    cells = [sum(len(grid.centres(i)) for grid in grids) for i in range(len(objects))]
    print("unseen", cells.count(0))
"""
ITS_DISTANCES = """\
for side, length in zip({sides}, distances({x}, {y}, objects.xyxy[{index}])):
    print(side, f"{{round(length + 1e-9, 1):g}}")  # a tie rounds up, as on screen
"""


def as_python(state: State) -> str:
    if state.tab == "shapes":
        return _shapes_script(state)
    objects, index = state.shown.objects, state.index
    if state.tab == "fit":
        script = k.script(FITTING, objects=k.objects_source(objects), grid=state.grid)
        return script + ("" if index is None else ITS_CELL.format(index=index))
    labels = free.labels_of(state.shown, state.only_stride)
    levels = f"[Level({state.only_stride})]" if state.only_stride else "PYRAMID"
    scaled = k.objects_source(Objects(labels.xyxy, objects.class_id))
    script = k.script(FREE, objects=scaled, size=labels.size, levels=levels)
    if cell := free.picked(state, labels):
        x, y = cell.centre.tolist()
        script += ITS_DISTANCES.format(sides=free.SIDES, x=x, y=y, index=index)
    return script


def _shapes_script(state: State) -> str:
    if state.boxes_of == "streets":
        reading = STREETS
    elif state.dataset:
        reading = DATA_SET
    else:
        reading = ONE_SCENE.format(k.objects_source(state.shown.objects), state.size)
    result = "fit(boxes.shape, anchors)"
    if run := state.run:
        result = f"k_means(boxes.shape, anchors).rounds[{state.step_of(len(run.rounds) - 1)}]"
    anchors = state.anchors[: state.anchor_count]
    return k.script(SHAPES, reading=reading, anchors=anchors, result=result, state=state)


def downloads(state: State) -> k.Downloads:
    if not (dataset := state.dataset):
        return {}

    def true_boxes() -> bytes:
        images = [
            {"size": size, "xyxy": truth.xyxy.tolist(), "class_id": truth.class_id.tolist()}
            for size, truth in zip(dataset.sizes, dataset.truths, strict=True)
        ]
        return json.dumps(images).encode()

    return {BOXES_FILE: true_boxes}


def code(state: State) -> k.Functions:
    if state.tab == "shapes":
        clustering: k.Functions = [k_means, move_anchors] if state.run else []
        return [*clustering, fit, shape_iou, lost_labels]
    if state.index is None:
        return [assign_cells] if state.tab == "free" else []
    return [assign_cells, distances] if state.tab == "free" else [shape_iou, encode]


def exhibits(state: State) -> list[k.Exhibit]:
    if state.tab == "shapes":
        return [_worth_of_more(state.boxes, state.anchors)]
    shown = state.shown
    names = {"class": list(map(shown.name, range(len(shown.objects))))}
    if state.tab == "free":
        labels = free.labels_of(shown, state.only_stride)
        grids = zip(labels.grids, labels.counts.tolist(), strict=True)
        cells = {f"{grid.level.stride:g} px": counts for grid, counts in grids}
        return [k.Exhibit("Each object's cells, by grid", names | cells)]
    ious = encode(shown.objects, state.grid).anchor_iou.T.round(3).tolist()
    columns = {f"anchor {slot + 1}": column for slot, column in enumerate(ious)}
    return [k.Exhibit("Each object's IoU with each anchor", names | columns)]


@lru_cache(maxsize=8)
def _worth_of_more(boxes: TrueBoxes, start: data.Shapes) -> k.Exhibit:
    title, shapes = "What each further anchor is worth", boxes.shape
    if not len(shapes):
        return k.Exhibit(title, "There are no true boxes to fit.")
    every, counts = -(-len(shapes) // MOST_CHARTED), range(1, MOST + 1)
    runs = [k_means(shapes[::every], start[:count]).rounds for count in counts]
    series = [
        k.Series("after k-means", counts, [run[-1].mean_iou for run in runs], k.ACCENT),
        k.Series("before", counts, [run[0].mean_iou for run in runs], k.GREY, dashed=True),
    ]
    sample = f", on 1 box in {every}" if every > 1 else ""
    return k.Exhibit(title + sample, k.Chart(series, "anchors", "mean best IoU"))

"""The window on the picture, and what the classifier makes of it."""

import numpy as np

from detection_core import cxcywh_to_xyxy, xyxy_to_cxcywh
from detection_core.boxes import Floats
from detection_core.learning import windows
from detection_core.learning.network import receptive_field
from detection_core.learning.windows import BACKGROUND, LAYERS, WINDOW
from detection_core.street import CLASS_NAMES
from stage import kit as k

from .layers import layers_panel
from .state import (
    LARGEST,
    LONG_SIDE,
    MOST_STRIDES,
    PASSES,
    SIZE_STEP,
    SMALLEST,
    State,
    Sweep,
    classifier,
    pick,
    send,
    set_stride,
    set_window,
)
from .work import work_panel

MODES = {"crops": "Crop by crop", "layers": "Layers", "pass": "One pass", "work": "The work"}
LEDES = {
    "layers": "Drag the window, and follow its patch through the layers to one cell of the output.",
    "pass": "Click a cell of the output: it holds the chances that its window's crop gets alone.",
    "work": "Overlapping crops repeat work that one pass does once. Drag Stride, and count it.",
}
NAMES = (*CLASS_NAMES, "background")
COLOURS = (*map(k.class_colour, range(BACKGROUND)), k.GREY)
TILE_WIDTH, TILE_HEIGHT = 22, 8.5  # the most that the output may take, in em


def view(state: State) -> k.Frame:
    sweep = state.sweep
    count, passing = len(sweep.found), int(sweep.passed.sum())
    alone = windows.score_one_crop(classifier(), sweep.scan.x, *sweep.cell)
    so_far = " so far" if sweep.tried < count else ""
    stats = k.stats(
        k.stat("windows in all", str(count), "windows", "windows"),
        k.stat(f"scored {PASSES} or more{so_far}", str(passing), "passed", "window score"),
        k.button("Send to NMS", send),
    )
    match state.mode:
        case "crops":
            panel = [stats, *_crop(sweep, alone), _verdict(state, sweep)]
        case "layers":
            panel = layers_panel(sweep)
        case "pass":
            panel = [stats, *_output(sweep, alone)]
        case "work":
            panel = work_panel(sweep)

    x1, y1, x2, y2 = window = sweep.window
    label = f"{NAMES[alone.argmax()]} {k.against(float(alone.max()), PASSES)}"
    answers, keys = _answers(state, sweep)
    marks = [
        k.truth(window, k.INTERSECTION, weight=6),
        k.prediction(window, k.INK, name="window:0", tip="the window", stride=sweep.stride),
    ]
    tag = k.prediction(window, k.INK, label, weight=0, faded=True)
    step = state.step_of(count - 1)
    place = "finished" if state.step is None else f"{step + 1} of {count}"
    size = k.bind(set_window, value=state.window, low=SMALLEST, high=LARGEST, whole=True)
    stride = k.bind(set_stride, value=state.every, low=1, high=MOST_STRIDES, whole=True)
    controls = [
        k.stepper(step, count - 1, "Sweep", 45, place),
        k.slider("Window size", size, f"{x2 - x1:.0f} × {y2 - y1:.0f}", SIZE_STEP),
        k.slider("Stride", stride, f"{sweep.stride:.0f} px"),
        k.switch("As boxes", state.bind("boxes")),
    ]
    return k.Frame(
        state.scene.shown(),
        marks,
        [k.tabs("Show", state.bind("mode"), MODES), *panel],
        controls,
        answer=[*answers, tag],
        legend=[k.key("dashed", "window"), *keys],
        last_step=count - 1,
        clicker_steps=False,
        lede=LEDES.get(state.mode, ""),
        says=f"{k.counted(count, 'window')}; scoring {PASSES} or more{so_far}: {passing}",
    )


def _answers(state: State, sweep: Sweep) -> tuple[list[k.Mark], list[k.Node]]:
    """What the windows tried have said, and the legend for it."""
    found, passed = sweep.found, sweep.passed
    keys = [
        k.key("solid" if state.boxes else "fill", f"said {NAMES[class_id]}", COLOURS[class_id])
        for class_id in np.unique(found.class_id[passed]).tolist()
    ]
    if state.boxes:
        return [k.candidate_cloud(found, 0.8 * passed, 2)], keys
    centres = xyxy_to_cxcywh(found.xyxy)[:, :2]
    others = centres[: sweep.tried][~passed[: sweep.tried]]

    def spots(points: Floats, side: float) -> Floats:
        side *= max(state.scene.size) / LONG_SIDE
        return cxcywh_to_xyxy(np.column_stack([points, np.full_like(points, side)]))

    marks: list[k.Mark] = [
        k.Cloud(spots(others, 7 + sweep.every), 0.9, palette=["#fff"], weight=0),
        k.Cloud(spots(others, 3 + sweep.every), 0.9, palette=[k.INK], weight=0),
        k.Cloud(spots(centres[passed], 12), 1, palette=["#fff"], weight=0),
        k.Cloud(spots(centres[passed], 8), 1, found.class_id[passed], weight=0),
    ]
    return marks, [k.key("dot", "centre of a window tried")] * bool(len(others)) + keys


def _crop(sweep: Sweep, alone: Floats) -> list[k.Node]:
    left, top, right, bottom = receptive_field(LAYERS, *sweep.cell).astype(int).tolist()
    crop = sweep.scan.picture[top:bottom, left:right]
    image = k.node("img", src=k.image_url(crop), alt="The window's crop, shrunk")
    bars = [
        [k.tint(name, colour), k.bar(chance, colour), k.against(chance, PASSES)]
        for name, chance, colour in zip(NAMES, alone.tolist(), COLOURS, strict=True)
    ]
    return [
        k.stack(
            k.heading(f"The classifier sees this window as {WINDOW} × {WINDOW} pixels"),
            k.node(
                "div.beside.chances",
                k.tile(image, shape=1, style="coarse"),
                k.table(["class", "", "chance"], bars),
                style="--first:45%",
            ),
        )
    ]


def _verdict(state: State, sweep: Sweep) -> k.Node:
    counts = np.bincount(sweep.found.class_id[sweep.passed], minlength=BACKGROUND).tolist()
    said = [f"{n} said {name}" for name, n in zip(CLASS_NAMES, counts, strict=True) if n]
    tally = ", ".join(said) or f"none reached {PASSES} for an object"
    if not state.scene.is_street:
        moral = "This classifier knows only the street drawings, so here that means little."
    elif sweep.tried < len(sweep.found):
        moral = f"The other {len(sweep.found) - sweep.tried:,} may hold more: press Play."
    elif said:
        hint = "" if state.boxes else ": tick “As boxes”"
        moral = f"A find's box can only be its window{hint}."
    elif state.scene.figures:
        moral = "Try another window size or stride."
    else:
        moral = "The road is empty, but only trying every window could show that."
    return k.says(f"Of {k.counted(sweep.tried, 'window')} tried, {tally}. {moral}")


def _output(sweep: Sweep, alone: Floats) -> list[k.Node]:
    """The output of one pass as a map, and the current window's chances both ways."""
    scan, (row, column) = sweep.scan, sweep.cell
    rows, columns, depth = scan.scores.shape
    top, left = np.indices((rows, columns)).reshape(2, -1)
    cells = np.column_stack([left, top, left + 1, top + 1]).astype(float)
    found = windows.as_detections(scan.boxes, scan.scores)
    clouds = [
        k.Cloud(cells, 0.75 * found.score, found.class_id, weight=0),
        k.Cloud(cells, 0.12, palette=[k.INK]),
        k.Cloud(cells[[row * columns + column]], 1, palette=[k.INTERSECTION], weight=6),
        k.Cloud(cells[[row * columns + column]], 1, palette=[k.INK], weight=2),
    ]
    shape = max(columns / rows, 1)
    tile = k.tile(k.canvas(clouds, (columns, rows)), shape=shape, **k.picks(pick))
    width = min(TILE_WIDTH, TILE_HEIGHT * shape)
    both = zip(NAMES, COLOURS, alone, scan.scores[row, column], strict=True)
    return [
        k.stack(
            k.heading(f"The output, {rows} × {columns} × {depth}: a cell for each window"),
            k.node("div", tile, style=f"width:{width:.1f}em;max-width:100%;margin:auto"),
        ),
        k.table(
            ["chance of", "crop alone", f"row {row}, column {column}"],
            [[k.tint(name, colour), f"{a:.3f}", f"{b:.3f}"] for name, colour, a, b in both],
        ),
    ]

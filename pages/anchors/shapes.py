"""Where do the shapes come from? Every true box is a point, and the anchors move among them."""

import numpy as np

from detection_core.anchors import MOST_ROUNDS, Fit, KMeans, fit, lost_labels
from detection_core.boxes import Floats, Ints
from stage import kit as k

from . import parts
from .data import STREETS
from .parts import COLOURS
from .plane import BOTTOM, LEFT, PAPER, RIGHT, TOP, Plane
from .state import State

MOST_POINTS = 1_500
FEW_ROUNDS = 20
FEW_ANCHORS = 5  # more leave no room for the curve, or for long tags
COLUMNS, ROWS = 89, 55  # of the shading
_XS, _YS = np.linspace(LEFT, RIGHT, COLUMNS + 1), np.linspace(TOP, BOTTOM, ROWS + 1)
_SPOTS = np.dstack(np.meshgrid(_XS[1:] + _XS[:-1], _YS[1:] + _YS[:-1])).reshape(-1, 2) / 2


def view(state: State) -> k.Frame:
    boxes, plane, run = state.boxes, state.plane, state.run
    last = len(run.rounds) - 1 if run else MOST_ROUNDS
    step = state.step_of(last)
    now = run.rounds[step] if run else fit(boxes.shape, state.shapes)
    lost, count = lost_labels(boxes, now.choice, state.grid_size), len(boxes.shape)
    rounds = run.rounds[: step + 1] if run else (now,)
    every = -(-count // MOST_POINTS) or 1
    marks = [
        _territories(plane, now.anchors),
        *_points(plane, boxes.shape, now, lost, every),
        *plane.axes(),
        *_anchors(plane, rounds),
        *parts.handles(state),
    ]
    mean = k.fixed(now.mean_iou, 3) if count else "–"
    own = "your data set" if state.dataset else "this scene"
    sources = {"streets": f"{STREETS} streets", "scene": own}
    panel = [
        k.node(
            "div.stats.headline",
            k.stat("mean best IoU", mean, "anchor-iou"),
            k.stat(f"labels lost, of {count:,}", str(len(lost)), "lost", means="lost"),
            k.choice("Boxes of", state.bind("boxes_of"), sources),
        ),
        _table(now, plane),
        _curve(rounds, last if run else 5) if count and len(now.anchors) <= FEW_ANCHORS else None,
        _verdict(run, step, now),
        _scaling(state),
    ]
    progress = f"{step} of {last}" if run else "not begun"
    few = not run or last <= FEW_ROUNDS
    stepper = k.stepper(step, last, "k-means", 600 if few else 150, progress)
    sample = f", 1 in {every} drawn" if every > 1 else ""
    return k.Frame(
        PAPER,
        marks,
        panel,
        parts.controls(state, stepper, *parts.sliders(state)),
        last_step=last,
        clicker_steps=few,
        legend=[
            k.key("fill", f"true box, in its anchor's colour{sample}", COLOURS[0]),
            k.key("dotted", "anchor", COLOURS[0]),
            k.key("line", "its path", COLOURS[0]) if step else None,
            k.key("solid", "lost", k.BAD) if len(lost) else None,
        ],
        lede="Each point is a true box's width and height. Drag the anchors, or press Play for "
        "k-means.",
        says=f"{k.counted(len(now.anchors), 'anchor')} for {k.counted(count, 'box', 'boxes')}",
    )


def _territories(plane: Plane, anchors: Floats) -> k.Cloud:
    """Which anchor a box of each shape would take, with a row's equal neighbours joined."""
    choice = fit(plane.shape(_SPOTS), anchors).choice
    new_row = np.arange(len(choice)) % COLUMNS == 0
    starts = np.flatnonzero((np.diff(choice, prepend=-1) != 0) | new_row)
    row, column = np.divmod(starts, COLUMNS)
    end = column + np.diff(starts, append=len(choice))
    strips = np.column_stack([_XS[column], _YS[row], _XS[end], _YS[row + 1]])
    return k.Cloud(strips, 0.13, choice[starts], COLOURS, weight=0)


def _points(plane: Plane, shapes: Floats, now: Fit, lost: Ints, every: int) -> list[k.Mark]:
    def squares(rows: slice | Ints, reach: float) -> Floats:
        spots = plane.spot(shapes[rows])
        return np.hstack([spots - reach, spots + reach])

    drawn = slice(None, None, every)
    return [
        k.Cloud(squares(drawn, 3.2), 0.7, now.choice[drawn], COLOURS, weight=0),
        k.Cloud(squares(lost[lost % every == 0], 5.5), 1, palette=[k.BAD], weight=1.6),
    ]


def _anchors(plane: Plane, rounds: tuple[Fit, ...]) -> list[k.Mark]:
    """Drawn from the origin, an anchor's point is its far corner."""
    paths = plane.spot([each.anchors for each in rounds]).swapaxes(0, 1)
    marks: list[k.Mark] = []
    for slot, path in enumerate(paths):
        (x, y), colour = path[-1].tolist(), COLOURS[slot]
        off_scale = (rounds[-1].anchors[slot] > plane.ends * (1 + 1e-9)).any()
        word = "anchor " * (len(paths) <= FEW_ANCHORS)
        tag = f"{word}{slot + 1}{', off the scale' * bool(off_scale)}"
        marks += [
            k.anchor((LEFT, y, x, BOTTOM), colour, weight=2.5, faded=True),
            k.Lines(np.hstack([path[:-1], path[1:]]).tolist(), colour, 2.5),
            k.anchor((x - 13, y - 13, x + 13, y + 13), colour, tag, weight=0, faded=True),
        ]
    return marks


def _table(now: Fit, plane: Plane) -> k.Node:
    totals = np.bincount(now.choice, now.iou, len(now.anchors)).tolist()
    rows = [
        [
            parts.named(slot),
            parts.in_pixels(now.anchors[slot] * plane.image_size),
            f"{count:,}",
            k.fixed(total / count, 3) if count else "–",
        ]
        for slot, (count, total) in enumerate(zip(now.counts.tolist(), totals, strict=True))
    ]
    return k.table(["", "size, px", "boxes", "mean IoU"], rows)


def _curve(rounds: tuple[Fit, ...], last: int) -> k.Node:
    steps, means = range(len(rounds)), [each.mean_iou for each in rounds]
    series = [k.Series("", steps, means, k.ACCENT, dots=dots) for dots in (False, True)]
    height = 175 - 10 * len(rounds[0].anchors)  # the table has a row for each
    return k.small_plot(series, "k-means round", "mean best IoU", (0, max(last, 1)), height)


def _verdict(run: KMeans | None, step: int, now: Fit) -> k.Node:
    if not len(now.iou):
        return k.says("There are no true boxes here. Choose the streets, or draw some.")
    if not run:
        idle = np.flatnonzero(now.counts == 0)
        unused = f" No box takes anchor {idle[0] + 1}." if len(idle) else ""
        worst = k.fixed(float(now.iou.min()), 2)
        return k.says(
            f"Each box takes the anchor with the least 1 − IoU. The worst IoU is {worst}.{unused}"
        )
    if step == len(run.rounds) - 1 and run.settled:
        when = f"after {k.counted(step, 'round')}" if step else "already"
        return k.says(
            f"Settled {when}: each anchor with boxes is their mean. "
            "Drag one away to try another start.",
            tone="good",
        )
    before = run.rounds[step - 1]
    changed = k.counted(int((before.choice != now.choice).sum()), "box", "boxes")
    jumped = ((before.counts == 0) & (before.anchors != now.anchors).any(axis=1)).any()
    rest = ", or if it had none to the worst-fitted box" * bool(jumped)
    end = " It stops here, unsettled." * (step == len(run.rounds) - 1)
    return k.says(
        f"Each anchor moved to the mean of its boxes{rest}. Then {changed} changed anchor.{end}"
    )


def _scaling(state: State) -> k.Node | None:
    if (state.boxes.image_size == state.size).all():
        return None
    return k.note(f"Sizes are as if every picture were {parts.in_pixels(state.size)} px.")

"""Four losses pull the same box towards the truth, by the same rule of gradient descent."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from detection_core import box_losses, xyxy_to_cxcywh
from detection_core.box_losses import BoxLoss
from detection_core.descent import HOME, SHRINK, Descent, LossOfBoxes, descend
from detection_core.loss import squared_error
from detection_core.overlap import hull, overlap
from stage import kit as k

from .one_label import true_boxes
from .state import State

FIRST_STEP = 0.05  # of the picture's longer side
PACE = 160  # milliseconds a step


class Racer(NamedTuple):
    name: str
    loss: LossOfBoxes
    colour: str
    term: str  # in the glossary


RACERS = (
    Racer("squared", box_losses.squared_error_loss, "#007a5e", "squared error of a box"),
    Racer("IoU", box_losses.iou_loss, k.BAD, "IoU loss"),
    Racer("GIoU", box_losses.giou_loss, "#a86f00", "GIoU loss"),
    Racer("DIoU", box_losses.diou_loss, k.ACCENT, "DIoU loss"),
)
Runs = tuple[Descent, ...]  # one for each racer


def _first_step(state: State) -> float:
    return FIRST_STEP * max(state.scene.size)


def _true(state: State) -> k.Box:
    return state.scene.objects[state.target_index]


@lru_cache(maxsize=32)
def _race(start: k.Corners, true: k.Corners, first_step: float) -> Runs:
    return tuple(descend(racer.loss, start, true, first_step) for racer in RACERS)


def race(state: State) -> tuple[Runs, int, int]:
    """The runs, the step on show and the last step."""
    runs = _race(state.starting_box.xyxy, _true(state).xyxy, _first_step(state))
    last = max(run.steps for run in runs)
    return runs, state.step_of(last), last


def view(state: State) -> k.Frame:
    scene = state.scene
    start = k.prediction(state.starting_box.xyxy, k.INK, "start", name="start:0", front=True)
    if not scene.objects:
        return k.Frame(
            scene.shown(),
            [start],
            [k.says("With no true box, there is nothing to race to.")],
            [],
            legend=[k.key("dashed", "start")],
            lede="Drag on the picture to draw a true box.",
            draws="objects",
        )
    runs, step, last = race(state)
    rule = k.note(
        k.term("The rules", "step rule"),
        f": one start, and steps of one length, {k.short(_first_step(state), 2)} px and then "
        f"{1 - SHRINK:.0%} less each time. A loss picks only the direction.",
    )
    verdict, tone = _verdict(runs, step, last)
    panel = [_table(runs, step), _plot(runs, step, last), rule, k.says(verdict, tone=tone)]
    legend = [
        k.key("solid", "true box", k.class_colour(_true(state).class_id)),
        k.key("dashed", "start"),
        *(k.key("dashed", racer.name, racer.colour) for racer in RACERS if step),
        k.key("line", "path of a centre" if step else "between the centres"),
        None if step else k.key("thin", "hull"),
    ]
    return k.Frame(
        scene.shown(),
        [*true_boxes(scene, state.target_index, "true box"), start],
        panel,
        [k.stepper(step, last, "Descent step", PACE)],
        _runners(runs, step) if step else _measures(state),
        last_step=last,
        legend=legend,
        clicker_stride=last // 4 + 1,
        lede="Drop the dashed box anywhere, then press Play. Which losses can bring it home?",
        says=f"Step {step} of gradient descent under four losses",
    )


def _measures(state: State) -> list[k.Mark]:
    """What the two penalties are made of."""
    pair = np.array([state.starting_box.xyxy, _true(state).xyxy], float)
    centres = xyxy_to_cxcywh(pair)[:, :2]
    return [
        k.truth(hull(*pair).tolist(), k.INK, weight=1.5, faded=True),
        k.Lines([centres.ravel().tolist()], k.INK, 2),
        *(k.Dot(centre, k.INK) for centre in centres.tolist()),
    ]


def _runners(runs: Runs, step: int) -> list[k.Mark]:
    marks: list[k.Mark] = []
    for racer, run in zip(RACERS, runs, strict=True):
        path = xyxy_to_cxcywh(run.xyxy[: step + 1])[:, :2]
        box, arrived = run.at(step)[0].tolist(), run.home and step >= run.steps
        # Those that are home step back, so that the eye goes to those still on their way.
        tag, weight, fill = ("", 1.5, 0) if arrived else (racer.name, 3, 0.12)
        marks += [
            k.Lines(np.hstack([path[:-1], path[1:]]).tolist(), racer.colour, 2.5),
            k.prediction(box, racer.colour, tag, weight=weight, fill=fill),
            k.Dot(path[-1].tolist(), racer.colour),
        ]
    return marks


def _printed(racer: Racer, loss: BoxLoss) -> tuple[str, str]:
    """The working, and its result."""
    if racer.loss is box_losses.squared_error_loss:
        return "in px²", f"{loss.value:.0f}"
    result = f"{loss.value:z.3f}"
    iou, penalty = k.operands(lambda a, b: 1 - a + b, [loss.iou, loss.penalty], result, 3)
    return f"1 − {iou}" + ("" if racer.loss is box_losses.iou_loss else f" + {penalty}"), result


def _standing(run: Descent, step: int) -> str:
    if step < run.steps:
        return "moving" if step else "ready"
    return f"home in {run.steps}" if run.home else "stuck" if run.stuck else "not home"


def _table(runs: Runs, step: int) -> k.Node:
    rows: list[list[k.Child]] = []
    for racer, run in zip(RACERS, runs, strict=True):
        working, result = _printed(racer, run.at(step)[1])
        name = k.node("span.tint", k.term(racer.name, racer.term), style=f"--tint:{racer.colour}")
        standing = k.node("span", _standing(run, step), style="display:block;min-width:5.8em")
        rows.append([name, working, k.readout(racer.loss.__name__, result), standing])
    return k.table(
        ["", k.term("1 − IoU + penalty", "penalty"), "loss", k.term("so far", "home")], rows
    )


def _plot(runs: Runs, step: int, last: int) -> k.Node:
    """IoU is the one yardstick, since the losses have different units."""
    end = max(last, 1)
    series = [k.Series("", [0, end], [HOME, HOME], k.GREY, dashed=True)]
    for racer, run in zip(RACERS, runs, strict=True):
        steps = range((min(step, run.steps) if run.home else step) + 1)
        ious = [run.at(each)[1].iou for each in steps]
        series.append(k.Series(racer.name, steps, ious, racer.colour))
        series.append(k.Series("", steps[-1:], ious[-1:], racer.colour, dots=True))
    return k.small_plot(series, "step", "IoU", (0, end), 140)


def _verdict(runs: Runs, step: int, last: int) -> tuple[str, str]:
    _, iou, giou, _ = runs
    if not last:
        return f"The box is home already: its IoU is {HOME} or more. Drag it away.", "good"
    if not step:
        if iou.stuck and not iou.steps:
            return "The boxes share nothing, so IoU loss is flat at 1: it has no downhill.", "bad"
        if abs(giou.losses[0].penalty) < 1e-12:
            return "The boxes fill their hull, so GIoU's penalty is 0: it equals IoU loss.", ""
        return "The boxes overlap, so all four losses have a slope to follow. Press Play.", ""
    ended = [(racer, run) for racer, run in zip(RACERS, runs, strict=True) if run.steps <= step]
    ended.sort(key=lambda pair: pair[1].steps)
    home = ", ".join(f"{racer.name} in {run.steps}" for racer, run in ended if run.home)
    words = [f"Home: {home}." if home else f"None is home after {k.counted(step, 'step')}."]
    if iou.stuck and iou.steps <= step:
        words.append("IoU lost touch, and is stuck." if iou.steps else "IoU never moved.")
    if late := [racer.name for racer, run in ended if not run.home and not run.stuck]:
        words.append(f"Out of steps: {', '.join(late)}.")
    if step == last and runs[0].home:
        words.append("Squared error is quick, but blind to scale: see Small and large.")
    return " ".join(words), ""


def exhibits(state: State) -> list[k.Exhibit]:
    if not state.scene.objects:
        return []
    true = np.array(_true(state).xyxy, float)
    if not overlap(true, true).union:
        return []
    shifts = np.linspace(-3, 3, 121)
    slid = true + np.outer(shifts, [1, 0, 1, 0]) * (true[2] - true[0])
    series = [
        k.Series(f"{name} loss", shifts, [loss(box, true).value for box in slid], colour, dashed)
        for (name, loss, colour, _), dashed in zip(RACERS[1:], (False, True, False), strict=True)
    ]
    chart = k.Chart(series, "shift, in widths of the box", "loss")
    return [k.Exhibit("Slide a copy of the true box sideways: IoU loss goes flat", chart)]


def code(state: State) -> k.Functions:
    if not state.scene.objects:
        return []
    helpers = box_losses.iou_and_slopes, box_losses.outer_edges, box_losses.area_slopes
    return [descend, *(racer.loss for racer in RACERS), *helpers, squared_error, overlap, hull]


def as_python(state: State) -> str:
    if not state.scene.objects:
        return ""
    return k.script(
        """
        from detection_core.box_losses import diou_loss, giou_loss, iou_loss, squared_error_loss
        from detection_core.descent import descend

        start, true = {start}, {true}
        for loss_of in (squared_error_loss, iou_loss, giou_loss, diou_loss):
            run = descend(loss_of, start, true, first_step={first_step})
            box, loss = run.at({step})
            digits = "z.0f" if loss_of is squared_error_loss else "z.3f"
            print(loss_of.__name__, format(loss.value, digits))
            print("  ends after", run.steps, "steps,", "home" if run.home else "not home")
        """,
        start=list(state.starting_box.xyxy),
        true=list(_true(state).xyxy),
        first_step=_first_step(state),
        step=race(state)[1],
    )

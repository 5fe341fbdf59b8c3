"""Intersection over union."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from detection_core.boxes import Floats
from detection_core.overlap import Overlap, giou, hull, overlap, plus_one, unclamped
from stage.drawing import controls as c
from stage.drawing.colours import ACCENT, BAD, GREY, INTERSECTION, UNION, class_colour
from stage.drawing.marks import Mark, Rect, Region
from stage.drawing.nodes import Node, node
from stage.drawing.plots import Series, chart
from stage.drawing.readouts import formula, says, short, stat, stats, tint
from stage.lesson import Exhibit, Experiment, Frame, Lesson, LessonState
from stage.scene import library
from stage.scene.model import Box, Scene, ValidBox
from stage.scene.pictures import picture_of
from stage.sharing.scripts import script

A, B = class_colour(library.CAR), class_colour(library.MOTORCYCLE)
STYLES = (
    Rect((), A, "truth", "A truth", 3, name="pair:0"),
    Rect((), B, "prediction", "B prediction", 3, name="pair:1"),
)
CASES = {
    "Identical": (0, 0, 1, 1),  # B's corners, as shares of A
    "Nested": (0.25, 0.25, 0.75, 0.75),
    "Touching": (1, 0, 1.5, 1),
    "Apart": (1.1, -1.2, 1.7, -0.4),
    "Exactly 0.5": (0, 0, 0.5, 1),
}


class State(LessonState):
    pair: Annotated[tuple[ValidBox, ...], Field(max_length=2)] = ()
    no_clamp: bool = False
    plus_one: bool = False

    def adopt(self, scene: Scene) -> Self:
        return super().adopt(scene).but(pair=_pair_on(scene))


def _beside(a: Box, shares: tuple[float, ...]) -> Box:
    size = np.tile([a.x2 - a.x1, a.y2 - a.y1], 2)
    return a.at((np.tile([a.x1, a.y1], 2) + size * shares).round(6).tolist())


def _pair_on(scene: Scene) -> tuple[Box, Box]:
    whole = Box(0, 0, *scene.size)
    a = whole.at(scene.objects[0].xyxy) if scene.objects else _beside(whole, (0.25, 0.4, 0.6, 0.8))
    b = _beside(a, (0.25, -0.35, 1.2, 0.75))
    return a, b.at(np.clip(b.xyxy, 0, scene.size * 2).round().tolist())


def _on(scene: Scene) -> dict[str, Any]:
    return {"scene": scene, "pair": _pair_on(scene)}


def show_case(state: State, name: Any) -> State:
    if str(name) not in CASES:
        raise ValueError("there is no such case")
    a, b = _pair_on(state.scene)[0], CASES[name]
    moved = _beside(a, b)
    if moved.x2 > state.scene.size[0] or moved.y1 < 0:  # no room there: use the middle instead
        a = _beside(Box(0, 0, *state.scene.size), (0.25, 0.5, 0.625, 0.875))
    return state.but(pair=(a, _beside(a, b)), caption="")


def view(state: State) -> Frame:
    boxes: list[Mark] = [
        style._replace(xyxy=box.xyxy) for style, box in zip(STYLES, state.pair, strict=False)
    ]
    controls = [
        c.group(*(c.button(name, "case", name) for name in CASES)),
        c.switch("Mistake: no clamp at zero", "no_clamp", state.no_clamp),
        c.switch("Mistake: +1 pixel", "plus_one", state.plus_one),
    ]
    if len(state.pair) < 2:
        panel = [
            stat("IoU", "–", "iou"),
            says("IoU compares two boxes. Drag on the picture to draw one."),
        ]
        return Frame(picture_of(state.scene), boxes, panel, controls, draws="pair")

    a, b = (np.array(box.xyxy) for box in state.pair)
    both = overlap(a, b)
    corners = [float(corner) for corner in both.corners]
    marks: list[Mark] = [Region([a.tolist(), b.tolist()], UNION, 0.5)]
    if both.intersection:
        marks.append(Region([corners], INTERSECTION, 0.7))
    else:
        marks.append(Rect(hull(a, b).tolist(), GREY, "anchor", "hull, for GIoU", 2))
        if state.no_clamp:
            marks.append(
                Rect(state.pair[0].at(corners).xyxy, BAD, "anchor", "phantom overlap", fill=0.3)
            )
    panel = [
        stats(
            stat("IoU", f"{both.iou:.3f}", "iou"),
            *_mistakes(state, a, b),
            stat("GIoU", f"{giou(a, b):.3f}", "giou"),
        ),
        _working(a, b, both),
        _ratio(both),
        _verdict(state, a, b, both),
    ]
    line = f"IoU = {short(float(both.intersection))} / {short(float(both.union))} = {both.iou:.3f}"
    return Frame(picture_of(state.scene), marks + boxes, panel, controls, says=line, draws="pair")


def _mistakes(state: State, a: Floats, b: Floats) -> list[Node]:
    wrong = unclamped(a, b)[1]
    found = [stat("no clamp", "÷ 0" if wrong is None else f"{wrong:.3f}")] if state.no_clamp else []
    return found + ([stat("+1 pixel", f"{plus_one(a, b).iou:.3f}")] if state.plus_one else [])


def _working(a: Floats, b: Floats, both: Overlap) -> Node:
    x1, y1, x2, y2 = (short(float(corner)) for corner in both.corners)
    width, height, shared, area_a, area_b, union = (
        short(float(value))
        for value in (
            both.width,
            both.height,
            both.intersection,
            both.area_a,
            both.area_b,
            both.union,
        )
    )
    corners = (
        [name, f"{pick}(", tint(short(a[i]), A), ", ", tint(short(b[i]), B), f") = {value} px"]
        for i, (name, pick, value) in enumerate(
            [("left", "max", x1), ("top", "max", y1), ("right", "min", x2), ("bottom", "min", y2)]
        )
    )
    return formula(
        *corners,
        ["width", f"max({x2} − {x1}, 0) = {width} px"],
        ["height", f"max({y2} − {y1}, 0) = {height} px"],
        ["intersection", f"{width} × {height} = ", tint(f"{shared} px²", INTERSECTION)],
        [
            "union",
            tint(area_a, A),
            " + ",
            tint(area_b, B),
            " − ",
            tint(shared, INTERSECTION),
            " = ",
            tint(f"{union} px²", UNION),
        ],
    )


def _ratio(both: Overlap) -> Node:
    shared, union = short(float(both.intersection)), short(float(both.union))
    result = node("b", f"{both.iou:.3f}")
    return node(
        "p.result", "IoU = ", tint(shared, INTERSECTION), " / ", tint(union, UNION), " = ", result
    )


def _verdict(state: State, a: Floats, b: Floats, both: Overlap) -> Node:
    phantom = unclamped(a, b)[0]
    if state.no_clamp and phantom > both.intersection:
        return says(
            f"Without max(…, 0), two negative sides multiply to {short(phantom)} px² of overlap "
            "that is not there.",
            tone="bad",
        )
    if state.no_clamp and phantom < 0:
        return says(
            f"Without max(…, 0), the overlap has a negative area: {short(phantom)} px².", tone="bad"
        )
    if state.plus_one:
        grown = plus_one(a, b)
        return says(
            f"Adding 1 to each side gives {short(float(grown.intersection))} / "
            f"{short(float(grown.union))} px². The smaller the boxes, the more it matters.",
            tone="bad",
        )
    if not both.intersection:
        return says(
            "No overlap: IoU is 0 however far apart they are. GIoU keeps falling with distance."
        )
    if both.iou >= 0.5:
        return says("IoU is 0.5 or more: by the usual rule, B has found A.", tone="good")
    return says("IoU is below 0.5: by the usual rule, B has missed A.")


def exhibits(state: State) -> list[Exhibit]:
    if len(state.pair) < 2:
        return []
    a, b = (np.array(box.xyxy) for box in state.pair)
    shift = np.linspace(-1, 1, 201) * state.scene.size[0]
    still, moved = np.tile(a[:, None], len(shift)), b[:, None] + np.outer([1, 0, 1, 0], shift)
    series = [
        Series("IoU", shift, overlap(still, moved).iou, UNION),
        Series("GIoU", shift, giou(still, moved), ACCENT, dashed=True),
        Series("now", [0, 0], [overlap(a, b).iou, giou(a, b)], GREY, dots=True),
    ]
    return [Exhibit("As B slides away", chart(series, "B moved sideways (px)", "score"))]


def as_python(state: State) -> str:
    template = """
        from detection_core import pairwise_giou, pairwise_iou

        a = [{a}]
        b = [{b}]
        print("iou", f"{{pairwise_iou(a, b)[0, 0]:.3f}}")
        print("giou", f"{{pairwise_giou(a, b)[0, 0]:.3f}}")
    """
    if len(state.pair) < 2:
        return ""
    return script(template, a=state.pair[0].xyxy, b=state.pair[1].xyxy)


CAR = Box(220, 290, 540, 430)
LESSON = Lesson(
    slug="iou",
    title="IoU",
    lede=(
        "How well do two boxes agree? Divide the area they share (yellow) by the area they "
        "cover (green and yellow). Drag either box."
    ),
    state=State,
    view=view,
    scenes=[_on(scene) for scene in (library.ONE_CAR, library.STREET, *library.PHOTOS)],
    actions={"case": show_case},
    experiments=[
        Experiment(
            "A small slip",
            "B is the right size and only a fifth off in each direction, yet IoU is already "
            "below 0.5.",
            {"pair": (CAR, Box(284, 262, 604, 402))},
        ),
        Experiment(
            "Forget the clamp",
            "These boxes do not touch. Without the clamp, negative times negative makes an "
            "overlap out of the gap.",
            {"pair": (CAR, Box(640, 40, 780, 170)), "no_clamp": True},
        ),
        Experiment(
            "One pixel decides",
            "On small boxes the +1 convention of Pascal VOC's code can move IoU across 0.5.",
            {
                "pair": (Box(278, 299, 302, 326), Box(286.5757, 301.9515, 300.103, 326.7515)),
                "plus_one": True,
            },
        ),
    ],
    exhibits=exhibits,
    script=as_python,
    code=[overlap, giou],
    why="""
The overlap of two boxes is itself a box. It starts at the **larger** of the two starts and ends
at the **smaller** of the two ends. If it ends before it starts, there is no overlap, so each side
is clamped at zero.

Adding the two areas counts the overlap twice, so the union subtracts it once.

IoU is 0 for any two boxes that are apart, so it cannot tell a near miss from a far one. **GIoU**
subtracts the empty share of the smallest box round both, and falls towards −1 with distance.
""",
)

"""A box and its label vector."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from detection_core import (
    Grid,
    cxcywh_to_xyxy,
    encode,
    to_fractions,
    to_pixels,
    xywh_to_xyxy,
    xyxy_to_cxcywh,
    xyxy_to_xywh,
)
from detection_core.boxes import Floats
from stage.drawing import controls as c
from stage.drawing.cells import focus
from stage.drawing.colours import class_colour
from stage.drawing.marks import Dot, Label, Mark, Ruler, object_marks
from stage.drawing.nodes import Node, node
from stage.drawing.readouts import (
    TERM_COLOURS,
    class_key,
    formula,
    heading,
    note,
    says,
    short,
    tint,
    vector,
)
from stage.lesson import Exhibit, Experiment, Frame, Lesson, LessonState
from stage.live import editing
from stage.scene import library
from stage.scene.model import Box, Pixel, Scene
from stage.scene.pictures import picture_of
from stage.sharing.scripts import objects_source, script

FORMS = {
    "yolo": ("YOLO", "centre, fractions", ("bx", "by", "bw", "bh")),
    "voc": ("VOC", "corners, px", ("xmin", "ymin", "xmax", "ymax")),
    "coco": ("COCO", "corner + size, px", ("x", "y", "width", "height")),
}
NUMBER: TypeAdapter[float] = TypeAdapter(Pixel)
_, BX, BY, BW, BH = TERM_COLOURS


class State(LessonState):
    pass


def _written(form: str, box: Box, scene: Scene) -> Floats:
    if form == "yolo":
        return to_fractions(xyxy_to_cxcywh(box.xyxy), scene.size)
    return xyxy_to_xywh(box.xyxy) if form == "coco" else to_pixels(box.xyxy, (1, 1))


def _typing(form: str, place: int) -> Callable[[State, Any], State]:
    def type_number(state: State, value: Any) -> State:
        index, scene = focus(state), state.scene
        if index is None:
            return state
        numbers = _written(form, scene.objects[index], scene)
        numbers[place] = NUMBER.validate_python(value)
        if form == "yolo":
            if not 0 <= numbers[place] <= 1:
                raise ValueError(f"{FORMS[form][2][place]} is a fraction of the image, from 0 to 1")
            numbers = cxcywh_to_xyxy(to_pixels(numbers, scene.size))
        elif not 0 <= numbers[place] <= scene.size[place % 2]:
            raise ValueError(
                f"{FORMS[form][2][place]} must be from 0 to {scene.size[place % 2]:g} px"
            )
        xyxy = xywh_to_xyxy(numbers) if form == "coco" else numbers
        return editing.place(state.but(selected=f"objects:{index}"), xyxy.round(6).tolist())

    return type_number


def choose_class(state: State, class_id: Any) -> State:
    index = focus(state)
    return editing.set_class(
        state.but(selected="" if index is None else f"objects:{index}"), class_id
    )


def add_class(state: State, name: Any) -> State:
    name, names = " ".join(str(name).split()), state.scene.names
    if not name.isprintable():
        raise ValueError("a class needs a printable name")
    if not name or name.casefold() in map(str.casefold, names):
        return state
    return state.but(scene=state.scene.but(names=(*names, name), own=True), pen=len(names))


def view(state: State) -> Frame:
    scene, index = state.scene, focus(state)
    labelled = scene.object_inside(index)
    y = encode(labelled, Grid(1, scene.size, len(scene.names))).tensor[0, 0]
    class_id = int(labelled.class_id[0]) if len(labelled) else min(state.pen, len(scene.names) - 1)
    marks = [*object_marks(scene, index), Label((0, 0), "(0, 0)"), Label(scene.size, "(1, 1)")]
    panel = [
        heading("The label y"),
        vector(y, scene.names, named=True),
        class_key(scene.names, class_id),
        note("Andrew Ng's course writes bh before bw."),
    ]
    if index is None:
        panel += [
            says(
                "No box, so pc = 0. The other numbers are “don't care”: the loss never reads "
                "them. Drag on the picture to draw a box."
            ),
            node("div"),
        ]
    else:
        panel += [
            _working(labelled.xyxy[0], y, scene),
            *(_fields(form, scene.objects[index], scene) for form in FORMS),
        ]
    few = len(scene.names) <= 6
    controls = [
        c.tabs("Class of this box", "class", class_id, dict(enumerate(scene.names)))
        if few
        else None,
        None if scene.picture == "street" else c.text_field("New class", "add_class"),
        note(f"The picture is {scene.size[0]:g} × {scene.size[1]:g} px."),
    ]
    rulers = _rulers(labelled.xyxy[0], y, scene, class_id) if len(labelled) else []
    line = f"y = [{', '.join(short(value, 3) for value in y[:12])}]" if y[0] else "pc = 0"
    return Frame(picture_of(scene), marks, panel, controls, rulers, says=line, draws="objects")


def _rulers(xyxy: Floats, y: Floats, scene: Scene, class_id: int) -> list[Mark]:
    (x1, y1, x2, y2), (cx, cy, _, _) = xyxy.tolist(), xyxy_to_cxcywh(xyxy).tolist()
    gap = max(scene.size) / 40
    below = y2 + gap if y2 + 2 * gap < scene.size[1] else y1 - gap
    right = x2 + gap if x2 + 2 * gap < scene.size[0] else x1 - gap
    return [
        Ruler((0, cy, cx, cy), BX, f"bx = {y[1]:.3f}"),
        Ruler((cx, 0, cx, cy), BY, f"by = {y[2]:.3f}"),
        Ruler((x1, below, x2, below), BW, f"bw = {y[3]:.3f}"),
        Ruler((right, y1, right, y2), BH, f"bh = {y[4]:.3f}"),
        Dot((cx, cy), class_colour(class_id)),
    ]


def _working(xyxy: Floats, y: Floats, scene: Scene) -> Node:
    meanings = ("centre x", "centre y", "width", "height")
    rows = zip(
        FORMS["yolo"][2],
        meanings,
        xyxy_to_cxcywh(xyxy),
        scene.size * 2,
        y[1:5],
        TERM_COLOURS[1:],
        strict=True,
    )
    return formula(
        *(
            [
                name,
                f"{meaning} {short(pixels)} px / {short(side)} px = ",
                tint(f"{value:.3f}", colour),
            ]
            for name, meaning, pixels, side, value, colour in rows
        )
    )


def _fields(form: str, box: Box, scene: Scene) -> Node:
    title, meaning, names = FORMS[form]
    values = _written(form, box, scene).round(4 if form == "yolo" else 1).tolist()
    fields = (
        c.number(
            name, f"{form}_{place}", value, f"{title} {name}", step=0.01 if form == "yolo" else 1
        )
        for place, (name, value) in enumerate(zip(names, values, strict=True))
    )
    return node("div.fields", node("div", node("b", title), note(meaning)), *fields)


def exhibits(state: State) -> list[Exhibit]:
    objects, scene = state.scene.objects_inside(), state.scene
    boxes = to_fractions(xyxy_to_cxcywh(objects.xyxy), scene.size).round(4)
    columns = {"class": [scene.names[class_id] for class_id in objects.class_id]}
    return [
        Exhibit(
            "Every label in this picture",
            columns | dict(zip(FORMS["yolo"][2], boxes.T.tolist(), strict=True)),
        )
    ]


def as_python(state: State) -> str:
    template = """
        from detection_core import Grid, Objects, encode

        objects = {objects}
        whole_image = Grid(size=1, image_size={size}, num_classes={classes})
        y = encode(objects, whole_image).tensor[0, 0]
        print("pc", int(y[0]))
        for name, value in zip(["bx", "by", "bw", "bh"], y[1:5]):
            print(name, f"{{value:.3f}}" if y[0] else "?")
    """
    scene = state.scene
    return script(
        template,
        objects=objects_source(scene.object_inside(focus(state))),
        size=scene.size,
        classes=len(scene.names),
    )


TO_LABEL = Scene(
    title="A street to label",
    backdrop=2,
    objects=(Box(300, 290, 600, 420, library.CAR, look=8),),
    painted=(
        Box(690, 180, 762, 350, library.PEDESTRIAN, look=5),
        Box(40, 380, 210, 486, library.MOTORCYCLE, look=4),
    ),
)
CENTRED = library.ONE_CAR.but(
    objects=(Box(275, 125, 525, 375, library.PEDESTRIAN),),
    painted=(Box(348, 125, 452, 375, look=5),),
)

LESSON = Lesson(
    slug="box",
    title="Box and label",
    lede=(
        "Labelled data is made by drawing boxes. Drag the car, or draw a box round the "
        "pedestrian and pick its class."
    ),
    state=State,
    view=view,
    scenes=[{"scene": s} for s in (TO_LABEL, library.ONE_CAR, library.EMPTY_ROAD, *library.PHOTOS)],
    actions={
        "class": choose_class,
        "add_class": add_class,
        **{f"{form}_{place}": _typing(form, place) for form in FORMS for place in range(4)},
    },
    experiments=[
        Experiment(
            "Centre, not corner",
            "This box starts at pixel (0, 0), yet bx and by are not 0: they locate its centre.",
            {"scene": library.ONE_CAR.but(objects=(Box(0, 0, 320, 140, library.CAR, look=8),))},
        ),
        Experiment(
            "A square box",
            "The box is 250 px both ways, yet bw and bh differ: each is a fraction of its own "
            "side of the picture.",
            {"scene": CENTRED},
        ),
        Experiment(
            "No object",
            "An empty road still needs a label: pc = 0, and the other seven numbers do not matter.",
            {"scene": library.EMPTY_ROAD},
        ),
    ],
    exhibits=exhibits,
    script=as_python,
    code=[xyxy_to_cxcywh, to_fractions, xyxy_to_xywh],
    why="""
A network can only learn what someone has written down. For detection, a person draws a box round
each object and names its class, for thousands of pictures. Tools such as CVAT and Label Studio do
what this page does, and save the same files.

**pc** says whether there is an object. **bx, by** locate its centre and **bw, bh** give its size,
all as fractions of the image, so the label still fits when the picture is resized. **c1, c2, c3**
hold a 1 for the class and 0 for the others.

The three formats hold the same box. Mixing them up is a common bug, because all are four numbers.
""",
)

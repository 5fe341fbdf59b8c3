"""What an anchor is, where its shape comes from, and how detectors do without."""

from stage import kit as k

from . import data, fitting, free, shapes, takeaways
from .state import State

PEDESTRIAN, CAR, MOTORCYCLE = k.library.PEDESTRIAN, k.library.CAR, k.library.MOTORCYCLE
VIEWS = {"fit": fitting.view, "shapes": shapes.view, "free": free.view}

SHARED = k.Scene(
    title="A car and a pedestrian",
    objects=(k.Box(130, 330, 450, 470, CAR, look=8), k.Box(455, 240, 545, 450, PEDESTRIAN, look=5)),
)
TWINS = k.Scene(
    title="Two pedestrians",
    objects=(
        k.Box(270, 255, 360, 465, PEDESTRIAN, look=4),
        k.Box(440, 255, 530, 465, PEDESTRIAN, look=5),
    ),
)
NEAR_AND_FAR = k.Scene(
    title="Near and far",
    objects=(
        k.Box(30, 300, 440, 480, CAR, look=8),
        k.Box(560, 330, 730, 435, MOTORCYCLE, look=3),
        k.Box(490, 190, 526, 274, PEDESTRIAN, look=5),
    ),
)
WIDE_AND_TALL = ((0.35, 0.26), (0.1, 0.38))

LESSON = k.Lesson(
    slug="anchors",
    title="Anchors",
    lede=f"{fitting.LEDE} Drag an anchor's dot to shape it.",
    state=State,
    view=lambda state: VIEWS[state.tab](state),
    scenes=[
        {"scene": SHARED, "subject": 1, "step": 0},
        {"scene": TWINS, "anchors": WIDE_AND_TALL},
        *(
            {"scene": scene, "subject": 0}
            for scene in (NEAR_AND_FAR, k.library.TWENTY, *k.library.PHOTOS)
        ),
    ],
    experiments=[
        k.Experiment(
            "Two of a kind",
            "Objects of one shape always take the same anchor, so no anchor can part these two. "
            "Raise the grid size instead.",
            {"scene": TWINS, "anchors": WIDE_AND_TALL},
        ),
        k.Experiment(
            "Let k-means choose",
            "Three poor guesses. Press Play: with no class to go by, the anchors settle on "
            "a tall, a middling and a wide shape.",
            {"tab": "shapes", "anchor_count": 3},
        ),
        k.Experiment(
            "One coarse grid",
            "No anchors, and only 64 px cells: the far pedestrian falls between their centres. "
            "Under Grids, choose all five.",
            {"scene": NEAR_AND_FAR, "tab": "free", "only_stride": 64, "subject": 2},
        ),
    ],
    exhibits=takeaways.exhibits,
    script=takeaways.as_python,
    downloads=takeaways.downloads,
    boxes=lambda state: data.dataset_of(state.scene),
    code=takeaways.code,
    takes_datasets=True,
    why="""
**Which anchor?** A cell with one label can tell of one object. Anchors give it several labels,
each for a typical shape. An anchor has a width and a height but no place: to compare it with an
object, lay it on the object's centre and take the IoU. The object's label goes under the anchor
that fits best, so each of a cell's outputs learns one kind of shape. Two objects that share both
a cell and an anchor still cost a label. The labels here are the course's. YOLOv2 and YOLOv3 also
give the size relative to the anchor, as log(width / anchor's width).

**Which shapes?** YOLOv2 takes them from the training set, by k-means. Each box joins its nearest
anchor, each anchor moves to the mean of its boxes, and so on until nothing moves. The distance is
**1 − IoU**, because a distance in pixels would count the same misfit for more on a large box. The
result depends on the start, and as a mean is not quite the shape with the best IoU, a round can
lose a little. On Pascal VOC, five anchors found this way reach a mean best IoU of 0.61, as much as
nine chosen by hand. The streets score higher: they are drawn from only three typical shapes. To
find anchors for a data set of your own, see Files.

**No anchors.** FCOS, in its first form, teaches a box to the cells whose centres are inside it.
Each gives four distances: to the left, top, right and bottom. There are five grids, with cells of
8 to 128 pixels. A cell answers only if the longest of its distances is in its grid's range, so
small objects go to fine grids and large ones to coarse grids. The longest distance is least at the
middle of a box, so the middle may go to a finer grid than the rim. Objects that overlap mostly part
by size, and a cell that still suits two gets the smaller. Many cells now give the same box, so NMS
is still needed.
""",
)

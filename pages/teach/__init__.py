"""Teaching the detector an object of one's own."""

from dataclasses import replace

from detection_core import decode, detection_loss, encode, nms
from detection_core.pretrained.teaching import Head, HeadTrainer, View, features
from stage import kit as k

from . import labelling, learning, trying
from .actions import receive
from .photos import MAX_PHOTOS, NO_PHOTOS
from .state import State
from .takeaways import as_python, boxes, downloads

VIEWS = {"label": labelling.view, "learn": learning.view, "try": trying.view}


def view(state: State) -> k.Frame:
    if not state.photos:
        return labelling.invitation(state)
    return replace(VIEWS[state.mode](state), running=state.is_working)


def exhibits(state: State) -> list[k.Exhibit]:
    run = state.run
    chart = run and k.Chart(learning.curves(run), "training steps", "mAP50")
    return [k.Exhibit("Training against held-out", chart or "The curves appear once you train.")]


def code(state: State) -> k.Functions:
    if not (run := state.run) or state.mode == "label":
        return []
    if state.mode == "try":
        return [features, Head.predict, decode, nms]
    return [features, *[View.number] * run.augmented, encode, HeadTrainer.step, detection_loss]


LESSON = k.Lesson(
    slug="teach",
    trains=True,
    title="Teach your own",
    lede="Can it find your own things? Drop about twenty photos of one here, and box it in each.",
    state=State,
    view=view,
    scenes=[{"scene": NO_PHOTOS}],
    exhibits=exhibits,
    script=as_python,
    downloads=downloads,
    boxes=boxes,
    takes_files=False,
    photos=boxes,
    receives=receive,
    code=code,
    why=f"""
Twenty photos are far too few to teach a network what edges, fur and handles look like. So we borrow
that. DETR learnt it from COCO's 118,000 photos, and here its backbone and encoder stay **frozen**.
They turn each photo, squeezed to 288 × 288 pixels, into a 9 × 9 grid of 256 **features**. This is
**transfer learning**.

The rest is this course. A head of four small convolutions gives each cell
`[pc, bx, by, bw, bh, classes]`. Your boxes become the label of the Grid lesson, shared with the
owner's four neighbours. The loss is that of the Loss lesson, with log-loss and YOLOv1's weights.
NMS, at an IoU of 0.4, then leaves one box for each object.

Some photos are **held out**: your set's own validation split, or else a quarter of them, drawn by
lot. A head that scores far better on its training photos is **overfitting**. More photos cure that,
and so, in part, does **augmentation**, which shows it each photo cropped and mirrored as well.
With few held-out photos the score is rough, and near-copies of training photos flatter it.

A cell gives one box, and is a ninth of the photo across, so small and crowded objects are hard. A
set can have up to {MAX_PHOTOS} photos. An unlabelled photo is never trained on: press “Nothing
here” for one that shows none of your objects.
""",
)

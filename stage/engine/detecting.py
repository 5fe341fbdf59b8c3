"""Detect: DETR on the photo on the stage, or on each photo of a data set."""

from detection_core.files import Dataset, write_dataset

from .. import equipment
from ..actions import Undo, action, bind
from ..drawing import controls as c
from ..drawing.glossary import term
from ..drawing.nodes import Node, node
from ..pretrained import download, jobs, results, widgets
from ..refusal import Refused
from ..scene import detected
from ..scene.pictures import Photo
from ..scene.scene import Scene
from ..scene.sources import READINGS, Detr, File, ManyImages, Reading, detr_file
from . import listing
from .turn import Turn

MAX_PHOTOS = 500


def _photos(scene: Scene) -> dict[int, results.Ask]:
    """By the index of their image."""
    if scene.is_street:
        return {}
    count = len(scene.source.dataset.images) if isinstance(scene.source, ManyImages) else 1
    pictures = enumerate(map(scene.shown_image, range(count)))
    return {at: (each.sprites[0].source, each.size) for at, each in pictures if each.sprites}


def _is_stored(scene: Scene) -> bool:
    return isinstance(scene.picture, Photo)


@action
def detect(turn: Turn, reading: Reading) -> None:
    state, scene = turn.state, turn.state.scene
    if isinstance(scene.source, Detr):
        other = scene.but(source=scene.source.but(reading=reading), changed=())
        turn.state = state.but(scene=other, selected="", step=None, changed=bool(state.caption))
    elif _is_stored(scene):
        _show(turn, detected.with_detr(scene, reading=reading))
    elif not 0 < (count := len(_photos(scene))) <= MAX_PHOTOS:
        raise Refused(f"Detect takes from 1 to {MAX_PHOTOS} photos, and this scene has {count:,}.")
    else:
        download.start()
        turn.state, turn.undo = state.but(detecting=reading), Undo.NONE
        go_on(turn)


@action(undo=Undo.NONE)
def stop_detecting(turn: Turn) -> None:
    if download.is_on_its_way():
        turn.notice = "Stopped. DETR's download goes on, so it will be ready for the next Detect."
    turn.state = turn.state.but(detecting=None)


def go_on(turn: Turn) -> None:
    """Called again and again while the state is `detecting`."""
    scene, reading = turn.state.scene, turn.state.detecting
    if isinstance(scene.source, Detr):  # another tab or lesson got there first
        stop_detecting(turn)
        return
    photos = _photos(scene)
    try:
        if not reading or not results.advance(jobs.readings, list(photos.values())):
            return
        stop_detecting(turn)
        found = dict(zip(photos, results.known(jobs.readings, list(photos.values())), strict=True))
        if isinstance(scene.source, ManyImages):
            _add_to_set(turn, scene.source, found, reading)
        elif found:
            names, readings = found[0]
            item = detected.as_item(names, readings, scene.size)
            _show(turn, detected.with_detr(scene, item, reading))
        turn.undo = Undo.STEP
    except Refused as refusal:
        stop_detecting(turn)
        turn.notice = str(refusal)


def _show(turn: Turn, scene: Scene) -> None:
    old = turn.state
    turn.state = old.adopt(scene)
    if isinstance(old.scene.source, File) or (scene.brought and not old.listed):
        turn.state = listing.as_new(turn.state)
        if entry := listing.entry_of(turn.work, old):
            turn.notice = f"“{entry.label}” is still under Scene, with its own candidates."


def _add_to_set(
    turn: Turn, source: ManyImages, found: dict[int, jobs.Readings], reading: Reading
) -> None:
    """DETR's boxes come as a file, so they are paired and listed like any other model's."""
    from ..sharing import arrivals, joining
    from . import files

    data, names = source.dataset, next(iter(found.values()))[0]
    boxes = Dataset(
        names=[detected.called(name, data.names) for name in names],
        images=[data.images[at] for at in found],
        sizes=[data.sizes[at] for at in found],
        truths=[data.truths[at] for at in found],
        detections=[readings[READINGS[reading].place] for _, readings in found.values()],
        splits=[data.splits[at] for at in found if data.splits],
    )
    [table] = write_dataset("csv", boxes, predictions=True).values()
    tray = joining.tray_of(turn.state.scene)
    earlier = [path for path in tray.files if arrivals.as_brought(path) in map(detr_file, READINGS)]
    files.read(turn, arrivals.without(tray, earlier), {detr_file(reading): table})


def bar(turn: Turn) -> Node | None:
    """Under the picture."""
    state, scene = turn.state, turn.state.scene
    if not turn.lesson.detects or state.veiled or not detected.has_photos(scene):
        return None
    if state.detecting:
        working = widgets.photos_read(results.known(jobs.readings, list(_photos(scene).values())))
        return node("div.pager.detect", working, c.button("Stop", stop_detecting))
    if isinstance(scene.source, Detr | ManyImages) and scene.source.reading:
        titles = {reading: each.title for reading, each in READINGS.items()}
        return node("div.pager", c.choice("DETR", bind(detect, value=scene.source.reading), titles))
    what = "every photo" if isinstance(scene.source, ManyImages) else "this photo"
    if _is_stored(scene):
        button = c.button("Detect", detect, "last", style="primary")
    elif not detected.can_detect(scene):
        return node("div.pager", equipment.needs_the_app(f"Detect on {what}"))
    else:
        button = widgets.needing_detr("Detect", detect, "last")
    return node("div.pager.detect", button, node("span", "Run ", term("DETR"), f" on {what}"))

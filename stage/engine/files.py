"""Pictures and boxes coming in."""

from collections.abc import Mapping
from dataclasses import replace

from detection_core.files import Dataset
from detection_core.files.questions import listed

from .. import items, workers
from ..actions import Undo, action
from ..drawing.readouts import counted
from ..model import Index
from ..refusal import Refused
from ..scene.pictures import Upload
from ..scene.scene import Scene
from ..scene.sources import ManyImages
from ..sharing import arrivals, joining
from ..sharing.account import boxes_counted, in_short
from ..sharing.tray import Tray
from ..sharing.uploads import Understood, for_labelling, understand
from . import listing, navigation, routes
from .turn import Turn

LARGE_BYTES = 12_000_000  # so that a classmate's one photo does not wait for a data set


def tray(turn: Turn) -> Tray:
    scene = turn.state.scene
    if not turn.state.waiting:
        return Tray() if turn.lesson.receives else joining.tray_of(scene, turn.files)
    waiting = items.read(turn.state.waiting, Tray.from_item)
    photos = {items.own_key(shot.item) for shot in waiting.pictures.values()}
    shown = joining.photo_of(scene)
    return (
        replace(waiting, apart=True) if scene.is_street or shown not in {"", *photos} else waiting
    )


@action
def answer_about_files(turn: Turn, key: str, answer: str) -> None:
    now = tray(turn)
    read(turn, replace(now, answers={**now.answers, key: answer}), {})


@action
def remove_files(turn: Turn, line: Index) -> None:
    now = tray(turn)
    rest = arrivals.without(
        now, {path for each in now.lines[line : line + 1] for path in each.paths}
    )
    if rest.pictures or any(each.boxes and each.paths[0] in rest.files for each in now.lines):
        read(turn, rest, {})
    elif turn.state.waiting:
        forget_waiting_files(turn)
    else:
        raise Refused("Nothing would be left. To be rid of the scene, delete it under Your scenes.")


@action
def read_files_again(turn: Turn) -> None:
    read(turn, tray(turn), {})


@action(undo=Undo.NONE)
def forget_waiting_files(turn: Turn) -> None:
    turn.state = turn.state.but(waiting="", waiting_photos=())


@action
def choose_image(turn: Turn, image: str) -> None:
    now = tray(turn)
    if now.image or not turn.state.waiting:  # another image's boxes make another scene
        now = replace(now, apart=True)
    read(turn, replace(now, image=image), {})


@action(undo=Undo.JUMP)
def score_all_images(turn: Turn) -> None:
    now = replace(tray(turn), image="", apart=True)
    navigation.visit(turn, next(slug for slug, each in turn.lessons.items() if each.takes_datasets))
    read(turn, now, {})


@action
def open_waiting_pictures(turn: Turn) -> None:
    read(turn, Tray(pictures=tray(turn).pictures, apart=True), {})


def read(turn: Turn, before: Tray, files: Mapping[str, bytes]) -> None:
    """Add files to a tray, and show what it then holds, or what must be asked first."""
    lesson, size = turn.lesson, sum(map(len, (*before.files.values(), *files.values())))
    is_large = size > LARGE_BYTES or any(name.lower().endswith(".zip") for name in files)
    worker = workers.large_files if is_large else workers.quick
    if lesson.photos:
        found = worker.run(for_labelling, before, files, lesson.photos(turn.state))
    else:
        found = worker.run(understand, before, files, lesson.takes_datasets)
    for item in found.items:
        items.put(item)
    after = found.tray
    if found.data is not None and lesson.receives:
        data, title = joining.with_photos(found.data, after), joining.title_of(after)
        state, notice = lesson.receives(turn.state, data, title)
        state = state.but(waiting="", waiting_photos=())
        turn.state, turn.undo = state if state.listed else listing.as_new(state), Undo.STEP
        turn.notice = " ".join([notice, *in_short(after, in_files=False)])
        return
    if found.data is not None:
        _show(turn, found, found.data, reread=not files and not turn.state.waiting)
        unanswered = {before.files[path] for path in before.fresh if path in before.files}
        if before.question and files and unanswered.isdisjoint(after.files.values()):
            turn.notice += " The files that were waiting for an answer have been put away."
        return
    error = arrivals.as_brought(found.error)
    if error and not after.pictures:
        raise Refused(f"Not opened, so the scene is as it was. {error}.")
    turn.state = turn.state.but(waiting=items.put(after.as_item()), waiting_photos=after.photos)
    turn.undo = Undo.NONE
    if error:
        pictures = listed(list(after.pictures), 1)
        turn.notice = f"Not opened. {error}. {pictures} will open with the mended file."
    elif after.question or after.images:
        turn.opens = "files"
    else:
        named = [line.key for line in after.lines if line.role == "names"]
        waits = [f"{listed(named)}: class names. Now bring the labels."] * bool(named)
        if any(line.boxes for line in after.lines):
            waits = ["These labels are for none of the photos here. Now bring their photos."]
        turn.notice = " ".join([*waits, *in_short(after)])


def _show(turn: Turn, found: Understood, data: Dataset, reread: bool) -> None:
    old, brought = turn.state, found.tray
    scene = joining.scene_from(found, data, old.scene)
    if reread:  # which loses nothing, unless the boxes that it replaces were changed by hand
        edited_truth = old.scene.edited and old.scene.brought and brought.new_truth
        loses = edited_truth or (brought.new_candidates and bool(old.scene.changed))
    else:
        loses = joining.takes_away(old.scene, scene, brought)
    turn.state = old.adopt(scene.but(edited=scene.edited or not scene.brought))
    if brought.apart or loses or not old.listed:
        turn.state = listing.recognised(turn.work, listing.as_new(turn.state))
    if isinstance(scene.picture, Upload) and scene.picture.item:
        routes.mend(turn, scene.picture)
    entry = listing.entry_of(turn.work, old) if turn.state.listed != old.listed else None
    still = [f"“{entry.label}” is still under Scene, as it was."] if entry else []
    turn.notice = " ".join([*_summary(scene, data, brought), *in_short(brought), *still])


def _summary(scene: Scene, data: Dataset, brought: Tray) -> list[str]:
    if isinstance(scene.source, ManyImages):
        photos = sum(map(bool, data.pictures))
        pictured = f"{photos:,}" if photos else "none"
        true = boxes_counted(sum(map(len, data.truths)), scored=False)
        ignored = sum(int((truth.crowd | truth.difficult).sum()) for truth in data.truths)
        true += f" ({ignored:,} of them crowd or difficult, and so not scored)" * bool(ignored)
        found = counted(sum(map(len, data.detections)), "prediction")
        return [f"{len(data.images):,} images ({pictured} with a photo), {true}, {found}."]
    counts = (
        boxes_counted(len(scene.objects), False),
        boxes_counted(len(scene.candidates().found), True),
    )
    size = "{:g} × {:g} px".format(*scene.size) if scene.shown().sprites else "no picture yet"
    others = f"It is one of {len(brought.images):,} images: choose another, or all, under Files."
    return [f"{scene.title}: {size}, {', '.join(counts)}.", *[others] * (len(brought.images) > 1)]

"""What the three views share."""

from collections.abc import Sequence

from stage import kit as k

from .runs import LETTERS, Match
from .state import State, read_photo, show, stop_reading

VIEWS = {"matching": "Matching", "crowd": "Against NMS", "decoder": "DETR's layers"}
FEW = 12  # predictions, which can all have an outline and a tag


def tabs(state: State) -> k.Node:
    return k.node("div.views", k.tabs("View", k.bind(show, value=state.view), VIEWS))


def drawing(state: State) -> k.Node:
    layers = {"candidates": "predictions", "objects": "objects"}
    return k.group(k.choice("Draw", state.bind("draws"), layers))


def detect(state: State) -> k.Node:
    if state.waits_for_detr:
        return k.stack(k.photos_read([None]), k.group(k.button("Stop", stop_reading)))
    problem = k.note(state.problem) if state.problem else None
    return k.stack(problem, k.group(k.needing_detr("Detect", read_photo)))


def nothing_to_match(state: State, run: Match) -> list[k.Node | None]:
    """What the panel says in place of a result, if a side is missing."""
    if not len(run.found):
        photo = k.has_photos(state.scene)
        how = "Press Detect, draw some" if k.can_detect(state.scene) else "Draw some"
        words = f"No predictions yet. {how}, or see Files for a detector's output."
        return [k.says(words), detect(state) if photo else None]
    if not len(run.objects):
        words = "With no true boxes, every prediction is told “no object”. Draw some objects."
        return [k.says(words)]
    return []


def origin(run: Match) -> k.Node:
    scene = run.scene
    edited = scene.changed or (scene.drawn and scene.candidates().first_drawn)
    cut = [f"the surest {len(run.found)}"] * (len(scene.candidates().found) > len(run.found))
    cut += [f"the first {len(run.objects)} objects"] * (len(scene.objects) > len(run.objects))
    return k.note(
        f"Predictions: {scene.source.origin}{', edited' if edited else ''}. ",
        f"Only {' and '.join(cut)} take part. " if cut else None,
        "Matching needs the true boxes, so it runs only in training.",
    )


def true_boxes(run: Match, colours: Sequence[str], remarks: Sequence[str] = ()) -> list[k.Mark]:
    marks: list[k.Mark] = []
    for index, box in enumerate(run.scene.objects[: k.MAX_TRUTHS]):
        tip, grip = run.scene.names[box.class_id], f"objects:{index}"
        if index < len(run.objects):
            tag = f"{LETTERS[index]} {remarks[index] if remarks else ''}".strip()
            tip = f"{LETTERS[index]}, {tip}"
            fill = 0.15 if remarks and remarks[index] else 0
            marks.append(k.truth(box.xyxy, colours[index], tag, fill=fill, name=grip, tip=tip))
        else:
            marks.append(k.truth(box.xyxy, k.GREY, weight=1, faded=True, name=grip, tip=tip))
    return marks


def predicted(run: Match, row: int, colour: str, tag: str, faded: bool = False) -> k.Rect:
    name = run.scene.names[run.found.class_id[row]]
    return k.prediction(
        run.found.xyxy[row].tolist(),
        colour,
        tag,
        weight=2 if faded else 2.5,
        faded=faded,
        name=f"candidates:{run.numbers[row]}",
        tip=f"{run.tag(row)}, {name}, score {run.found.score[row]:.2f}",
        front=True,
    )

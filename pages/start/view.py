"""One stage on the large picture, and all six in small."""

import numpy as np

from detection_core.suppression_tally import Tally
from stage import kit as k

from . import detr, stages
from .pipeline import Pipeline, Stage

RESULT = 5
MAX_LABELLED = 30
ON_A_PHOTO = "How does a computer find objects in a photo? Press Play, or move the score threshold."
BEFORE_DETECT = "Does it work on photos? Press Detect, and watch each stage of a real detector."


class State(k.LessonState):
    score_threshold: k.Fraction = 0.6
    iou_threshold: k.Fraction = 0.5

    def run(self) -> Pipeline:
        return Pipeline(self.scene, self.score_threshold, self.iou_threshold)


@k.action(undo=k.Undo.NONE)
def show(state: State, step: k.Index, _: k.Spot) -> State:
    return state.at_step(step)


def view(state: State) -> k.Frame:
    scene, step, run = state.scene, state.step_of(RESULT), state.run()
    every = _stages(run)
    stage, outcome = every[step], run.outcome if step == RESULT and not run.awaits_detr else None
    answer = stage.marks
    if stage.ends_in_kept:  # which get tags, in place of their cloud
        answer = [*answer[:-1], *_kept_marks(run), *_missed_marks(outcome)]

    picture = scene.shown()
    cards = [_card(each, index, index == step, scene, picture) for index, each in enumerate(every)]
    controls = [
        k.stepper(step, RESULT, "Stage", 1400, stage.title),
        k.slider("Score threshold", state.bind("score_threshold")),
        k.slider("IoU threshold", state.bind("iou_threshold")) if run.has_nms else None,
    ]
    counts = f"{len(run.found):,} candidates, {run.passed:,} pass, {len(run.kept):,} kept"
    return k.Frame(
        picture if scene.is_street else picture._replace(wash=_wash(scene, stage)),
        k.object_marks(scene, labelled=False, faded=True),
        [k.tiles(2, *cards), k.says(*_sentence(run, stage, step, outcome))],
        controls,
        answer,
        RESULT,
        _legend(scene, stage, outcome),
        lede="" if scene.is_street else BEFORE_DETECT if run.awaits_detr else ON_A_PHOTO,
        says=f"{stage.title}: {counts}",
        draws="objects",
    )


def _stages(run: Pipeline) -> list[Stage]:
    if run.from_network:
        first, ending = stages.network(run), "Each stage's name opens its lesson."
    elif run.from_detr or run.awaits_detr:
        first, ending = detr.first_stages(run), detr.ENDINGS[detr.reading_of(run)]
    else:
        first, ending = stages.from_elsewhere(run), run.origin
    suppression = [stages.suppression(run)] if run.has_nms else []
    return [*first, stages.threshold(run), *suppression, stages.result(run, ending)]


def _wash(scene: k.Scene, stage: Stage) -> float:
    """Thin lines would be lost in a photo."""
    if scene.is_street or not stage.keys:
        return 0
    return 0.15 if stage.title == "Result" else 0.55


def _card(stage: Stage, index: int, lit: bool, scene: k.Scene, shown: k.Picture) -> k.Node:
    title = f"{index + 1} {stage.title}"
    name = k.node("a", title, href=stage.page) if stage.page else k.node("span.stage", title)
    picture = k.tile(
        k.small_picture(shown, 0.45 if _wash(scene, stage) else 1, again=index > 0),
        k.canvas(stage.marks, scene.size),
        shape=1.9,
        **k.picks(show, index),
    )
    heading = k.node("div.stats.spoken", name, stage.figure, style="white-space:nowrap;gap:0")
    return k.node("div.lit" if lit else "div", heading, picture)


def _sentence(run: Pipeline, stage: Stage, step: int, outcome: Tally | None) -> list[k.Child]:
    if run.awaits_detr:
        return ["No candidates yet. Press Detect, or bring your own detector's under Files."]
    if not len(run.found):
        return ["This scene has no candidates. See Files for how to bring a detector's."]
    if step != RESULT:
        return [stage.sentence]
    if outcome is None:
        return [f"{k.counted(len(run.kept), 'box is kept', 'boxes are kept')}. {stage.sentence}"]
    counts = {"found": outcome.found, "missed": outcome.missed, "doubled": outcome.doubled}
    parts: list[k.Child] = []
    for name, these in counts.items():
        parts += [", ", f"{these.sum():,} ", k.term(name, f"{name} after NMS")]
    if outcome.strays:
        stray = k.term("stray", "stray after NMS")
        parts += [f"; {outcome.strays:,} ", stray, " box" if outcome.strays == 1 else " boxes"]
    return ["Objects: ", *parts[1:], f". {stage.sentence}"]


def _kept_marks(run: Pipeline) -> list[k.Mark]:
    kept, names, threshold = run.kept, run.scene.names, run.score_threshold
    best = zip(kept.xyxy[:MAX_LABELLED].tolist(), kept.score.tolist(), kept.class_id, strict=False)
    tagged = [
        k.prediction(
            xyxy, k.class_colour(c), f"{names[c]} {k.against(score, threshold)}", weight=3.5
        )
        for xyxy, score, c in best
    ]
    rest = kept.take(np.arange(MAX_LABELLED, len(kept)))
    return [k.candidate_cloud(rest, 1, 2), *reversed(tagged)]


def _missed_marks(outcome: Tally | None) -> list[k.Mark]:
    missed = outcome.objects.xyxy[outcome.missed][:MAX_LABELLED].tolist() if outcome else []
    return [k.truth(xyxy, k.BAD, "missed", fill=0.14) for xyxy in missed]


def _legend(scene: k.Scene, stage: Stage, outcome: Tally | None) -> list[k.Node]:
    keys = [*[k.key("solid", "true box: drag it")] * bool(scene.objects), *stage.keys]
    if outcome and outcome.missed.any():
        keys.append(k.key("solid", "missed object", k.BAD))
    if len(classes := np.unique(stage.classes).tolist()) <= 3:
        keys += [k.key("dot", scene.names[c][:14], k.class_colour(c)) for c in classes]
    return keys

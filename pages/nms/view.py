"""The picture, panel and controls at one step."""

from functools import lru_cache
from typing import Any

from stage import kit as k

from . import outcome
from .marks import FEW, candidate_marks
from .reasons import in_full
from .state import Setting, State, explain, run, set_rule
from .words import Narrator

METHODS = {"hard": "Hard NMS", "linear": "Soft, linear", "gaussian": "Soft, Gaussian"}
AT_THE_END = (
    "Move a threshold, and watch objects get missed or doubled. Click a box for its reason."
)
BEFORE_DETECT = "Press Detect, and tune NMS on a real detector's boxes."
NEEDS_NONE = (
    "DETR is trained to leave few copies, so NMS has little to do. Under the picture, skip its "
    "self-attention to get some."
)


def view(state: State) -> k.Frame:
    """A slider has few values, and a class drags it to and fro, so small frames are cached."""
    return (_cached if len(state.scene.candidates().found) <= 500 else _drawn)(state)


def _drawn(state: State) -> k.Frame:
    scene, candidates, result = state.scene, state.scene.candidates(), run(state)
    last = len(result.steps) - 1
    step = state.step_of(last)
    narrator = Narrator(result, candidates.numbers, scene.names)
    number = state.selection("candidates")
    selected = None if number is None else candidates.row_of(number)
    truth = outcome.truth_of(scene)
    final = outcome.after(truth, result)
    now = outcome.before(truth, result) if step == 0 else final

    marks, legend = candidate_marks(narrator, step, selected)
    answer: list[k.Mark] = []
    if now and step == 0 and len(candidates.found) > FEW:
        marks = [*outcome.problem_tags(now), *marks]
    elif now and step == last:
        answer, keys = outcome.true_boxes(now, scene.size)
        legend += keys

    told = narrator.sentence(step, now)
    if not len(candidates.found):
        how = "Press Detect, draw some" if k.can_detect(scene) else "Draw some"
        sentence = k.says(f"No candidates yet. {how}, or see Files for a detector's output.")
    elif selected is not None:
        sentence = k.says(narrator.in_the_end(selected, step))
    else:
        sentence = narrator.warning(step) or k.says(told)
    counts = len(candidates.found), int(result.passed.sum()), len(result.picks)
    edited = ", edited" if scene.changed or (scene.drawn and candidates.first_drawn) else ""
    panel = [
        k.stats(
            k.stat("candidates", str(counts[0]), "candidates"),
            k.node("span", "→"),
            k.stat("pass the score", str(counts[1]), "passed", means="Score threshold"),
            k.node("span", "→"),
            k.stat("kept" if step == last else "will be kept", str(counts[2]), "kept", "kept"),
        ),
        outcome.row(truth, final, step == last),
        narrator.pseudocode(step),
        sentence,
        _rule_controls(state, None if selected is None else number),
        k.note(f"Candidates: {scene.source.origin}{edited}.") if counts[0] else None,
    ]
    line = "{:,} candidates → {:,} pass → {:,} kept".format(*counts)
    return k.Frame(
        scene.shown()._replace(wash=0.4) if isinstance(scene.source, k.Detr) else scene.shown(),
        marks,
        panel,
        [k.stepper(step, last), *_sliders(state)],
        answer,
        last,
        legend,
        lede=_photo_lede(scene)
        or (AT_THE_END if step == last and final and counts[0] and truth else ""),
        says=line if step == last else f"Step {step}. {told}",
        draws="candidates",
    )


_cached = lru_cache(maxsize=256)(_drawn)


def _photo_lede(scene: k.Scene) -> str:
    if isinstance(scene.source, k.Detr):
        return NEEDS_NONE if scene.source.reading == "last" else ""
    return BEFORE_DETECT if k.can_detect(scene) and not len(scene.candidates().found) else ""


def _rule(state: State, name: Setting) -> Any:
    field = state.bind(name)
    return k.bind(set_rule, name, value=field.value, low=field.low, high=field.high)


def _sliders(state: State) -> list[k.Node]:
    def slider(label: str, name: Setting, step: float = 0, remark: str = "") -> k.Node:
        return k.slider(label, _rule(state, name), remark or in_full(getattr(state, name)), step)

    sliders = [
        slider("Score threshold", "score_threshold"),
        slider("Sigma", "sigma", 0.05)
        if state.method == "gaussian"
        else slider("IoU threshold", "iou_threshold"),
    ]
    if state.method != "hard":
        floor = run(state).rule.floor
        capped = f"{in_full(floor)}, capped" if floor < state.floor else ""
        sliders.append(slider("Score floor", "floor", remark=capped))
    return sliders


def _rule_controls(state: State, number: int | None) -> k.Node:
    signs = k.tabs(
        "Discard at", _rule(state, "suppress_at_threshold"), {True: "IoU ≥", False: "IoU >"}
    )
    return k.stack(
        k.stats(
            k.choice("Method", _rule(state, "method"), METHODS),
            None if state.method == "gaussian" else signs,
        ),
        k.stats(
            k.switch("Per class", _rule(state, "per_class")),
            k.number("Explain box #", k.bind(explain, value=number, low=0, whole=True)),
        ),
    )

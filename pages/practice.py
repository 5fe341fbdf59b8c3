"""Exercises: predict first, then see."""

from functools import lru_cache, partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from detection_core import Grid, nms, pairwise_iou
from detection_core.exercises import Exercise, answer_key, sheet
from detection_core.street import CLASS_NAMES, SIZE
from stage.drawing import controls as c
from stage.drawing.colours import GOOD, INK, class_colour
from stage.drawing.marks import Mark, Rect, grid_lines
from stage.drawing.nodes import Node, node
from stage.drawing.readouts import heading, note, says, stat, stats, table
from stage.lesson import Frame, Lesson, LessonState
from stage.live import editing
from stage.scene import library
from stage.scene.model import Box, Model, Pixel
from stage.scene.pictures import picture_of

COUNT = 7
FIRST_BOX = (40, 40, 240, 160)
exercises = lru_cache(maxsize=64)(sheet)


class Attempt(Model):
    answer: Annotated[tuple[Pixel | None, ...], Field(max_length=8)] = ()
    checked: bool = False


class State(LessonState):
    seed: Annotated[int, Field(ge=0, le=999_999)] = 1
    number: Annotated[int, Field(ge=0, lt=COUNT)] = 0
    attempts: Annotated[tuple[Attempt, ...], Field(min_length=COUNT, max_length=COUNT)] = (
        Attempt(),
    ) * COUNT


def _answer(exercise: Exercise, attempt: Attempt) -> list[float | None]:
    if len(attempt.answer) == len(exercise.solution):
        bounded = exercise.kind == "thresholds"
        return [min(max(value or 0, 0), 1) if bounded else value for value in attempt.answer]
    blanks: dict[str, list[float | None]] = {
        "box": [*FIRST_BOX],
        "thresholds": [0.6, 0.5],
        "survivors": [0] * len(exercise.solution),
    }
    return blanks.get(exercise.kind, [None] * len(exercise.solution))


def _numbers(exercise: Exercise, attempt: Attempt) -> list[float]:
    values = [value or 0 for value in _answer(exercise, attempt)]
    return list(Box.spanning(values).xyxy) if exercise.kind == "box" else values


def _now(state: State) -> tuple[Exercise, Attempt]:
    return exercises(state.seed)[state.number], state.attempts[state.number]


def _attempting(state: State, answer: list[Any], checked: bool = False) -> State:
    attempts = list(state.attempts)
    attempts[state.number] = Attempt(answer=tuple(answer), checked=checked)
    return state.but(attempts=attempts)


def view(state: State) -> Frame:
    exercise, attempt = _now(state)
    verdicts = [
        each.mark(_numbers(each, tried)) if tried.checked else None
        for each, tried in zip(exercises(state.seed), state.attempts, strict=True)
    ]
    verdict, right = verdicts[state.number], sum(bool(v and v.right) for v in verdicts)
    panel: list[Node | None] = [
        heading(f"{state.number + 1}. {exercise.title}"),
        node("p.prompt", exercise.prompt),
        table(exercise.givens[0], exercise.givens[1:]) if exercise.givens else None,
        _inputs(exercise, attempt),
    ]
    if verdict:
        words = "Right." if verdict.right else f"Not yet. {verdict.mistake}"
        panel += [
            says(words, tone="good" if verdict.right else "bad"),
            node("div.spoken", *map(note, exercise.working)),
        ]
    onwards = verdict and state.number + 1 < COUNT
    main = (
        c.button("Next exercise", "number", state.number + 1, "primary")
        if onwards
        else c.button("Check", "check", style="primary")
    )
    panel.append(node("div.foot", stats(main, stat(f"of {COUNT} right", str(right), "right"))))
    titles = {
        i: f"{i + 1}{'' if v is None else ' ✓' if v.right else ' ✕'}"
        for i, v in enumerate(verdicts)
    }
    controls = [
        c.group(node("span", "Exercise"), c.tabs("Exercise", "number", state.number, titles)),
        c.group(
            c.number("Sheet", "seed", state.seed, min=0, step=1),
            note("The same number gives everyone the same sheet."),
        ),
    ]
    hidden = exercise.grid_size == 10 and not verdict  # the box is to be found from its label alone
    scene = library.from_street("exercise", exercise.scene)
    picture = picture_of(scene.but(objects=()) if hidden else scene)
    draws = "answer" if exercise.kind == "box" else ""
    return Frame(
        picture,
        _marks(exercise, attempt, hidden),
        panel,
        controls,
        says=exercise.title,
        draws=draws,
    )


def _inputs(exercise: Exercise, attempt: Attempt) -> Node | None:
    fields = [
        (name, f"answer_{i}", value)
        for i, (name, value) in enumerate(
            zip(exercise.fields, _answer(exercise, attempt), strict=False)
        )
    ]
    match exercise.kind:
        case "numbers":
            return node("div.tiles", *(c.number(*field) for field in fields), style="--columns:4")
        case "survivors":
            return node(
                "div.tiles",
                *(c.switch(name, action, bool(value)) for name, action, value in fields),
                style="--columns:2",
            )
        case "thresholds":
            return c.group(*(c.slider(name, action, value or 0) for name, action, value in fields))
    return None


def _marks(exercise: Exercise, attempt: Attempt, hidden: bool) -> list[Mark]:
    answer, found, objects = (
        _numbers(exercise, attempt),
        exercise.detections,
        exercise.scene.objects,
    )
    marks: list[Mark] = [grid_lines(Grid(exercise.grid_size, SIZE))]
    if not hidden and exercise.kind in ("box", "numbers"):
        marks += [
            Rect(xyxy, class_colour(k))
            for xyxy, k in zip(objects.xyxy.tolist(), objects.class_id, strict=True)
        ]
    if exercise.kind == "box":
        iou = f", IoU {pairwise_iou([answer], objects.xyxy)[0, 0]:.2f}" if attempt.checked else ""
        if attempt.checked and exercise.grid_size == 1:
            marks.append(Rect(exercise.solution, GOOD, "anchor", "one solution"))
        return [*marks, Rect(answer, INK, "prediction", f"your box{iou}", 3, name="answer:0")]
    kept = np.ones(len(found), bool)
    if exercise.kind == "thresholds" and attempt.checked:
        kept = np.isin(
            range(len(found)), nms(found, score_threshold=answer[0], iou_threshold=answer[1]).keep
        )
    for index, (xyxy, score, class_id) in enumerate(
        zip(found.xyxy.tolist(), found.score, found.class_id, strict=True)
    ):
        ticked = exercise.kind == "survivors" and bool(answer[index])
        label = (
            f"{'✓ ' if ticked else '' if kept[index] else '✕ '}#{index} {CLASS_NAMES[class_id]} "
            f"{score:.2f}"
        )
        marks.append(
            Rect(
                xyxy,
                class_colour(class_id),
                "prediction",
                label,
                4 if ticked else 2,
                not kept[index],
                0.2 * ticked,
            )
        )
    return marks


def enter(state: State, value: Any, place: int) -> State:
    answer = _answer(*_now(state))
    return _attempting(
        state, [value if index == place else old for index, old in enumerate(answer)]
    )


def place_box(state: State, xyxy: Any) -> State:
    is_box = _now(state)[0].kind == "box"
    return _attempting(state, list(editing.CORNERS.validate_python(xyxy))) if is_box else state


def click(state: State, at: Any) -> State:
    """Tick or untick the box whose edge is nearest."""
    (exercise, attempt), point = _now(state), state.but(point=at).point
    if exercise.kind != "survivors" or point is None:
        return state
    index = int(editing.distance_to_edges(exercise.detections.xyxy, point).argmin())
    return enter(state, not _answer(exercise, attempt)[index], index)


def check(state: State, _: Any) -> State:
    answer = _answer(*_now(state))
    if None in answer:
        raise ValueError("fill in every number first")
    return _attempting(state, answer, checked=True)


LESSON = Lesson(
    slug="practice",
    title="Practice",
    lede="Seven exercises, in the order of the lessons. Commit to an answer, then check it.",
    state=State,
    view=view,
    scenes=[{"scene": library.EMPTY_ROAD}],
    actions={
        **dict.fromkeys(("add", "add_whole", "place", "fill"), place_box),
        **{f"answer_{place}": partial(enter, place=place) for place in range(6)},
        "point": click,
        "check": check,
        "seed": lambda state, seed: state.but(seed=seed, attempts=(Attempt(),) * COUNT),
    },
    downloads=lambda state: {
        f"answer-key-{state.seed}.txt": lambda: answer_key(state.seed).encode()
    },
    takes_files=False,
    code=[Exercise.mark],
    why="""
A guess that you have committed to teaches more than an answer that you have only read. Each
answer is marked by the same functions that run the lessons. If it matches a common mistake, you
are told which.

**For a lab:** give the class one sheet number, or this page's link. The answer key is under
Files. A student's link holds their answers, so they can hand it in.
""",
)

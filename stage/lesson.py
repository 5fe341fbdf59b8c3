"""What a lesson is made of."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Generic, NamedTuple

from detection_core.files import Dataset

from .actions import Undo, action
from .drawing.controls import button
from .drawing.exhibits import Exhibit
from .drawing.marks import Mark, Rect
from .drawing.nodes import Node, node
from .scene.pictures import Picture
from .state import LessonState, S

Functions = Sequence[Callable[..., Any]]
Settings = Mapping[str, Any]  # some of a State's fields
Downloads = Mapping[str, Callable[[], bytes]]  # by file name


@dataclass
class Frame:
    picture: Picture
    marks: Sequence[Mark]
    panel: Sequence[Node | None]
    controls: Sequence[Node | None]
    answer: Sequence[Mark] = ()  # marks that a veil hides
    last_step: int = 0
    legend: Sequence[Node | None] = ()
    clicker_steps: bool = True  # False where there are too many to walk in a lecture
    clicker_stride: int = 1  # steps for each press
    lede: str = ""  # in place of the lesson's own, where that does not fit this view
    says: str = ""  # one line for an exported picture
    draws: str = ""  # the layer that dragging on empty ground adds to
    running: bool = False  # so the browser goes on asking, and the state gets its `tick`


class Experiment(NamedTuple):
    title: str
    caption: str
    settings: Settings


class Visit(NamedTuple):
    """What an action returns to open another lesson."""

    page: str
    settings: Settings


class Article(NamedTuple):
    exhibits: Sequence[Exhibit]
    script: str  # prints this view's numbers
    code: Functions

    @property
    def listings(self) -> dict[str, str]:
        """By title."""
        ran = "\n\n\n".join(map(_source, self.code))
        both = {"The code that ran": ran, "Copy as Python": self.script}
        return {title: text for title, text in both.items() if text}


@cache
def _source(function: Callable[..., Any]) -> str:
    return inspect.cleandoc("\n" + inspect.getsource(function))


@dataclass(frozen=True)
class Lesson(Generic[S]):
    slug: str
    title: str
    lede: str
    state: type[S]
    view: Callable[[S], Frame]
    scenes: Sequence[Settings]  # each with a scene; the first is the default
    why: str
    code: Functions | Callable[[S], Functions]  # those that ran, for the state
    experiments: Sequence[Experiment] = ()
    topic: Callable[[S], object] = lambda _: None  # a view offers the experiments on its own topic
    exhibits: Callable[[S], Sequence[Exhibit]] | None = None
    script: Callable[[S], str] = lambda _: ""
    downloads: Callable[[S], Downloads] = lambda _: {}
    boxes: Callable[[S], Dataset] | None = None  # to export, where they are not just the scene's
    predictions: str = "Predictions"  # what Files calls the detections of `boxes`
    takes_files: bool = True
    takes_datasets: bool = False
    trains: bool = False  # its view shows runs, which only the server's own process holds
    detects: bool = False  # it offers Detect on a photo
    # For a lesson that gathers labelled photos: those that it has, and how it takes more,
    # which come with a title and leave a notice.
    photos: Callable[[S], Dataset] | None = None
    receives: Callable[[S, Dataset, str], tuple[S, str]] | None = None

    def __post_init__(self) -> None:
        for settings in (*self.scenes, *(each.settings for each in self.experiments)):
            self.start(settings)  # so that a misspelt setting fails at import

    def start(self, settings: Settings | None = None) -> S:
        return self.state.model_validate({**self.scenes[0], **(settings or {})})

    @cached_property
    def experiment_topics(self) -> list[object]:
        return [self.topic(self.start(each.settings)) for each in self.experiments]

    @property
    def module(self) -> str:
        """By which another Python finds it, with `lesson_in`."""
        return ".".join(self.state.__module__.split(".")[:2])

    @property
    def opens_files(self) -> bool:
        return self.takes_files or self.receives is not None

    @property
    def presets(self) -> dict[str, Settings]:
        return {settings["scene"].title: settings for settings in self.scenes}

    # The one rule for veiling. The engine and its hosts see a lesson only through these two.

    def frame(self, state: S) -> Frame:
        """What to draw, with all of its marks in `marks`."""
        frame = self.view(state.unanswered() if state.veiled else state)
        marks = [*frame.marks, *(() if state.veiled else frame.answer)]
        named = {mark.name.partition(":")[0] for mark in marks if isinstance(mark, Rect)}
        if unknown := {frame.draws, *named} - {"", *state.layers}:
            raise LookupError(f"State.layers has no {unknown.pop()!r}")
        frame = replace(frame, marks=marks, answer=())
        return (
            replace(frame, panel=[_VEIL], legend=(), says="Make your guess first.")
            if state.veiled
            else frame
        )

    def article(self, state: S) -> Article:
        code = self.code(state) if callable(self.code) else self.code
        if state.veiled:
            hidden = Exhibit("The answer is hidden", "Show it to see the charts and tables.")
            return Article([hidden], "", code)
        return Article(self.exhibits(state) if self.exhibits else (), self.script(state), code)


AnyLesson = Lesson[Any]
Lessons = Mapping[str, AnyLesson]


def lesson_in(module: str) -> AnyLesson:
    return import_module(module).LESSON


@action(undo=Undo.NONE)
def reveal(state: LessonState) -> LessonState:
    return state.but(veiled=False)


_VEIL = node(
    "div.veil",
    node("b", "?"),
    node("p", "Make your guess first."),
    button("Show the answer", reveal, style="primary"),
)

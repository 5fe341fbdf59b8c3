"""What a lesson is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, NamedTuple, Self, TypeVar

from plotly.graph_objects import Figure
from pydantic import Field

from .drawing.marks import Mark
from .drawing.nodes import Node
from .scene.model import Index, Model, Pixel, Scene
from .scene.pictures import Picture


class LessonState(Model):
    """The fields of every lesson. A new field needs a default, so that stored states open."""

    scene: Scene
    selected: Annotated[str, Field(pattern=r"^([a-z]{1,12}:[0-9]{1,6})?$")] = ""  # "objects:2"
    point: tuple[Pixel, Pixel] | None = None  # where the picture was last clicked
    pen: Index = 0  # the class of the next box drawn
    step: Index | None = None  # None is the end
    lecture: bool = False
    stop: Index | None = None  # on the lecture route
    caption: Annotated[str, Field(max_length=300)] = ""
    veiled: bool = False  # the answer is hidden, so that the room can vote

    def selection(self, layer: str) -> int | None:
        name, _, index = self.selected.partition(":")
        return int(index) if name == layer else None

    def step_of(self, last: int) -> int:
        return last if self.step is None else min(self.step, last)

    def at_step(self, step: int | None) -> Self:
        """A step's own sentence takes the place of a selected box's."""
        return self.but(step=step, selected="")

    def adopt(self, scene: Scene) -> Self:
        """This state on a scene from an upload or another lesson."""
        return self.but(scene=scene, selected="", point=None, step=None, caption="", veiled=False)

    def uploads(self) -> dict[str, str]:
        """The store's keys that this state needs, by the name of the field that holds each."""
        return {"scene": self.scene.upload} if self.scene.picture == "upload" else {}

    def without_runs(self) -> Self:
        """Training runs live on the server, so links and files hold only their settings."""
        return self

    def public(self, fallback: Scene) -> Self:
        """This state for a link: with `fallback` in place of any upload."""
        state = self.adopt(fallback) if self.uploads() else self
        return state.without_runs()


@dataclass
class Frame:
    picture: Picture
    marks: Sequence[Mark]
    panel: Sequence[Node | None]
    controls: Sequence[Node | None]
    answer: Sequence[Mark] = ()  # marks that a veiled stop hides
    last_step: int = 0
    clicker_steps: bool = True  # False where there are too many to walk in a lecture
    lede: str = ""  # in place of the lesson's own, where that does not fit this view
    says: str = ""  # one line for an exported picture
    draws: str = ""  # the layer that dragging on empty ground adds to
    refresh: bool = False  # ask again soon: something is running
    revision: int = 0  # changes when the charts below should be redrawn


S = TypeVar("S", bound=LessonState)


class Experiment(NamedTuple):
    title: str
    caption: str
    settings: Mapping[str, Any]


class Visit(NamedTuple):
    """What an action returns to open another lesson."""

    page: str
    settings: Mapping[str, Any]


class Exhibit(NamedTuple):
    """A Plotly figure, a table (its columns by name) or a remark, below the stage."""

    title: str
    content: Figure | Mapping[str, Sequence[Any]] | str


@dataclass(frozen=True)
class Lesson(Generic[S]):
    slug: str
    title: str
    lede: str
    state: type[S]
    view: Callable[[S], Frame]
    scenes: Sequence[Mapping[str, Any]]  # settings, each with a scene; the first is the default
    why: str
    code: Sequence[Callable[..., Any]]
    experiments: Sequence[Experiment] = ()
    actions: Mapping[str, Callable[[S, Any], S | Visit]] = field(default_factory=dict)
    exhibits: Callable[[S], Sequence[Exhibit]] = lambda _: ()
    script: Callable[[S], str] = lambda _: ""
    downloads: Callable[[S], Mapping[str, Callable[[], bytes]]] = lambda _: {}
    kept: Sequence[str] = ()  # fields that outlast a change of scene or an experiment
    takes_files: bool = True
    takes_datasets: bool = False

    def start(self, settings: Mapping[str, Any] | None = None) -> S:
        return self.state.model_validate({**self.scenes[0], **(settings or {})})

    def preset(self, title: str) -> Mapping[str, Any]:
        """The settings of the scene with this title."""
        for settings in self.scenes:
            if settings["scene"].title == title:
                return settings
        raise ValueError(f"there is no scene {title!r}")


AnyLesson = Lesson[Any]
Lessons = Mapping[str, AnyLesson]

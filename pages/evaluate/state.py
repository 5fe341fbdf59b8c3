"""The lesson's settings, and the actions that change them."""

from typing import Any, Literal, Self

from detection_core.f1 import NMS_THRESHOLDS
from detection_core.files import Dataset
from stage import kit as k

from .looks import Look, picked
from .scenes import HELD_OUT, SIMULATED
from .scoring import NO_NMS, USUAL_NMS, Scoring, held_out, of_scene

Method = Literal["all-points", "11-point", "101-point"]
Tab = Literal["curve", "f1", "mistakes", "confusion", "classes"]
ABOUT_MAP = ("mistakes", "classes")  # tabs where, as in mAP, every detection counts


def _is_raw(scene: k.Scene) -> bool:
    """Whether its boxes are known to be from before NMS. The user's never are."""
    source = scene.source
    made_here = isinstance(source, k.Drawn) and source.by != "user"
    return made_here or isinstance(source, k.Network | k.Simulation)


class State(k.LessonState):
    data: Literal["held-out", "scene"] = "held-out"
    nms_threshold: k.Fraction = 0.5  # 1 is no NMS
    score_threshold: k.Fraction = 0
    iou_threshold: k.Fraction = 0.5
    method: Method = "all-points"
    plus_one: bool = False
    image: k.Index | None = None  # None follows the current detection, or shows a look's pictures
    tab: Tab = "curve"
    look: Look | None = None  # the boxes that were asked for by a click in the panel
    page: k.Index = 0  # of that look's pictures

    def but(self, **changes: Any) -> Self:
        """New results turn NMS off, even where another lesson puts them into this scene."""
        source = changes.get("scene", self.scene).source
        if source.kind in ("file", "detr") and source.item != self.scene.source.item:
            changes = {"nms_threshold": NO_NMS, "look": None} | changes
        return super().but(**changes)

    def adopt(self, scene: k.Scene) -> Self:
        # The example's loose threshold is only there to let its duplicate through.
        leaves_example = self.scene.source == SIMULATED != scene.source
        same_results = scene.source.item and scene.source == self.scene.source
        if not _is_raw(scene):
            threshold = self.nms_threshold if same_results else NO_NMS
        elif leaves_example or not _is_raw(self.scene):
            threshold = USUAL_NMS
        else:
            threshold = self.nms_threshold
        state = super().adopt(scene)
        state = state if same_results else state.but(score_threshold=0)
        return state.but(data="scene", image=None, look=None, page=0, nms_threshold=threshold)

    def at_step(self, step: int | None) -> Self:
        return super().at_step(step).but(image=None, point=None, tab="curve", look=None)

    def after_click(self, point: k.Point) -> Self:
        if not (self.look and self.shows_sheet):
            return self
        images = k.sheets.on_page(picked(self.scoring_on_show(), self.look).images, self.page)
        return self.but(image=k.sheets.image_at(images, point), point=None)

    def unanswered(self) -> Self:
        return self.but(step=0, tab="curve", look=None, selected="", point=None)

    @property
    def is_one_scene(self) -> bool:
        return self.data == "scene" and not isinstance(self.scene.source, k.ManyImages)

    @property
    def shows_sheet(self) -> bool:
        return self.look is not None and self.image is None and not self.is_one_scene

    @property
    def dataset(self) -> Dataset:
        if self.data == "held-out":
            return held_out()
        source = self.scene.source
        return source.dataset if isinstance(source, k.ManyImages) else of_scene(self.scene)

    def scoring(self) -> Scoring:
        thresholds = self.nms_threshold, self.score_threshold, self.iou_threshold
        return Scoring(self.dataset, *thresholds, self.method, self.plus_one)

    def scoring_on_show(self) -> Scoring:
        return (self.but(score_threshold=0) if self.tab in ABOUT_MAP else self).scoring()

    def picture(self, image: int) -> k.Picture:
        return (HELD_OUT[image] if self.data == "held-out" else self.scene).shown_image(image)


@k.action(undo=k.Undo.NONE)
def open_tab(state: State, tab: Tab) -> State:
    return state.but(tab=tab, look=None, step=None, selected="", point=None)


@k.action(undo=k.Undo.NONE)
def look_at(state: State, look: Look | None) -> State:
    return state.but(look=look, page=0, image=None, step=None, selected="", point=None)


@k.action(undo=k.Undo.NONE)
def turn_to(state: State, page: k.Index) -> State:
    return state.but(page=page, image=None, point=None)


@k.action(undo=k.Undo.NONE)
def show_image(state: State, number: k.Index) -> State:
    return state.but(image=max(0, number - 1), point=None)


@k.action
def set_score_threshold(state: State, threshold: k.Fraction) -> State:
    """A step, or one box's story, would hide what this does."""
    return state.but(score_threshold=threshold, step=None, selected="", point=None)


@k.action
def set_method(state: State, method: tuple[Method, bool]) -> State:
    return state.but(method=method[0], plus_one=method[1])


@k.action
def use_pair(state: State, score_threshold: k.Fraction, nms_threshold: k.Fraction) -> State:
    return state.but(score_threshold=score_threshold, nms_threshold=nms_threshold)


@k.action
def use_spot(state: State, spot: k.Spot) -> State:
    """A click on the map of F1, whose top row is the last of the NMS thresholds."""
    rows = NMS_THRESHOLDS[::-1]
    row = min(int(spot[1] * len(rows)), len(rows) - 1)
    return use_pair(state, round(spot[0], 2), float(rows[row]))

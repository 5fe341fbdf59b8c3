"""The lesson's settings, and the work that goes on while it is open."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field

from detection_core import Grid
from detection_core.boxes import Floats
from detection_core.pretrained import teaching
from detection_core.pretrained.teaching import GRID_SIZE, WHOLE
from stage import kit as k

from . import runs
from .photos import MAX_PHOTOS, Photo, as_stored, photos_of, showing, source_of
from .plan import MIN_LEARNT, Plan, plan_of

Mode = Literal["label", "learn", "try"]
Work = tuple[k.detr_jobs.Job, list[k.detr_results.Ask]]


class State(k.GridState):
    mode: Mode = "label"
    count: Annotated[int, Field(ge=MIN_LEARNT, le=MAX_PHOTOS)] | None = None  # None is all
    augmented: bool = True
    score_threshold: k.Fraction = 0.6
    page: k.Index = 0  # of the held-out photos
    training: bool = False
    fetching: bool = False  # the user has asked for DETR's download
    problem: Annotated[str, Field(max_length=300)] = ""  # that stopped DETR's work

    @property
    def photos(self) -> list[Photo]:
        return photos_of(self.scene)

    @property
    def index(self) -> int:
        return source_of(self.scene).index

    @property
    def plan(self) -> Plan:
        return plan_of(self.scene, self.count, self.augmented)

    @property
    def run(self) -> runs.Run | None:
        """The one that is going, or else the last."""
        last = runs.stored(source_of(self.scene).run)
        return runs.so_far(self.plan, last) if self.training else last

    @property
    def grid(self) -> Grid:
        return Grid(GRID_SIZE, self.scene.size)

    @property
    def held_out(self) -> list[Photo]:
        """Those of the run on show that are still here."""
        by_key = {photo.key: photo for photo in self.photos}
        keys = run.held_out if (run := self.run) else [photo.key for photo in self.plan.held_out]
        return [by_key[key] for key in keys if key in by_key]

    @property
    def held_out_on_page(self) -> list[Photo]:
        photos = self.held_out
        return [photos[at] for at in k.sheets.on_page(range(len(photos)), self.page)]

    def in_hand(self, at: int, photos: list[Photo] | None = None) -> Self:
        scene = showing(self.scene, self.photos if photos is None else photos, at)
        return self.but(scene=scene, selected="", point=None)

    def wanted(self) -> Work:
        """What the view needs of DETR, most urgent first."""
        stored = as_stored(self.scene)
        if self.mode == "label":
            coming = [each for each in stored[self.index :][:2] if each.objects is None]
            return k.detr_jobs.readings, [(photo.sprite, photo.size) for photo in coming]
        if not self.run:
            return teaching.features, []
        shown = self.held_out_on_page if self.mode == "learn" else [stored[self.index]]
        return teaching.features, _whole([*shown, *self.held_out])

    @property
    def may_use_detr(self) -> bool:
        return not self.problem and (self.fetching or k.detr_download.is_here())

    @property
    def is_working(self) -> bool:
        if self.training or not self.may_use_detr:
            return self.training
        return any(each is None for each in k.detr_results.known(*self.wanted()))

    def tick(self) -> Self:
        try:
            if self.training:
                return self._trained_on()
            if self.may_use_detr and k.detr_results.advance(*self.wanted()) and self.fetching:
                return self.but(fetching=False)
        except k.Refused as refusal:
            return self.but(training=False, fetching=False, problem=str(refusal)[:300])
        return self

    def _trained_on(self) -> Self:
        if self.plan.obstacle:  # the labels have been changed meanwhile
            return self.but(training=False)
        runs.advance(self.plan)
        if not (run := self.run) or not run.finished:
            return self
        source = source_of(self.scene).but(run=k.items.put(run.model_dump_json().encode()))
        return self.but(scene=self.scene.but(source=source), training=False, fetching=False)

    def after_click(self, point: k.Point) -> Self:
        """A held-out photo opens large."""
        shown = self.held_out_on_page if self.mode == "learn" and self.run else []
        place = k.sheets.image_at(range(len(shown)), point)
        if place is None or self.training:
            return self
        return self.in_hand([photo.key for photo in self.photos].index(shown[place].key)).but(
            mode="try"
        )

    def adopt(self, scene: k.Scene) -> Self:
        same_set = bool(set(scene.photos) & set(self.scene.photos))
        state = super().adopt(scene)
        return state if same_set else state.but(mode="label", count=None, page=0, training=False)

    def reset(self, fresh: Self) -> Self:
        return fresh.but(scene=self.scene, listed=self.listed)

    def shared(self) -> Self:
        return super().shared().but(training=False, fetching=False, problem="")


def _whole(photos: Sequence[Photo]) -> list[k.detr_results.Ask]:
    return [(photo.sprite, WHOLE) for photo in photos]


def features_of(photos: Sequence[Photo]) -> list[Floats | None]:
    return k.detr_results.known(teaching.features, _whole(photos))

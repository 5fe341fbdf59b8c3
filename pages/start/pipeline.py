"""One run of the detector, and the shape in which each of its stages is shown."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from numpy.typing import ArrayLike

from detection_core import nms
from detection_core.suppression_tally import MAX_PAIRS, Tally, tally
from stage import kit as k


class Stage(NamedTuple):
    title: str
    page: str  # the lesson about it, if there is one
    figure: k.Node  # its number, beside the title
    sentence: str
    marks: Sequence[k.Mark] = ()
    keys: Sequence[k.Node] = ()
    classes: ArrayLike = ()  # those on show that no tag names
    ends_in_kept: bool = False  # its last mark is the kept boxes


def figure(number: k.Child, word: str, entry: str) -> k.Node:
    return k.node("span", number, " ", k.term(word, entry))


class Pipeline:
    def __init__(self, scene: k.Scene, score_threshold: float, iou_threshold: float) -> None:
        self.scene, self.found, source = scene, scene.candidates().found, scene.source
        self.score_threshold, self.iou_threshold = score_threshold, iou_threshold
        self.from_network = isinstance(source, k.Network)
        self.awaits_detr = k.can_detect(scene) and not len(self.found)
        self.from_detr = isinstance(source, k.Detr)
        # DETR as it was trained has no NMS.
        self.has_nms = (
            source.reading != "last" if isinstance(source, k.Detr) else not self.awaits_detr
        )
        self.passing = self.found.score >= score_threshold
        if self.has_nms:
            result = nms(self.found, score_threshold=score_threshold, iou_threshold=iou_threshold)
            self.kept, self.dropped = result.kept, result.suppressed_by >= 0
        else:
            order = (-self.found.score).argsort(kind="stable")
            self.kept = self.found.take(order[self.passing[order]])
        self.passed = int(self.passing.sum())
        self.threshold = k.against(score_threshold, score_threshold)

    @property
    def origin(self) -> str:
        return f"Our network did not run on this scene. Candidates: {self.scene.source.origin}."

    @property
    def edits(self) -> str:
        edited = self.scene.changed or self.scene.drawn
        return f", {len(self.found):,} after your edits" if edited else ""

    @cached_property
    def outcome(self) -> Tally | None:
        """None where the truth is unknown, or too large to match."""
        truth = self.scene.figures or self.scene.objects
        if not (truth or self.scene.is_street) or len(truth) * len(self.kept) > MAX_PAIRS:
            return None
        return tally(k.as_objects(truth), self.kept)

"""The lesson's settings, and the run of NMS that they ask for."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field

from detection_core import Detections, nms, soft_nms
from detection_core.suppression_record import Suppression
from stage.lesson import LessonState
from stage.scene.candidates import candidates_of
from stage.scene.model import Fraction


class State(LessonState):
    score_threshold: Fraction = 0.6
    iou_threshold: Fraction = 0.5
    per_class: bool = True
    suppress_at_threshold: bool = True
    method: Literal["hard", "linear", "gaussian"] = "hard"
    sigma: Annotated[float, Field(ge=0.05, le=1)] = 0.5

    @property
    def keywords(self) -> dict[str, Any]:
        names = ["score_threshold", "iou_threshold", "per_class", "suppress_at_threshold"]
        names += [] if self.method == "hard" else ["method", "sigma"]
        return {name: getattr(self, name) for name in names}


def suppress(found: Detections, **keywords: Any) -> Suppression:
    return (soft_nms if "method" in keywords else nms)(found, **keywords)


_remembered = lru_cache(maxsize=16)(suppress)  # so that stepping does not run it again


def run(state: State) -> Suppression:
    return _remembered(candidates_of(state.scene).found, **state.keywords)

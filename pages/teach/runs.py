"""Teaching in a worker, and what is kept of a run."""

import io
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import ConfigDict

from detection_core import Objects
from detection_core.pretrained.teaching import (
    STEPS,
    Checkpoint,
    Course,
    Example,
    Head,
    HeadTrainer,
    features,
    head_layers,
    teach_on,
)
from stage import kit as k

from .plan import Plan

BURST = 100
MAX_EARLIER = 3


class Outcome(NamedTuple):
    photos: int
    augmented: bool
    training: float
    held_out: float


class Run(k.Model):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    plan: str
    classes: int
    augmented: bool
    learnt: tuple[str, ...]  # the photos' keys
    held_out: tuple[str, ...]
    checkpoints: tuple[Checkpoint, ...]
    earlier: tuple[Outcome, ...] = ()

    @property
    def outcome(self) -> Outcome:
        last = self.checkpoints[-1]
        return Outcome(len(self.learnt), self.augmented, last.training, last.held_out)

    @property
    def finished(self) -> bool:
        return self.checkpoints[-1].step == STEPS

    def head(self, checkpoint: int = -1) -> Head:
        return _head(self.checkpoints[checkpoint].head, self.classes)


@lru_cache(maxsize=64)
def _head(data: bytes, classes: int) -> Head:
    return Head.load(io.BytesIO(data), classes)


def stored(key: str) -> Run | None:
    return k.items.read(key, Run.model_validate_json) if key else None


def asks(plan: Plan) -> list[k.detr_results.Ask]:
    return [(photo.sprite, view) for photo, view in plan.examples]


class _Teaching(k.bursts.Run):
    def __init__(self, course: Course) -> None:
        self.course: Course | None = course  # until it has finished
        self.checkpoints: list[Checkpoint] = []

    def next_burst(self) -> tuple[Any, ...] | None:
        return (teach_on, self.course, BURST) if self.course else None

    def take(self, result: tuple[Course, list[Checkpoint]]) -> None:
        course, reached = result
        self.checkpoints = self.checkpoints + reached
        self.course = course if course.trainer.adam.t < STEPS else None


_teachings = k.bursts.Runs[_Teaching](16)


def warm_up() -> None:
    """So that the worker has started by the time that the photos are read."""
    k.training_worker.submit(head_layers, 1)


def advance(plan: Plan) -> None:
    """Raises `Refused` if it cannot go on."""
    if not _teachings.get(plan.digest) and not k.detr_results.advance(features, asks(plan)):
        return
    teaching = _teachings.get_or_make(plan.digest, lambda: _Teaching(_course(plan)))
    if failure := teaching.failure:
        teaching.retry()
        raise k.Refused(failure)
    teaching.go_on()


def place_in_line(plan: Plan) -> k.Node | None:
    teaching = _teachings.get(plan.digest)
    return k.bursts.place_in_line(teaching) if teaching else None


def _course(plan: Plan) -> Course:
    found = k.detr_results.known(features, asks(plan))
    examples = [
        Example(seen, view.of_objects(photo.objects or Objects([], []), photo.size))
        for (photo, view), seen in zip(plan.examples, found, strict=True)
    ]
    learnt, held_out = examples[: -len(plan.held_out)], examples[-len(plan.held_out) :]
    return Course(HeadTrainer(learnt, len(plan.names)), learnt[:: plan.view_count], held_out)


def so_far(plan: Plan, before: Run | None) -> Run | None:
    """None until the photos have been read and the first burst is done."""
    teaching = _teachings.get(plan.digest)
    if not teaching or not teaching.checkpoints:
        return None
    earlier = (*before.earlier, *[before.outcome] * (before.plan != plan.digest)) if before else ()
    return Run(
        plan=plan.digest,
        classes=len(plan.names),
        augmented=plan.augmented,
        learnt=tuple(photo.key for photo in plan.learnt),
        held_out=tuple(photo.key for photo in plan.held_out),
        checkpoints=tuple(teaching.checkpoints),
        earlier=earlier[-MAX_EARLIER:],
    )

"""Training runs. Each goes on in short bursts in a worker, and only while its page asks."""

import time
from concurrent.futures import Future
from threading import RLock

from cachetools import LRUCache

from detection_core.learning.training import Checkpoint, Recipe, Trainer, train_on
from stage import workers
from stage.scene.store import new_key

BURST = 20  # steps between checkpoints
MAX_AT_ONCE = 4
MAX_KEPT = 24  # about 9 MB each
ABSENT_SECONDS = 3  # with no word from its page, a run rests

_lock = RLock()


class Run:
    def __init__(self, recipe: Recipe, untrained: Checkpoint) -> None:
        self.recipe, self.trainer = recipe, Trainer(recipe)
        self.checkpoints = [untrained]
        self.failure = ""
        self.busy = False
        self._until = 0  # the step to stop at
        self._seen = 0.0

    @property
    def step(self) -> int:
        return self.checkpoints[-1].step

    @property
    def finished(self) -> bool:
        return bool(self.failure) or self.step >= self.recipe.steps

    @property
    def wanted(self) -> bool:
        return not self.finished and self.step < self._until

    def train_until(self, step: int) -> None:
        self._until = step
        self.attend()

    def attend(self) -> None:
        """The page is still open."""
        self._seen = time.monotonic()
        self._continue()

    def _continue(self) -> None:
        with _lock:
            present = time.monotonic() - self._seen < ABSENT_SECONDS
            room = sum(run.busy for run in _runs.values()) < MAX_AT_ONCE
            if self.busy or not (self.wanted and present and room):
                return
            self.busy = True
        workers.training.submit(train_on, self.trainer, BURST).add_done_callback(self._burst_done)

    def _burst_done(self, burst: "Future[tuple[Trainer, Checkpoint | None]]") -> None:
        if burst.exception():
            self.failure = "The training process stopped unexpectedly. Press Train to start again."
        else:
            self.trainer, checkpoint = burst.result()
            if checkpoint:
                self.checkpoints.append(checkpoint)
            else:
                self.failure = (
                    "This run diverged: its steps were so large that the loss blew up. Lower "
                    "the learning rate."
                )
        self.busy = False
        self._continue()


_runs: LRUCache[str, Run] = LRUCache(MAX_KEPT)


def start(recipe: Recipe, untrained: Checkpoint) -> str:
    key, run = new_key(), Run(recipe, untrained)
    with _lock:
        _runs[key] = run
    return key


def get(key: str) -> Run | None:
    with _lock:
        return _runs.get(key)

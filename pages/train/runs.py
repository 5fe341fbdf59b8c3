"""Training, only while some page asks for it.

A recipe always gives the same network, so this is a cache: all who ask for one recipe share its
training, and one that has been dropped is repeated.
"""

from functools import lru_cache, partial
from typing import Any

from detection_core.learning.training import Checkpoint, Recipe, Trainer, checkpoint, train_on
from stage import kit as k

BURST = 20  # steps between checkpoints
DIVERGED = (
    "This run diverged: its steps were so large that the loss blew up. These are its last "
    "weights before that. Lower the learning rate."
)


@lru_cache(maxsize=128)
def untrained(grid_size: int, seed: int) -> Checkpoint:
    """Scoring it takes fifty frames' work, so a class that tries many seeds uses a worker."""
    trainer = Trainer(Recipe(grid_size, seed=seed))
    return k.quick_worker.run(checkpoint, trainer) if seed else checkpoint(trainer)


class Training(k.bursts.Run):
    def __init__(self, recipe: Recipe) -> None:
        self.trainer = Trainer(recipe)
        self.checkpoints = [untrained(recipe.grid_size, recipe.seed)]
        self._until = 0  # the furthest step that anyone has asked for

    @property
    def step(self) -> int:
        return self.checkpoints[-1].step

    def ask_for(self, step: int) -> None:
        self._until = max(self._until, step)
        self.go_on()

    def next_burst(self) -> tuple[Any, ...] | None:
        return (train_on, self.trainer, BURST) if self.step < self._until else None

    def take(self, result: tuple[Trainer, Checkpoint | None]) -> None:
        self.trainer, reached = result
        if reached:
            self.checkpoints.append(reached)
        else:
            self.failure = DIVERGED


_trainings = k.bursts.Runs[Training](24)  # about 9 MB each


def training_of(recipe: Recipe) -> Training:
    return _trainings.get_or_make(recipe, partial(Training, recipe))

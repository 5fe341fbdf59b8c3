"""The lesson's settings, and the buttons that start and stop runs."""

from functools import cache, lru_cache
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import Field

from detection_core.learning.training import (
    HELD_OUT_SEEDS,
    Checkpoint,
    Recipe,
    Trainer,
    checkpoint,
    map50,
)
from detection_core.street import street
from stage.lesson import LessonState
from stage.scene.candidates import shipped_detector
from stage.scene.model import Key, Scene

from . import runs
from .runs import Run


class State(LessonState):
    grid_size: Literal[3, 8, 19] = 19
    log_loss: bool = True
    learning_rate: Annotated[float, Field(ge=1e-4, le=10)] = 0.003
    neighbours: bool = True
    seed: Annotated[int, Field(ge=0, le=999_999)] = 0
    mode: Literal["held-out", "scene"] = "held-out"
    weights: Literal["run", "earlier", "shipped"] = "run"
    run: Key = ""
    earlier: Key = ""

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            self.grid_size, self.log_loss, self.learning_rate, int(self.neighbours), self.seed
        )

    @property
    def current(self) -> Run | None:
        """The run that these settings started."""
        run = runs.get(self.run)
        return run if run and run.recipe == self.recipe else None

    @property
    def other(self) -> Run | None:
        """The run to compare with: the one before, or the last one if a setting has changed."""
        return runs.get(self.earlier if self.current else self.run) or runs.get(self.earlier)

    def adopt(self, scene: Scene) -> Self:
        state = super().adopt(scene)
        return show(state, "scene") if scene.picture == "upload" else state

    def without_runs(self) -> Self:
        trained = self.weights == "earlier" or (self.mode == "scene" and bool(self.run))
        return self.but(run="", earlier="", weights="shipped" if trained else self.weights)


@lru_cache(maxsize=16)
def untrained(grid_size: int, seed: int) -> Checkpoint:
    return checkpoint(Trainer(Recipe(grid_size, seed=seed)))


@cache
def _shipped() -> Checkpoint:
    detector = shipped_detector()
    return Checkpoint(
        0, detector, map50(detector, [street(seed) for seed in HELD_OUT_SEEDS]), np.zeros(0)
    )


def shown_checkpoints(state: State) -> list[Checkpoint]:
    if state.weights == "shipped":
        return [_shipped()]
    run = state.other if state.weights == "earlier" and state.other else state.current
    return list(run.checkpoints) if run else [untrained(state.grid_size, state.seed)]


def shown(state: State) -> Checkpoint:
    checkpoints = shown_checkpoints(state)
    return checkpoints[state.step_of(len(checkpoints) - 1)]


def _advance(state: State, bursts: int) -> State:
    run = state.current
    if run is None or run.finished:
        pause(state, None)
        key = runs.start(state.recipe, untrained(state.grid_size, state.seed))
        state = state.but(run=key, earlier=state.run if runs.get(state.run) else state.earlier)
    if run := state.current:
        run.train_until(run.step + bursts * runs.BURST)
    return state.but(weights="run", step=None)


def train(state: State, _: Any) -> State:
    return _advance(state, state.recipe.steps // runs.BURST)


def one_burst(state: State, _: Any) -> State:
    return _advance(state, 1)


def pause(state: State, _: Any) -> State:
    if run := runs.get(state.run):
        run.train_until(0)
    return state


def restart(state: State, _: Any) -> State:
    """Back to random weights. The run is kept, to compare the next one with."""
    earlier = state.run if runs.get(state.run) else state.earlier
    return pause(state, None).but(run="", earlier=earlier, weights="run", step=None)


def attend(state: State, _: Any) -> State:
    if run := state.current:
        run.attend()
    return state


def show(state: "S", mode: Any) -> "S":
    """Your own scene needs trained weights to be of interest."""
    weights = (
        state.weights if state.current or state.weights != "run" or mode != "scene" else "shipped"
    )
    return state.but(mode=mode, weights=weights)


S = TypeVar("S", bound=State)

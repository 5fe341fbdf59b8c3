"""The lesson's settings, the user's runs, and the buttons that start and stop them."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Literal, Self, TypeVar

import numpy as np
from pydantic import Field

from detection_core import Grid
from detection_core.learning.training import HELD_OUT_SEEDS, Checkpoint, Recipe, map50
from detection_core.street import street
from stage import kit as k

from .runs import BURST, Training, training_of, untrained

MAX_RUNS = 30
DEEPEST = 10  # the output of the longest design; a shorter one shows its own
Mode = Literal["held-out", "scene", "inside"]
Steps = Annotated[int, Field(ge=0, le=Recipe.steps, multiple_of=BURST)]


class Settings(k.Model):
    grid_size: Literal[3, 8, 19] = 19
    log_loss: bool = True
    learning_rate: Annotated[float, Field(ge=1e-4, le=10)] = 0.003
    neighbours: bool = True
    seed: Annotated[int, Field(ge=0, le=999_999)] = 0

    @property
    def settings(self) -> k.Settings:
        return {name: getattr(self, name) for name in Settings.model_fields}

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            self.grid_size, self.log_loss, self.learning_rate, int(self.neighbours), self.seed
        )


class Run(Settings):
    """How far this user has taken a recipe. That names a network, on any server."""

    reached: Steps = 0
    until: Steps = 0

    @property
    def training(self) -> Training:
        return training_of(self.recipe)

    @property
    def checkpoints(self) -> list[Checkpoint]:
        return self.training.checkpoints[: self.reached // BURST + 1]

    @property
    def failure(self) -> str:
        return self.training.failure if self.training.step <= self.reached else ""

    @property
    def finished(self) -> bool:
        return bool(self.failure) or self.reached == Recipe.steps

    @property
    def going(self) -> bool:
        return self.reached < self.until and not self.failure

    @property
    def repeating(self) -> bool:
        """The server lacks what the user had reached, and is training it again."""
        return self.training.step < self.reached and not self.failure

    def paused(self) -> Self:
        return self.but(until=self.reached)

    def tick(self) -> Self:
        """One checkpoint at a time, so that a run which the server has already is seen to learn."""
        self.training.ask_for(max(self.reached, min(self.until, self.reached + 2 * BURST)))
        ready = self.going and self.training.step > self.reached
        return self.but(reached=self.reached + BURST) if ready else self


class State(k.GridState, Settings):
    mode: Mode = "held-out"
    weights: Literal["run", "earlier", "shipped"] = "run"
    runs: Annotated[tuple[Run, ...], Field(max_length=MAX_RUNS)] = ()  # newest first
    # The number that is picked inside the network.
    depth: Annotated[int, Field(ge=0, le=DEEPEST)] = 1
    channel: k.Index = 0
    spot: k.Spot | None = None  # None follows the object
    source: k.Index | None = None  # the input map on show; None is the one that counts most
    working: bool = True  # its working is on show, in the place of its layer's maps

    @property
    def _of_these_settings(self) -> Run | None:
        return next((run for run in self.runs if run.recipe == self.recipe), None)

    @property
    def current(self) -> Run | None:
        """The run that these settings started, unless Restart has put a blank one before it."""
        run = self._of_these_settings
        return run if run and run.until else None

    @property
    def other(self) -> Run | None:
        """The newest of the rest, to compare with."""
        return next((run for run in self._rest if run.until), None)

    @property
    def _rest(self) -> list[Run]:
        own = self._of_these_settings
        return [run for run in self.runs if run is not own]

    def with_run(self, run: Run) -> Self:
        """In place of the one that these settings had."""
        return self.but(runs=(run, *self._rest)[:MAX_RUNS])

    @property
    def run_on_show(self) -> Run | None:
        if self.weights == "shipped":
            return None
        return self.other if self.weights == "earlier" and self.other else self.current

    @property
    def grid(self) -> Grid:
        return Grid(shown(self).detector.grid_size, self.scene.size)

    def tick(self) -> Self:
        if self.other:
            self.other.paused().tick()
        return self.with_run(self.current.tick()) if self.current else self

    def adopt(self, scene: k.Scene) -> Self:
        state = super().adopt(scene).but(spot=None)
        return state if scene.is_street or self.mode == "inside" else _showing(state, "scene")

    def as_spot(self, point: Sequence[float]) -> k.Spot:
        x, y = np.divide(point, self.scene.size).clip(0, 1).tolist()
        return x, y

    def after_click(self, point: k.Point) -> Self:
        return self.but(spot=self.as_spot(point), working=True) if self.mode == "inside" else self

    def inherit(self, old: Self) -> Self:
        """Both states' runs. One that was under way gives way to where it has got since."""
        runs = list(self.runs)
        for run in old.runs:
            same = [i for i, mine in enumerate(runs) if mine.recipe == run.recipe]
            behind = [i for i in same if runs[i].reached <= run.reached and runs[i].going]
            if behind:
                runs[behind[0]] = run
            elif all(runs[i].reached < run.reached for i in same):
                runs.append(run)
        return self.but(runs=runs[:MAX_RUNS])

    def change_scene(self, chosen: Self) -> Self:
        """Only the scene changes: the settings and the runs stay."""
        state = self.adopt(chosen.scene).but(step=self.step)
        state = state if self.runs else state.but(weights="run")
        mode = "scene" if chosen.listed else chosen.mode
        return _showing(state, "inside" if self.mode == "inside" else mode)

    def shared(self) -> Self:
        shown = (self._of_these_settings, self.other)
        return super().shared().but(runs=[run.paused() for run in shown if run])


S = TypeVar("S", bound=State)


def _showing(state: S, mode: Mode) -> S:
    """The user's own scene needs trained weights to be of interest."""
    if mode != "held-out" and state.weights == "run" and not state.current:
        state = state.but(weights="earlier" if state.other else "shipped")
    return state.but(mode=mode)


@cache
def _shipped() -> Checkpoint:
    detector = k.shipped_detector()
    return Checkpoint(
        0, detector, map50(detector, [street(seed) for seed in HELD_OUT_SEEDS]), np.zeros(0)
    )


def shown_checkpoints(state: State) -> list[Checkpoint]:
    if run := state.run_on_show:
        return run.checkpoints
    return [_shipped() if state.weights == "shipped" else untrained(state.grid_size, state.seed)]


def shown(state: State) -> Checkpoint:
    checkpoints = shown_checkpoints(state)
    return checkpoints[state.step_of(len(checkpoints) - 1)]


def _advance(state: State, steps: int) -> State:
    run = state.current or Run(**state.settings)
    run = run.but(until=min(run.reached + steps, Recipe.steps))
    return state.with_run(run).but(weights="run", step=None).tick()


@k.action(undo=k.Undo.NONE)
def train(state: State) -> State:
    """A finished run starts again, and its comparison stays."""
    training_of(state.recipe).retry()
    if state.current and state.current.finished:
        state = state.with_run(Run(**state.settings))
    return _advance(state, Recipe.steps)


@k.action(undo=k.Undo.NONE)
def one_burst(state: State) -> State:
    return _advance(state, BURST)


@k.action(undo=k.Undo.NONE)
def pause(state: State) -> State:
    return state.with_run(state.current.paused()) if state.current else state


@k.action
def restart(state: State) -> State:
    """Back to random weights. The run is kept, to compare the next one with."""
    if state.current:
        state = state.but(runs=(Run(**state.settings), *state.runs)[:MAX_RUNS])
    return state.but(weights="run", step=None)


@k.action
def show(state: State, mode: Mode) -> State:
    """The views have different pictures, so a clicked point does not carry over.

    Inside opens on the maps, and leaves a number's working for a click.
    """
    return _showing(state if mode == state.mode else state.but(point=None, working=False), mode)

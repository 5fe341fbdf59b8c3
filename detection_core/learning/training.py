"""Training the detector on street scenes."""

from copy import deepcopy
from dataclasses import dataclass
from random import Random

import numpy as np

from ..boxes import Floats
from ..evaluation import evaluate
from ..grid import Grid, encode
from ..loss import detection_loss
from ..street import SIZE, Street, compose, street
from ..suppression import nms
from .detector import DESIGNS, Detector, activate, through_activation
from .network import Adam, as_input, schedule

FIRST_TRAINING_SEED = 1_000_000  # scenes from lower seeds are never trained on
HELD_OUT_SEEDS = range(500, 550)
BLOWN_UP = 10  # times the untrained network's loss


@dataclass(frozen=True)
class Recipe:
    grid_size: int = 19
    log_loss: bool = True
    learning_rate: float = 0.003
    reach: float = 1  # cells this near the owner answer too; see `encode`
    seed: int = 0
    steps: int = 600
    share_anywhere: float = 0  # of the scenes, those whose objects leave the road


class Trainer:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.detector = Detector.untrained(recipe.grid_size, recipe.seed)
        self.adam = Adam(self.detector.network)
        self.grid = Grid(recipe.grid_size, SIZE)
        self.random = Random(recipe.seed)
        self.losses: list[Floats] = []  # the eight terms, at each step

    def step(self) -> None:
        """Learn from one batch of new scenes."""
        recipe = self.recipe
        scenes = [self._new_scene() for _ in range(DESIGNS[recipe.grid_size].batch_size)]
        x = as_input([compose(scene, self.detector.input_size) for scene in scenes])
        labels = [encode(scene.objects, self.grid, reach=recipe.reach) for scene in scenes]
        y = np.stack([label.tensor for label in labels])

        z, backpropagate = self.detector.network.forward(x)
        y_hat = activate(z)
        loss = detection_loss(
            y_hat,
            y,
            log_loss=recipe.log_loss,
            coordinate_weight=5,
            no_object_weight=0.5,
            square_roots=True,
        )
        dz = through_activation(loss.gradient, y_hat) / len(x)
        rate = recipe.learning_rate * schedule(self.adam.t, recipe.steps)
        self.adam.step(backpropagate(dz.astype(np.float32)), rate)
        self.losses.append(loss.terms.sum(axis=(1, 2)).mean(axis=0))

    def _new_scene(self) -> Street:
        anywhere = self.random.random() < self.recipe.share_anywhere
        seed = FIRST_TRAINING_SEED + self.random.getrandbits(48)
        return street(seed, self.random.randint(1, 8) if anywhere else None, anywhere=anywhere)


def map50(detector: Detector, scenes: list[Street]) -> float:
    """All-points mAP at IoU 0.5, after NMS at IoU 0.5 on the boxes that score 0.05 or more."""
    kept = []
    for scene in scenes:
        x = as_input([compose(scene, detector.input_size)])
        found = detector.predict(x, SIZE)[0].detections
        kept.append(found.take(nms(found, score_threshold=0.05).keep))
    return evaluate([scene.objects for scene in scenes], kept).mean_ap


@dataclass(frozen=True, eq=False)
class Checkpoint:
    step: int
    detector: Detector
    map50: float  # on the held-out scenes
    terms: Floats  # the eight loss terms of an average scene, over the last steps


def checkpoint(trainer: Trainer, steps: int = 0) -> Checkpoint:
    held_out = [street(seed) for seed in HELD_OUT_SEEDS]
    terms = np.mean(trainer.losses[-steps:], axis=0) if steps else np.zeros(0)
    detector = deepcopy(trainer.detector)
    return Checkpoint(len(trainer.losses), detector, map50(detector, held_out), terms)


def train_on(trainer: Trainer, steps: int) -> tuple[Trainer, Checkpoint | None]:
    """Take some more steps. There is no checkpoint if the run diverged."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            for _ in range(steps):
                trainer.step()
            reached = checkpoint(trainer, steps)
    except (FloatingPointError, ValueError):
        return trainer, None
    return trainer, reached if reached.terms.sum() < BLOWN_UP * trainer.losses[0].sum() else None

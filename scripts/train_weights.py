"""Rebuild the weights in assets/. `make weights` runs this."""

from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from detection_core.learning import windows
from detection_core.learning.network import as_input
from detection_core.learning.training import Recipe, Trainer, map50
from detection_core.street import street

ASSETS = Path(__file__).parents[1] / "assets"
UNSEEN_SEEDS = range(10_000, 10_500)


def train_detector() -> None:
    # Stopped early on purpose. Trained on, it scores every box 0 or 1 and its duplicates
    # coincide, which leaves the lessons' thresholds nothing to do.
    trainer = Trainer(Recipe(steps=1_000, learning_rate=0.001, share_anywhere=0.6))
    for _ in range(trainer.recipe.steps):
        trainer.step()
    trainer.detector.network.save(ASSETS / "detector.npz")
    for anywhere in (False, True):
        scenes = [street(seed, anywhere=anywhere) for seed in UNSEEN_SEEDS]
        print(f"detector, {anywhere=}: mAP50 {map50(trainer.detector, scenes):.3f}")


def train_classifier() -> None:
    network = windows.train_classifier(steps=15_000)
    network.save(ASSETS / "classifier.npz")
    right = [
        windows.score_all_windows(network, as_input([picture])[0]).argmax(-1) == y.argmax(-1)
        for picture, y in map(windows.example, UNSEEN_SEEDS)
    ]
    print(f"classifier: {np.mean([scene.mean() for scene in right]):.1%} of windows right")


if __name__ == "__main__":
    with threadpool_limits(1):  # more threads only slow matrices this small
        train_detector()
        train_classifier()

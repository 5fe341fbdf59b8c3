"""Sliding windows with the course's 14 x 14 classifier, crop by crop and in one pass."""

from dataclasses import dataclass
from random import Random

import numpy as np
from PIL import Image

from ..boxes import Detections, Floats, Size
from ..overlap import overlap
from ..street import SIZE, Street, render, street
from .layers import Conv, MaxPool, ReLU
from .network import Adam, Network, as_input, multiply_adds, schedule
from .training import FIRST_TRAINING_SEED

WINDOW = 14  # pixels that the classifier takes
STRIDE = 2  # its one pooling layer makes neighbouring outputs two pixels apart
BACKGROUND = 3  # the fourth output, after the three classes
LAYERS = (
    *(Conv(16, kernel=5), ReLU(), MaxPool()),
    *(Conv(400, kernel=5), ReLU()),  # the fully connected layers, written as convolutions
    *(Conv(400, kernel=1), ReLU()),
    Conv(4, kernel=1),
)


def softmax(z: Floats) -> Floats:
    exp = np.exp(z - z.max(axis=-1, keepdims=True))
    return np.asarray(exp / exp.sum(axis=-1, keepdims=True))


def score_one_crop(network: Network, x: Floats, row: int, column: int) -> Floats:
    """Cut one window out of the picture and classify it alone."""
    top, left = STRIDE * row, STRIDE * column
    crop = x[top : top + WINDOW, left : left + WINDOW]
    return softmax(network(crop[None])[0, 0, 0])


def score_all_windows(network: Network, x: Floats) -> Floats:
    """The same network on the whole picture: output [row, column] is that window's scores."""
    return softmax(network(x[None])[0])


def input_size(image_size: Size, window: float) -> tuple[int, int]:
    """The size to shrink a picture to, so that `window` of its pixels become the 14."""
    width, height = (max(WINDOW, STRIDE * round(s * WINDOW / window / STRIDE)) for s in image_size)
    return width, height


def window_boxes(shrunk: tuple[int, int], image_size: Size) -> Floats:
    """Every window as xyxy in the picture's own pixels, indexed [row, column]."""
    left, top = np.meshgrid(*(np.arange(0, side - WINDOW + 1, STRIDE) for side in shrunk))
    boxes = np.stack([left, top, left + WINDOW, top + WINDOW], axis=-1)
    return np.asarray(boxes * np.tile(image_size, 2) / np.tile(shrunk, 2))


def as_detections(boxes: Floats, scores: Floats) -> Detections:
    """Each window becomes a candidate for its likeliest class. Its box is just the window."""
    classes = scores[..., :BACKGROUND].reshape(-1, BACKGROUND)
    return Detections(boxes.reshape(-1, 4), classes.max(axis=1), classes.argmax(axis=1))


@dataclass(frozen=True)
class Cost:
    windows: int
    one_pass: int
    crop_by_crop: int


def cost(shrunk: tuple[int, int], every: int = 1) -> Cost:
    """Multiply-adds to score each `every`-th window. One pass always scores them all."""
    rows, columns = window_boxes(shrunk, shrunk)[::every, ::every].shape[:2]
    one_crop = multiply_adds(LAYERS, WINDOW, WINDOW)
    return Cost(rows * columns, multiply_adds(LAYERS, *shrunk), rows * columns * one_crop)


def window_labels(scene: Street, boxes: Floats) -> Floats:
    """A window shows an object when it holds most of it and is not far too large."""
    pair = overlap(boxes.reshape(-1, 4).T[:, :, None], scene.objects.xyxy.T[:, None, :])
    fit = pair.iou * (pair.intersection >= 0.6 * pair.area_b)
    shown = scene.objects.class_id[fit.argmax(axis=1)]
    label = np.where(fit.max(axis=1) >= 0.15, shown, BACKGROUND)
    return np.eye(4, dtype=np.float32)[label].reshape(*boxes.shape[:2], 4)


def example(seed: int) -> tuple[Image.Image, Floats]:
    """A scene shrunk for some window size, and the label of each of its windows."""
    scene = street(seed, anywhere=seed % 3 == 0)
    shrunk = input_size(SIZE, Random(seed).randrange(140, 301, 20))
    return render(scene, shrunk), window_labels(scene, window_boxes(shrunk, SIZE))


def train_classifier(steps: int, seed: int = 0) -> Network:
    """Each step learns from all the windows of one scene, in one pass."""
    network = Network.random(LAYERS, seed)
    adam = Adam(network)
    for step in range(steps):
        picture, y = example(FIRST_TRAINING_SEED + seed * steps + step)
        z, backpropagate = network.forward(as_input([picture]))
        dz = (softmax(z) - y) / y[..., 0].size  # the gradient of cross-entropy
        adam.step(backpropagate(dz), 0.001 * schedule(step, steps))
    return network

"""Sliding windows with the course's 14 x 14 classifier, crop by crop and in one pass."""

from dataclasses import dataclass
from math import ceil, prod
from random import Random

import numpy as np

from ..boxes import Detections, Floats, Size
from ..loss import softmax
from ..overlap import overlap
from ..pixels import Pixels
from ..street import SIZE, Street, compose, street
from .layers import Conv, Layer, MaxPool, ReLU
from .network import Adam, Network, as_input, multiply_adds, schedule, shapes
from .training import FIRST_TRAINING_SEED


@dataclass(frozen=True)
class Classifier:
    """The design of a network that names what is in one square crop."""

    window: int  # the crop's side, in pixels
    features: tuple[Layer, ...]  # convolutions and pooling
    head: tuple[Layer, ...]  # the fully connected layers, written as convolutions

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.features + self.head

    @property
    def stride(self) -> int:
        """The pixels between the windows of neighbouring outputs. Each pooling doubles it."""
        return prod(layer.stride for layer in self.layers)

    @property
    def one_crop(self) -> int:
        return multiply_adds(self.layers, self.window, self.window)

    @property
    def shareable(self) -> float:
        """The share of a crop's work that comes before the head. Only that can be shared."""
        return multiply_adds(self.features, self.window, self.window) / self.one_crop

    def input_for(self, rows: int, columns: int) -> tuple[int, int]:
        """The width and height of the picture that holds just so many windows."""
        width, height = (self.window + self.stride * (count - 1) for count in (columns, rows))
        return width, height


def _head(kernel: int, units: int, classes: int) -> tuple[Layer, ...]:
    return Conv(units, kernel), ReLU(), Conv(units, kernel=1), ReLU(), Conv(classes, kernel=1)


def _vgg_block(filters: int, convolutions: int) -> tuple[Layer, ...]:
    return *(Conv(filters, kernel=3, padding=1), ReLU()) * convolutions, MaxPool()


COURSE = Classifier(14, (Conv(16, kernel=5), ReLU(), MaxPool()), _head(5, 400, 4))
# A network for real photos, whose work is counted but never done. Its window is also 7 strides.
VGG16 = Classifier(
    224,
    sum(map(_vgg_block, (64, 128, 256, 512, 512), (2, 2, 3, 3, 3)), ()),
    _head(7, 4096, 1000),
)
WINDOW, STRIDE, LAYERS = COURSE.window, COURSE.stride, COURSE.layers
BACKGROUND = 3  # the fourth output, after the three classes


def score_one_crop(network: Network, x: Floats, row: int, column: int) -> Floats:
    """Cut one window out of the picture and classify it alone."""
    top, left = STRIDE * row, STRIDE * column
    crop = x[top : top + WINDOW, left : left + WINDOW]
    return softmax(network(crop[None])[0, 0, 0])


def score_all_windows(network: Network, x: Floats) -> Floats:
    """The same network on the whole picture. Output [row, column] is one window's."""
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

    @property
    def ratio(self) -> float:
        return self.crop_by_crop / self.one_pass


def cost(shrunk: tuple[int, int], every: int = 1, network: Classifier = COURSE) -> Cost:
    """Multiply-adds to score each `every`-th window. One pass scores them all."""
    layers = shapes(network.layers, *shrunk)
    one_pass = sum(layer.multiply_adds for layer in layers)
    output = layers[-1]  # a cell for each window
    windows = ceil(output.height / every) * ceil(output.width / every)
    return Cost(windows, one_pass, crop_by_crop=windows * network.one_crop)


def window_labels(scene: Street, boxes: Floats) -> Floats:
    """A window shows an object when it holds most of it and is not far too large."""
    pair = overlap(boxes.reshape(-1, 4).T[:, :, None], scene.objects.xyxy.T[:, None, :])
    fit = pair.iou * (pair.intersection >= 0.6 * pair.area_b)
    shown = scene.objects.class_id[fit.argmax(axis=1)]
    label = np.where(fit.max(axis=1) >= 0.15, shown, BACKGROUND)
    return np.eye(4, dtype=np.float32)[label].reshape(*boxes.shape[:2], 4)


def example(seed: int) -> tuple[Pixels, Floats]:
    """A scene shrunk for some window size, and the label of each of its windows."""
    scene = street(seed, anywhere=seed % 3 == 0)
    shrunk = input_size(SIZE, Random(seed).randrange(140, 301, 20))
    return compose(scene, shrunk), window_labels(scene, window_boxes(shrunk, SIZE))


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

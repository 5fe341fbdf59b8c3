"""A stack of layers: running it, training it and counting its work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..boxes import Floats
from .layers import Conv, Layer

Weights = list[list[Floats]]  # for each layer, its arrays
RGB = 3


class Shape(NamedTuple):
    """A layer's output, and the multiply-adds that make it."""

    layer: Layer
    height: int
    width: int
    channels: int
    multiply_adds: int


def shapes(layers: Sequence[Layer], height: int, width: int) -> list[Shape]:
    found, channels = [], RGB
    for layer in layers:
        height, width = (
            (side + 2 * layer.padding - layer.kernel) // layer.stride + 1
            for side in (height, width)
        )
        work = 0
        if isinstance(layer, Conv):
            work = height * width * layer.filters * layer.kernel**2 * channels
            channels = layer.filters
        found.append(Shape(layer, height, width, channels, work))
    return found


def multiply_adds(layers: Sequence[Layer], height: int, width: int) -> int:
    return sum(shape.multiply_adds for shape in shapes(layers, height, width))


def receptive_field(layers: Sequence[Layer], row: int, column: int) -> Floats:
    """The input pixels that one output cell can see, as xyxy. It may reach past the edge."""
    first = last = np.array([column, row])
    for layer in reversed(layers):
        first = first * layer.stride - layer.padding
        last = last * layer.stride - layer.padding + layer.kernel - 1
    return np.concatenate([first, last + 1]).astype(float)


def as_input(pictures: Sequence[ArrayLike]) -> Floats:
    """Pixels from 0..255 to about -2..2. A picture is an array or a Pillow image."""
    return (np.array([np.asarray(picture) for picture in pictures], np.float32) - 160) / 64


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Layer, ...]
    weights: Weights

    @classmethod
    def random(cls, layers: tuple[Layer, ...], seed: int, channels: int = RGB) -> Self:
        """He initialisation, which keeps the size of the signal from layer to layer."""
        random = np.random.default_rng(seed)
        weights: Weights = [[] for _ in layers]
        for layer, arrays in zip(layers, weights, strict=True):
            if isinstance(layer, Conv):
                shape = (layer.kernel, layer.kernel, channels, layer.filters)
                w = random.normal(0, np.sqrt(2 / np.prod(shape[:3])), shape)
                arrays += [w.astype(np.float32), np.zeros(layer.filters, np.float32)]
                channels = layer.filters
        return cls(layers, weights)

    def __call__(self, x: Floats) -> Floats:
        for layer, weights in zip(self.layers, self.weights, strict=True):
            x, _ = layer.forward(x, weights)
        return x

    def forward(self, x: Floats) -> tuple[Floats, Callable[[Floats], Weights]]:
        """The output, and the way back from its gradient to those of the weights."""
        backward = []
        for layer, weights in zip(self.layers, self.weights, strict=True):
            x, way_back = layer.forward(x, weights)
            backward.append(way_back)

        def backpropagate(gradient: Floats) -> Weights:
            """The chain rule, last layer first."""
            gradients: Weights = []
            for i in reversed(range(len(self.layers))):
                gradients.insert(0, backward[i].to_weights(gradient))
                if i > 0:  # the first layer's input is the picture, which cannot learn
                    gradient = backward[i].to_input(gradient)
            return gradients

        return x, backpropagate

    @property
    def arrays(self) -> list[Floats]:
        return [array for layer in self.weights for array in layer]

    def save(self, file: Path | BinaryIO, dtype: DTypeLike = np.float16) -> None:
        np.savez_compressed(file, *(array.astype(dtype) for array in self.arrays))

    @classmethod
    def load(cls, layers: tuple[Layer, ...], path: Path | str) -> Self:
        network = cls.random(layers, seed=0)
        with np.load(path, allow_pickle=False) as saved:
            for array, values in zip(network.arrays, saved.values(), strict=True):
                array[...] = values
        return network


class Adam:
    """Gradient descent in which each weight's step is scaled by its own recent gradients."""

    def __init__(self, network: Network) -> None:
        self.weights = network.arrays
        self.mean = [np.zeros_like(w) for w in self.weights]
        self.square = [np.zeros_like(w) for w in self.weights]
        self.t = 0

    def step(self, gradients: Weights, learning_rate: float) -> None:
        beta1, beta2 = 0.9, 0.99
        self.t += 1
        flat = [gradient for layer in gradients for gradient in layer]
        for w, g, m, v in zip(self.weights, flat, self.mean, self.square, strict=True):
            m += (1 - beta1) * (g - m)
            v += (1 - beta2) * (g * g - v)
            m_hat, v_hat = m / (1 - beta1**self.t), v / (1 - beta2**self.t)
            w -= learning_rate * m_hat / (np.sqrt(v_hat) + 1e-8)


def schedule(step: int, steps: int) -> float:
    """The share of the learning rate to use: a short warm-up, a plateau, then down to 0."""
    return min((step + 1) / 20, 1, (steps - step) / (0.6 * steps))

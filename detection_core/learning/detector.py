"""A YOLO-style detector: picture in, S x S x 8 tensor out."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..boxes import Detections, Floats, Size
from ..grid import Grid, decode
from ..loss import CLASSES, PC, SIZE, sigmoid, through_sigmoid
from .layers import Conv, Layer, MaxPool, ReLU
from .network import Network


class Design(NamedTuple):
    input_size: int
    batch_size: int
    layers: tuple[Layer, ...]


def _conv(filters: int, stride: int = 1) -> tuple[Layer, ...]:
    return Conv(filters, 3, stride, padding=1), ReLU()


_POOL, _HEAD = MaxPool(), Conv(8, kernel=1)
_TO_EIGHTH = (*_conv(16, stride=2), _POOL, *_conv(32), _POOL)

# For each grid size S, a network whose output is S x S x 8.
DESIGNS = {
    3: Design(100, 12, (*_TO_EIGHTH, *_conv(32), _POOL, *_conv(48), _POOL, *_conv(64), _HEAD)),
    8: Design(64, 16, (*_TO_EIGHTH, *_conv(48) * 2, _HEAD)),
    19: Design(152, 4, (*_TO_EIGHTH, *_conv(40) * 4, _HEAD)),
}


def activate(z: Floats) -> Floats:
    """Raw outputs to [pc, bx, by, bw, bh, c1, c2, c3], in cell units."""
    z = z.astype(np.float64)
    y_hat = z + 0.5  # bx, by: 0 means the middle of the cell, and they may point outside it
    y_hat[PC], y_hat[CLASSES] = sigmoid(z[PC]), sigmoid(z[CLASSES])
    y_hat[SIZE] = z.shape[-2] / 5 * np.exp(np.clip(z[SIZE], -9, 9))  # 0 means 1/5 of the image
    return y_hat


def through_activation(gradient: Floats, y_hat: Floats) -> Floats:
    """From d loss / d y_hat to d loss / d z."""
    dz = gradient.copy()
    for part in (PC, CLASSES):
        dz[part] = through_sigmoid(gradient[part], y_hat[part])
    dz[SIZE] *= y_hat[SIZE]
    return dz


@dataclass(frozen=True, eq=False)
class Prediction:
    raw: Floats  # (S, S, 8), as the last layer gives it
    y_hat: Floats
    detections: Detections  # one for each cell, row by row


@dataclass(frozen=True, eq=False)
class Detector:
    grid_size: int
    network: Network

    @classmethod
    def untrained(cls, grid_size: int, seed: int) -> Self:
        network = Network.random(DESIGNS[grid_size].layers, seed)
        w, b = network.weights[-1]
        w *= 0.15  # start with modest boxes
        b[0] = -1  # and with doubt: most cells are empty
        return cls(grid_size, network)

    @classmethod
    def load(cls, grid_size: int, path: Path | str) -> Self:
        return cls(grid_size, Network.load(DESIGNS[grid_size].layers, path))

    @property
    def input_size(self) -> tuple[int, int]:
        side = DESIGNS[self.grid_size].input_size
        return side, side

    def predict(self, x: Floats, image_size: Size) -> list[Prediction]:
        """One pass over a batch of pictures gives every cell's box."""
        grid, raw = Grid(self.grid_size, image_size), self.network(x)
        pairs = zip(raw, activate(raw), strict=True)
        return [Prediction(z, y_hat, decode(y_hat, grid)) for z, y_hat in pairs]

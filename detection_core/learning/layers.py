"""Convolution, pooling and ReLU on (batch, height, width, channels) arrays.

`forward` gives the layer's output y, and the `Backward` that takes y's gradient back.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..boxes import Floats

Gradients = list[Floats]  # one for each of a layer's arrays of weights


class Backward(NamedTuple):
    """From the gradient of a layer's output to that of its input, and of its weights."""

    to_input: Callable[[Floats], Floats]
    to_weights: Callable[[Floats], Gradients] = lambda dy: []


@dataclass(frozen=True)
class Conv:
    filters: int
    kernel: int = 3
    stride: int = 1
    padding: int = 0

    def forward(self, x: Floats, weights: Sequence[Floats]) -> tuple[Floats, Backward]:
        """Each output is a window times a filter, summed, plus that filter's bias."""
        w, b = weights  # (kernel, kernel, channels, filters) and (filters,)
        windows = self.windows(x)  # one row for each position of the window
        filters = w.reshape(-1, self.filters)  # one column for each filter
        y = windows @ filters + b  # every window with every filter
        return y.reshape(self.output_shape(x)), self._backward(x, windows, w)

    def windows(self, x: Floats) -> Floats:
        """Every kernel x kernel window of x, `stride` apart, flattened to one row."""
        k, s, p = self.kernel, self.stride, self.padding
        batch, height, width, channels = x.shape
        padded = np.zeros((batch, height + 2 * p, width + 2 * p, channels), x.dtype)
        padded[:, p : p + height, p : p + width] = x
        windows = sliding_window_view(padded, (k, k), axis=(1, 2))[:, ::s, ::s]
        channels_last = windows.transpose(0, 1, 2, 4, 5, 3)  # as the filters have them
        return channels_last.reshape(-1, k * k * channels)

    def output_shape(self, x: Floats) -> tuple[int, int, int, int]:
        k, s, p = self.kernel, self.stride, self.padding
        rows, columns = ((side + 2 * p - k) // s + 1 for side in x.shape[1:3])
        return len(x), rows, columns, self.filters

    def _backward(self, x: Floats, windows: Floats, w: Floats) -> Backward:
        def to_input(dy: Floats) -> Floats:
            k, s, p = self.kernel, self.stride, self.padding
            batch, height, width, channels = x.shape
            rows, columns = dy.shape[1:3]
            dy = dy.reshape(-1, self.filters)
            padded = np.zeros((batch, height + 2 * p, width + 2 * p, channels), x.dtype)
            for i, j in np.ndindex(k, k):
                share = (dy @ w[i, j].T).reshape(batch, rows, columns, channels)
                padded[:, i : i + rows * s : s, j : j + columns * s : s] += share
            return padded[:, p : p + height, p : p + width]

        def to_weights(dy: Floats) -> Gradients:
            dy = dy.reshape(-1, self.filters)
            dw = (windows.T @ dy).reshape(w.shape)
            db = np.ones(len(dy), dy.dtype) @ dy
            return [dw, db]

        return Backward(to_input, to_weights)


@dataclass(frozen=True)
class MaxPool:
    """The largest of each 2 x 2 block. An odd last row or column is left out."""

    kernel = stride = 2
    padding = 0

    def forward(self, x: Floats, weights: Sequence[Floats]) -> tuple[Floats, Backward]:
        rows, columns = x.shape[1] // 2 * 2, x.shape[2] // 2 * 2
        quarters = [np.s_[:, i:rows:2, j:columns:2] for i, j in np.ndindex(2, 2)]
        a, b, c, d = (x[quarter] for quarter in quarters)
        y = np.maximum(np.maximum(a, b), np.maximum(c, d))

        def to_input(dy: Floats) -> Floats:
            dx = np.zeros_like(x)
            for quarter in quarters:
                dx[quarter] = won = dy * (x[quarter] == y)
                dy = dy - won  # of equal values, only the first gets the gradient
            return dx

        return y, Backward(to_input)


@dataclass(frozen=True)
class ReLU:
    kernel = stride = 1
    padding = 0

    def forward(self, x: Floats, weights: Sequence[Floats]) -> tuple[Floats, Backward]:
        return np.maximum(x, 0), Backward(lambda dy: dy * (x > 0))


Layer = Conv | MaxPool | ReLU

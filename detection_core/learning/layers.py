"""Convolution, pooling and ReLU on (batch, height, width, channels) arrays.

`forward` gives the layer's output and its `backward`: a function from the gradient of the
output to the gradients of the input and of the layer's weights. The input's comes as a
function, because the first layer's is costly and nobody needs it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..boxes import Floats

Gradients = tuple[Callable[[], Floats], list[Floats]]
Backward = Callable[[Floats], Gradients]


@dataclass(frozen=True)
class Conv:
    filters: int
    kernel: int = 3
    stride: int = 1
    padding: int = 0

    def forward(self, x: Floats, weights: Sequence[Floats]) -> tuple[Floats, Backward]:
        w, b = weights  # (kernel, kernel, channels, filters) and (filters,)
        k, s, p = self.kernel, self.stride, self.padding
        padded = np.pad(x, [(0, 0), (p, p), (p, p), (0, 0)]) if p else x
        windows = sliding_window_view(padded, (k, k), axis=(1, 2))[:, ::s, ::s]
        batch, rows, columns = windows.shape[:3]
        # With each window as one row, the whole convolution is one matrix product.
        patches = windows.transpose(0, 1, 2, 4, 5, 3).reshape(batch * rows * columns, -1)
        y = patches @ w.reshape(-1, self.filters) + b

        def backward(dy: Floats) -> Gradients:
            dy = dy.reshape(-1, self.filters)
            dw = (patches.T @ dy).reshape(w.shape)
            db = np.ones(len(dy), dy.dtype) @ dy

            def dx() -> Floats:
                total = np.zeros_like(padded)
                for i, j in np.ndindex(k, k):
                    share = (dy @ w[i, j].T).reshape(batch, rows, columns, -1)
                    total[:, i : i + rows * s : s, j : j + columns * s : s] += share
                return total[:, p : p + x.shape[1], p : p + x.shape[2]]

            return dx, [dw, db]

        return y.reshape(batch, rows, columns, self.filters), backward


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

        def backward(dy: Floats) -> Gradients:
            dx = np.zeros_like(x)
            for quarter in quarters:
                dx[quarter] = won = dy * (x[quarter] == y)
                dy = dy - won  # of equal values, only the first gets the gradient
            return lambda: dx, []

        return y, backward


@dataclass(frozen=True)
class ReLU:
    kernel = stride = 1
    padding = 0

    def forward(self, x: Floats, weights: Sequence[Floats]) -> tuple[Floats, Backward]:
        return np.maximum(x, 0), lambda dy: (lambda: dy * (x > 0), [])


Layer = Conv | MaxPool | ReLU

"""Running a network again on a picture that has changed only in part.

Each output sees only a window of its input, so most of them stay as they were.
"""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod
from typing import Self

import numpy as np

from ..boxes import Floats
from .layers import Conv
from .network import RGB, Network, receptive_field, shapes


class _Block:
    """Layers that pad only at their start. Together they slide one window, as a layer does."""

    def __init__(self, part: Network, height: int, width: int, channels: int) -> None:
        first, *rest = part.layers
        bare = replace(first, padding=0) if isinstance(first, Conv) else first
        self.unpadded = Network((bare, *rest), part.weights)
        self.kernel = int(receptive_field(self.unpadded.layers, 0, 0)[2])
        self.stride = prod(layer.stride for layer in part.layers)
        self.padding = p = first.padding
        self.padded = np.zeros((1, height + 2 * p, width + 2 * p, channels), np.float32)
        self.input = self.padded[:, p : p + height, p : p + width]
        self.input[:] = np.nan  # which differs from any picture

    def rerun(self, patch: Floats, top: int, left: int) -> tuple[Floats, int, int]:
        """From a new patch of the input and its corner, to those of the output."""
        _paste(self.input, patch, top, left)
        rows = self._windows_on(top, patch.shape[1], self.padded.shape[1])
        columns = self._windows_on(left, patch.shape[2], self.padded.shape[2])
        output = self.unpadded(self.padded[:, rows, columns])
        return output, rows.start // self.stride, columns.start // self.stride

    def _windows_on(self, start: int, length: int, side: int) -> slice:
        """From the start of the first window that touches a span, to the end of the last."""
        k, s, p = self.kernel, self.stride, self.padding
        first = min(max((start + p - k) // s + 1, 0), (side - k) // s)
        last = (start + p + length - 1) // s
        return slice(first * s, last * s + k)


def _paste(whole: Floats, patch: Floats, top: int, left: int) -> None:
    whole[:, top : top + patch.shape[1], left : left + patch.shape[2]] = patch


@dataclass(frozen=True, eq=False)
class Rerunner(Network):
    """A network that remembers its last picture.

    It serves one picture and one thread at a time, and its weights must not change.
    """

    blocks: list[_Block]
    output: Floats

    @classmethod
    def of(cls, network: Network, size: tuple[int, int]) -> Self:
        layers, weights, (width, height) = network.layers, network.weights, size
        sizes = [(height, width, RGB), *(each[1:4] for each in shapes(layers, height, width))]
        starts = [i for i, layer in enumerate(layers) if layer.padding or i == 0]
        blocks = [
            _Block(Network(layers[start:end], weights[start:end]), *sizes[start])
            for start, end in pairwise([*starts, len(layers)])
        ]
        return cls(layers, weights, blocks, np.zeros((1, *sizes[-1]), np.float32))

    def __call__(self, x: Floats) -> Floats:
        changed = (x != self.blocks[0].input).reshape(x.shape[1], -1)
        rows = changed.any(axis=1).nonzero()[0]
        columns = changed.any(axis=0).nonzero()[0] // RGB
        if len(rows):
            top, left = int(rows[0]), int(columns[0])
            patch = x[:, top : rows[-1] + 1, left : columns[-1] + 1]
            for block in self.blocks:
                patch, top, left = block.rerun(patch, top, left)
            _paste(self.output, patch, top, left)
        return self.output.copy()

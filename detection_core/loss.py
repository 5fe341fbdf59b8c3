"""The detection loss, term by term, with its gradient."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .boxes import Bools, Floats, as_floats, require

PC, BOX, SIZE, CLASSES = np.s_[..., :1], np.s_[..., 1:5], np.s_[..., 3:5], np.s_[..., 5:]
EPSILON = 1e-12  # keeps logarithms and the slope of a root finite


@dataclass(frozen=True, eq=False)
class Loss:
    terms: Floats  # one for each number of y
    gradient: Floats  # d total / d y_hat

    @property
    def total(self) -> float:
        return float(self.terms.sum())


def detection_loss(
    y_hat: ArrayLike,
    y: ArrayLike,
    *,
    log_loss: bool = False,
    coordinate_weight: float = 1,
    no_object_weight: float = 1,
    square_roots: bool = False,
) -> Loss:
    """Compare predictions with labels, each (..., 5 + C).

    The numbers of one cell are [pc, bx, by, bw, bh, classes]. `log_loss` uses
    cross-entropy for pc and the classes. The weights 5 and 0.5, and the square roots
    of bw and bh, are YOLOv1's.
    """
    y_hat, y = _checked(y_hat, y, log_loss)
    _check_weights(coordinate_weight, no_object_weight)

    error, slope = squared_error(y_hat, y)
    if square_roots:
        error[SIZE], slope[SIZE] = squared_error_of_roots(y_hat[SIZE], y[SIZE])
    if log_loss:
        error[PC], slope[PC] = cross_entropy(y_hat[PC], y[PC])
        error[CLASSES], slope[CLASSES] = cross_entropy(y_hat[CLASSES], y[CLASSES])

    weight = np.zeros_like(y)
    for pc, cells in _cells_by_pc(y):  # the label's pc, never the prediction's
        if pc == 1:  # an object: every number counts
            weight[cells] = 1
            weight[cells, 1:5] = coordinate_weight  # bx, by, bw, bh
        else:  # no object: only pc counts, and the rest are "don't care"
            weight[cells, 0] = no_object_weight
    return Loss(terms=weight * error, gradient=weight * slope)


def squared_error(y_hat: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The loss and its slope."""
    return (y_hat - y) ** 2, 2 * (y_hat - y)


def cross_entropy(p: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Log-loss and its slope: -ln(p) if y is 1, and -ln(1 - p) if y is 0."""
    not_p = np.maximum(1 - p, EPSILON)  # at least 1e-12, because ln(0) is infinite
    p = np.maximum(p, EPSILON)
    loss = -y * np.log(p) - (1 - y) * np.log(not_p)
    slope = -y / p + (1 - y) / not_p
    return loss, slope


def squared_error_of_roots(size_hat: Floats, size: Floats) -> tuple[Floats, Floats]:
    """The loss and its slope. The root of a negative size is -sqrt(|size|)."""
    root_hat = np.sign(size_hat) * np.sqrt(abs(size_hat))
    root = np.sign(size) * np.sqrt(abs(size))
    loss, slope = squared_error(root_hat, root)
    return loss, slope / (2 * np.maximum(abs(root_hat), EPSILON**0.5))


def sigmoid(z: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(z, -25, 25)))


def softmax(z: Floats) -> Floats:
    exp = np.exp(z - z.max(axis=-1, keepdims=True))
    return np.asarray(exp / exp.sum(axis=-1, keepdims=True))


def through_sigmoid(gradient: Floats, p: Floats) -> Floats:
    """From d loss / d p to d loss / d z, where p = sigmoid(z)."""
    return gradient * p * (1 - p)


def _cells_by_pc(y: Floats) -> list[tuple[int, Bools]]:
    """Cells whose labels have the same pc take the same branch, so they go together."""
    return [(pc, y[..., 0] == pc) for pc in (1, 0)]


def _check_weights(*weights: float) -> None:
    if not all(0 <= weight < np.inf for weight in weights):
        raise ValueError("the weights must be finite, and 0 or more")


def _checked(y_hat: ArrayLike, y: ArrayLike, log_loss: bool) -> tuple[Floats, Floats]:
    y_hat, y = as_floats(y_hat, "y_hat"), as_floats(y, "y")
    if y_hat.shape != y.shape or y.ndim == 0 or y.shape[-1] < 5:
        raise ValueError(f"y_hat and y need one shape (..., 5 + C), got {y_hat.shape}, {y.shape}")
    predictions, labels = y_hat.reshape(-1, y.shape[-1]), y.reshape(-1, y.shape[-1])
    require((labels[:, 0] == 0) | (labels[:, 0] == 1), "the label's pc must be 0 or 1", labels)
    empty = labels[:, 0] == 0
    labels[empty] = 0  # "don't care" may be anything, even NaN
    require(np.isfinite(labels), "y must be finite", labels)
    require(np.isfinite(predictions), "y_hat must be finite", predictions)
    if log_loss:
        in_range = (predictions >= 0) & (predictions <= 1)
        ok = in_range[:, 0] & (empty | in_range[CLASSES].all(axis=1))
        require(ok, "log-loss needs pc and the class scores from 0 to 1", predictions)
    return y_hat, labels.reshape(y.shape)

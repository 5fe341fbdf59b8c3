"""The detection loss, term by term, with its gradient."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .boxes import Floats, as_floats, require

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
    """Compare predictions with labels, each (..., 5 + C): [pc, bx, by, bw, bh, classes].

    Where the label's pc is 1 every term counts. Where it is 0, only pc does.
    `log_loss` uses cross-entropy for pc and the classes. YOLOv1 has weights 5 and 0.5 and
    compares the square roots of bw and bh; the root of a negative size is -sqrt(|size|).
    """
    y_hat, y = _checked(y_hat, y, log_loss)
    if not (0 <= coordinate_weight < np.inf and 0 <= no_object_weight < np.inf):
        raise ValueError("the weights must be finite, and 0 or more")

    terms, gradient = squared_error(y_hat, y)
    if square_roots:
        terms[SIZE], gradient[SIZE] = squared_error_of_roots(y_hat[SIZE], y[SIZE])
    if log_loss:
        for part in (PC, CLASSES):
            terms[part], gradient[part] = cross_entropy(y_hat[part], y[part])

    has_object = y[PC] == 1  # the label picks the branch, never the prediction
    weight = np.where(has_object, np.ones_like(y), 0)
    weight[BOX] *= coordinate_weight
    weight[PC] = np.where(has_object, 1, no_object_weight)
    return Loss(weight * terms, weight * gradient)


def squared_error(y_hat: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The loss and its slope."""
    return (y_hat - y) ** 2, 2 * (y_hat - y)


def cross_entropy(p: Floats, y: Floats) -> tuple[Floats, Floats]:
    yes, no = np.maximum(p, EPSILON), np.maximum(1 - p, EPSILON)
    return -y * np.log(yes) - (1 - y) * np.log(no), (1 - y) / no - y / yes


def squared_error_of_roots(size_hat: Floats, size: Floats) -> tuple[Floats, Floats]:
    root_hat = np.sqrt(abs(size_hat))
    loss, slope = squared_error(np.sign(size_hat) * root_hat, np.sign(size) * np.sqrt(abs(size)))
    return loss, slope / (2 * np.maximum(root_hat, EPSILON**0.5))


def sigmoid(z: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(z, -25, 25)))


def through_sigmoid(gradient: Floats, p: Floats) -> Floats:
    """From d loss / d p to d loss / d z, where p = sigmoid(z)."""
    return gradient * p * (1 - p)


def _checked(y_hat: ArrayLike, y: ArrayLike, log_loss: bool) -> tuple[Floats, Floats]:
    y_hat, y = as_floats(y_hat, "y_hat"), as_floats(y, "y")
    if y_hat.shape != y.shape or y.ndim == 0 or y.shape[-1] < 5:
        raise ValueError(f"y_hat and y need one shape (..., 5 + C), got {y_hat.shape}, {y.shape}")
    predictions, labels = y_hat.reshape(-1, y.shape[-1]), y.reshape(-1, y.shape[-1])
    require((labels[:, 0] == 0) | (labels[:, 0] == 1), "the label's pc must be 0 or 1", labels)
    empty = labels[:, 0] == 0
    labels[empty] = 0  # "don't care" may be anything, even NaN
    require(np.isfinite(labels).all(axis=1), "y must be finite", labels)
    require(np.isfinite(predictions).all(axis=1), "y_hat must be finite", predictions)
    if log_loss:
        in_range = (predictions >= 0) & (predictions <= 1)
        ok = in_range[:, 0] & (empty | in_range[CLASSES].all(axis=1))
        require(ok, "log-loss needs pc and the class scores from 0 to 1", predictions)
    return y_hat, labels.reshape(y.shape)

"""Choosing anchors for a set of true boxes: how well they fit, and YOLOv2's k-means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .boxes import Floats, Ints, Objects, Size, as_floats, require, xyxy_to_cxcywh
from .grid import shape_iou

MOST_ROUNDS = 100


@dataclass(frozen=True, eq=False)
class TrueBoxes:
    """The boxes of many images, a row for each."""

    image: Ints
    image_size: Floats  # (N, 2)
    centre: Floats  # (N, 2), in pixels
    shape: Floats  # (N, 2): width and height as fractions of the image, as a network sees them


@dataclass(frozen=True, eq=False)
class Fit:
    anchors: Floats  # (A, 2)
    choice: Ints  # (N,): each box's best anchor; of equals, the first
    iou: Floats  # (N,): with that anchor
    counts: Ints  # (A,): the boxes that each anchor has
    mean_iou: float  # 0 for no boxes


@dataclass(frozen=True, eq=False)
class KMeans:
    rounds: tuple[Fit, ...]  # the first is the start
    settled: bool  # False if it ran out of rounds


def gather(truths: Sequence[Objects], image_sizes: Sequence[Size]) -> TrueBoxes:
    """Each box is cut to its image. One with no area there has no shape, and is left out."""
    if len(truths) != len(image_sizes):
        raise ValueError(f"got {len(truths)} images but {len(image_sizes)} sizes")
    sizes = _as_shapes(image_sizes, "image_sizes")
    image = np.repeat(np.arange(len(truths)), [len(objects) for objects in truths])
    xyxy = np.vstack([np.empty((0, 4)), *(objects.xyxy for objects in truths)])
    box = xyxy_to_cxcywh(xyxy.clip(0, np.tile(sizes[image], 2)))
    shape = box[:, 2:] / sizes[image]
    kept = (shape > 0).all(axis=1)
    return TrueBoxes(image[kept], sizes[image[kept]], box[kept, :2], shape[kept])


def fit(shapes: ArrayLike, anchors: ArrayLike) -> Fit:
    """Each of the (N, 2) widths and heights takes the anchor with which its IoU is highest."""
    shapes, anchors = _as_shapes(shapes, "shapes"), _as_shapes(anchors, "anchors")
    if not len(anchors):
        raise ValueError("there must be at least one anchor")
    table = shape_iou(anchors, shapes)  # (A, N)
    choice, best = table.argmax(axis=0), table.max(axis=0)
    counts = np.bincount(choice, minlength=len(anchors))
    return Fit(anchors, choice, best, counts, float(best.mean()) if len(best) else 0.0)


def k_means(shapes: ArrayLike, start: ArrayLike, most_rounds: int = MOST_ROUNDS) -> KMeans:
    """k-means with the distance 1 - IoU, so a box's nearest anchor is the one that fits it best.

    A mean does not maximise IoU, so a round can lower `mean_iou` a little.
    """
    shapes = _as_shapes(shapes, "shapes")
    rounds = [fit(shapes, start)]
    while True:
        moved = move_anchors(shapes, rounds[-1])
        settled = np.allclose(moved, rounds[-1].anchors, rtol=1e-9, atol=0)
        if settled or len(rounds) > most_rounds:
            return KMeans(tuple(rounds), settled)
        rounds.append(fit(shapes, moved))


def move_anchors(shapes: Floats, now: Fit) -> Floats:
    """Each anchor goes to the mean of its boxes. One with none goes to the worst-fitted box."""
    anchors = now.anchors.copy()
    for a in np.flatnonzero(now.counts):
        anchors[a] = shapes[now.choice == a].mean(axis=0)
    for a in np.flatnonzero(now.counts == 0):
        iou = fit(shapes, anchors).iou
        if not np.allclose(iou, 1):  # else no box needs it
            anchors[a] = shapes[iou.argmin()]
    return anchors


def lost_labels(boxes: TrueBoxes, choice: Ints, grid_size: int) -> Ints:
    """The boxes whose cell and anchor an earlier box of their image took, as `encode` has it."""
    cell = np.minimum(boxes.centre * grid_size / boxes.image_size, grid_size - 1).astype(int)
    place = (boxes.image * grid_size + cell[:, 1]) * grid_size + cell[:, 0]
    _, first = np.unique(place * (choice.max(initial=0) + 1) + choice, return_index=True)
    return np.delete(np.arange(len(choice)), first)


def _as_shapes(values: ArrayLike, name: str) -> Floats:
    shapes = as_floats(values, name)
    shapes = shapes if shapes.size else shapes.reshape(0, 2)
    if shapes.ndim != 2 or shapes.shape[1] != 2:
        raise ValueError(f"{name} must have shape (N, 2), got {shapes.shape}")
    require(np.isfinite(shapes) & (shapes > 0), f"{name} need a width and height above 0", shapes)
    return shapes

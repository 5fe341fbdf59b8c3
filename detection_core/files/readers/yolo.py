"""YOLO text: a class number; a box, a pose or a polygon; perhaps a score and a track id."""

import re
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...boxes import Bools, Floats, Ints, cxcywh_to_xyxy, xyxy_to_cxcywh
from ..rows import MAX_CLASSES, BoxFile, box_file, numbers, refuse_any
from .context import Context
from .lines import Lines

SCORE_COLUMNS = {"last": "the last", "second": "the second"}
_NUMBERS = re.compile(r"[\[(]?-?\d[\d.]*(e[-+]?\d+)?([\s,;]+[-+]?\.?\d[\d.]*(e[-+]?\d+)?){2}")
_BRACKETS = str.maketrans("[]();", "     ")
_QUADRILATERAL = 9  # numbers at most, with its score


class _Rows(NamedTuple):
    """Rows of any length, end to end."""

    values: Floats
    start: Ints  # of each row's numbers, after its class
    width: Ints  # how many it has

    def column(self, at: int | Ints) -> Floats:
        return self.values[self.start + at]

    def columns(self, first: int, count: int) -> Floats:
        return self.values[self.start[:, None] + np.arange(first, first + count)]


def looks_like_yolo(line: str) -> bool:
    return bool(_NUMBERS.match(line))


def _cells(line: str) -> list[str]:
    """A comma parts the numbers, unless blanks do and it is their decimal mark."""
    cells = line.translate(_BRACKETS).split()
    if len(cells) >= 5:
        return [cell.strip(",").replace(",", ".") for cell in cells if cell != ","]
    return " ".join(cells).replace(",", " ").split()


def read_yolo(lines: Lines, keypoints: int, score_column: str, context: Context) -> BoxFile:
    """`keypoints` is the number that data.yaml gives, or 0."""
    where, plain = lines.where, not re.search(r"[,;\[(]", "".join(lines.text))
    cells = list(map(str.split if plain else _cells, lines.text))
    counts = np.fromiter(map(len, cells), np.int64, len(cells))
    refuse_any(
        counts < 5, where, lambda i: f"YOLO needs class, cx, cy, w, h, got {counts[i]} values"
    )
    ends = counts.cumsum()
    values = numbers(
        list(chain.from_iterable(cells)),
        lambda at: f"{where(int(np.searchsorted(ends, at, 'right')))}: each value",
    )
    rows = _Rows(values, ends - counts + 1, counts - 1)
    ids = rows.column(-1)
    unfit = (ids % 1 != 0) | (ids < 0) | (ids >= MAX_CLASSES)
    refuse_any(
        unfit, where, lambda i: f"the class must be from 0 to {MAX_CLASSES - 1:,}, got {ids[i]:g}"
    )

    form, xyxy, score = _layout(rows, keypoints, score_column, lines, context)
    refuse_any(
        (xyxy[:, :2] > xyxy[:, 2:]).any(axis=1), where, "the width and height cannot be negative"
    )
    in_pixels = (abs(xyxy_to_cxcywh(xyxy)) >= 2).any(axis=1)
    refuse_any(in_pixels, where, "YOLO's numbers are fractions of the picture, not pixels")
    labels = np.array([str(n) for n in range(int(ids.max(initial=0)) + 1)], object)
    found = box_file(
        form, where, lines.images, lines.file, labels[ids.astype(int)].tolist(), xyxy, score
    )
    return replace(found, in_fractions=True, numbered=True)


def _layout(
    rows: _Rows, keypoints: int, score_column: str, lines: Lines, context: Context
) -> tuple[str, Floats, Floats | None]:
    """The format's name, the boxes and their scores."""
    if not len(rows.start):
        return "YOLO", np.zeros((0, 4)), None
    if pose_width := _pose_width(rows, keypoints, context):
        rows = _without_track_ids(rows, pose_width)
        score = rows.column(pose_width) if _scored(rows.width > pose_width, lines) else None
        return "YOLO pose", cxcywh_to_xyxy(rows.columns(0, 4)), score

    untracked = _without_track_ids(rows, 4)
    form, rows = "YOLO" if untracked is rows else "YOLO tracks", untracked
    scored = _scored(rows.width % 2 == 1, lines)
    if rows.width.max() > 5:
        return "YOLO polygons", _bounds(rows), rows.column(rows.width - 1) if scored else None
    if not scored:
        return form, cxcywh_to_xyxy(rows.columns(0, 4)), None
    if (score_column or _score_column(rows, context)) == "last":
        return form, cxcywh_to_xyxy(rows.columns(0, 4)), rows.column(4)
    return form, cxcywh_to_xyxy(rows.columns(1, 4)), rows.column(0)


def _scored(has_score: Bools, lines: Lines) -> bool:
    cause = (
        "it has no score, but others do" if has_score[0] else "it has a score, but others do not"
    )
    refuse_any(has_score != has_score[0], lines.where, cause)
    return bool(has_score[0])


def _without_track_ids(rows: _Rows, box_width: int) -> _Rows:
    """A tracker ends a row with a whole number. A last number of 1 might be a score or a point."""
    last = rows.column(rows.width - 1)
    whole, longer = last % 1 == 0, rows.width > box_width
    after_score = rows.width == box_width + 2
    if rows.width.max() == box_width + 2 and whole[after_score].all():
        return rows._replace(width=rows.width - after_score)
    if longer.any() and whole[longer].all() and last[longer].max() >= 2:
        return rows._replace(width=rows.width - longer)
    return rows


def _pose_width(rows: _Rows, keypoints: int, context: Context) -> int:
    """How many numbers a box and its keypoints take, or 0 if the rows are not poses."""
    least, most = int(rows.width.min()), int(rows.width.max())
    for width in (4 + 3 * keypoints, 4 + 2 * keypoints) if keypoints else ():
        if width <= least and most <= width + 2:
            return width
    if least != most or most < 7:
        return 0
    box = rows.columns(0, 4)
    for size in (3, 2):  # x, y and perhaps a visibility
        count, spare = divmod(most - 4, size)
        points = rows.columns(4, count * size).reshape(-1, count, size)
        if size == 3 and (points[..., 2] == 2).any() and not (points[..., 2] % 1).any():
            return 4 + count * size
        placed = points[..., :2].any(axis=2)
        inside = np.all(abs(points[..., :2] - box[:, None, :2]) <= 0.6 * box[:, None, 2:], axis=2)
        on_picture = (abs(box[:, :2] - 0.5) + box[:, 2:] / 2 <= 0.52).all()
        if spare <= 1 and on_picture and placed.any() and np.mean(inside, where=placed) >= 0.9:
            options = {"polygon": "a polygon's points", "pose": "a box, then keypoints"}
            usual = "polygon" if most <= _QUADRILATERAL else ""
            shape = context.decide("shape", "what does each row hold?", options, usual)
            return 4 + count * size if shape == "pose" else 0
    return 0


def _bounds(rows: _Rows) -> Floats:
    """Of each row's polygon. A row of four numbers among them is a box."""
    points = rows.width // 2
    first = points.cumsum() - points
    at = np.repeat(rows.start - 2 * first, points) + 2 * np.arange(points.sum())
    xy = np.c_[rows.values[at], rows.values[at + 1]]
    found = np.c_[np.minimum.reduceat(xy, first), np.maximum.reduceat(xy, first)]
    return np.where((points == 2)[:, None], cxcywh_to_xyxy(rows.columns(0, 4)), found)


def _score_column(rows: _Rows, context: Context) -> str:
    """Last, as Ultralytics writes it, unless the numbers speak against that."""

    def off_picture(first: int) -> float:
        return float((abs(cxcywh_to_xyxy(rows.columns(first, 4)) - 0.5) > 0.55).any(axis=1).mean())

    usual = "last"
    if rows.column(0).max() <= 1 < rows.column(4).max() < 2:
        usual = "second"
    elif len(rows.start) >= 5 and off_picture(0) > 0.2 and off_picture(1) < off_picture(0) / 4:
        usual = ""
    return context.decide("score", "which column is the score?", SCORE_COLUMNS, usual)

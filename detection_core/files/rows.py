"""What every reader produces: boxes as columns, checked once."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..boxes import Bools, Floats, Ints, Size
from .dataset import Id

MAX_FILE_BYTES = 100_000_000  # of all box files together
MAX_ROWS = 500_000  # in one file, or one folder of files
MAX_ALL_ROWS = 1_000_000
MAX_VALUES = 10_000_000  # in one file, or one folder of files
MAX_LINES = 2_000_000
MAX_CANDIDATES = 40_000  # for one picture
MAX_OBJECTS = 3_000
MAX_CLASSES = 2_000
MAX_NAME_LENGTH = 200
MAX_PIXEL = 1e7  # no coordinate in a real picture comes near this

FORMULA = re.compile(r"'*[=+\-@\t\r]")  # how a cell that a spreadsheet would run begins

T = TypeVar("T", bound=Hashable)


class NotLabels(Exception):
    """A file is of no known format, so it is passed over. The argument says why."""


class Image(NamedTuple):
    """An image, as a file speaks of it."""

    name: str
    size: Size | None = None
    id: Id = None
    aliases: tuple[str, ...] = ()  # other names that it may go by
    source: str = ""  # the path of that file
    split: str = ""


@dataclass(frozen=True)
class NameList:
    """What class numbers stand for."""

    path: str
    order: list[str] = field(default_factory=list)
    by_id: dict[str, str] = field(default_factory=dict)  # where classes have ids of their own
    keypoints: int = 0  # in each row of a YOLO pose file


@dataclass(frozen=True, eq=False)
class BoxFile:
    """The boxes of one file in its own order, or of a folder that has a file for each image."""

    format: str
    images: list[Image]
    labels: list[str]
    # One entry for each box.
    image: Ints
    label: Ints
    xyxy: Floats
    score: Floats | None
    crowd: Bools
    difficult: Bools

    in_fractions: bool = False
    numbered: bool = False  # its labels are class numbers
    # An image is known by its name, by its COCO id, or only by a guess from the file's own name.
    known_by: Literal["name", "id", "guess"] = "name"
    declares: NameList | None = None  # its own list of classes
    beside: NameList | None = None  # the nearest names file
    paths: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()  # for the user to check

    def __len__(self) -> int:
        return len(self.xyxy)

    @property
    def scored(self) -> bool:
        return self.score is not None

    @property
    def is_yolo(self) -> bool:
        return self.format.startswith("YOLO")

    def label_counts(self) -> Iterable[tuple[str, int]]:
        return zip(self.labels, np.bincount(self.label).tolist(), strict=False)

    def with_remark(self, remark: str) -> "BoxFile":
        return replace(self, remarks=(*self.remarks, remark))

    def as_role(self, scored: bool) -> "BoxFile":
        """As predictions or as truth. Predictions that have no score get 1."""
        if scored == self.scored:
            return self
        file = replace(self, score=np.ones(len(self)) if scored else None)
        remark = "It has no scores, so each counts as 1." if scored else "Its scores are not used."
        return file.with_remark(remark) if len(self) else file


def factorised(values: Sequence[T], known: Iterable[T] = ()) -> tuple[list[T], Ints]:
    """The distinct values in order of appearance, and each value's place among them."""
    places = {value: at for at, value in enumerate(dict.fromkeys([*known, *values]))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))


def check_count(count: int, limit: int = MAX_ROWS) -> None:
    if count > limit:
        raise ValueError(f"there are more boxes than the limit of {limit:,}")


def check_values(count: int) -> None:
    if count > MAX_VALUES:
        raise ValueError(f"there are more values than the limit of {MAX_VALUES:,}")


def refuse_any(
    bad: Bools | np.bool_, where: Callable[[int], str], cause: Callable[[int], str] | str
) -> None:
    """`where` names the first bad row in the message, such as "row 3"."""
    if bad.any():
        row = int(bad.argmax())
        raise ValueError(f"{where(row)}: {cause if isinstance(cause, str) else cause(row)}")


def box_file(
    form: str,
    where: Callable[[int], str],
    images: list[Image],
    image: ArrayLike,
    label: Sequence[str],
    xyxy: ArrayLike,
    score: ArrayLike | None = None,
    crowd: ArrayLike | None = None,
    difficult: ArrayLike | None = None,
) -> BoxFile:
    """Check columns that have an entry for each box, and keep them."""
    check_count(len(label))
    boxes, (labels, label_at) = np.reshape(np.asarray(xyxy, float), (-1, 4)), factorised(label)
    far = ~(abs(boxes) < MAX_PIXEL).all(axis=1)
    refuse_any(far, where, f"coordinates must be finite and below {MAX_PIXEL:,.0f}")

    def swapped(row: int) -> str:
        x1, y1, x2, y2 = boxes[row]
        axis, low, high = ("x", x1, x2) if x1 > x2 else ("y", y1, y2)
        return f"corners are swapped: {axis}min {low:g} is above {axis}max {high:g}"

    refuse_any((boxes[:, :2] > boxes[:, 2:]).any(axis=1), where, swapped)
    scores = None if score is None else np.asarray(score, float)
    if scores is not None:
        outside = ~((scores >= 0) & (scores <= 1))
        refuse_any(outside, where, lambda i: f"the score must be from 0 to 1, got {scores[i]:g}")
    if "" in labels:
        refuse_any(label_at == labels.index(""), where, "the class is missing")
    crowds, difficults = (
        np.zeros(len(boxes), bool) if flags is None else np.asarray(flags, bool)
        for flags in (crowd, difficult)
    )
    image_at = np.asarray(image, np.int64)
    return BoxFile(form, images, labels, image_at, label_at, boxes, scores, crowds, difficults)


class Row(NamedTuple):
    """One box, for the formats that are read box by box."""

    where: str
    image: int
    label: str
    xyxy: Sequence[float]
    score: float | None = None
    crowd: bool = False
    difficult: bool = False


def from_rows(form: str, images: list[Image], rows: Sequence[Row]) -> BoxFile:
    where, image, label, xyxy, score, crowd, difficult = (
        zip(*rows, strict=True) if rows else [()] * 7
    )
    scores = all_or_none(score, where.__getitem__)
    return box_file(form, where.__getitem__, images, image, label, xyxy, scores, crowd, difficult)


def all_or_none(scores: Sequence[object], where: Callable[[int], str]) -> Floats | None:
    """A file's scores. Either each of its boxes has one, or none has."""
    if scores.count(None) == len(scores):
        return None
    if None in scores:
        raise ValueError(f"{where(scores.index(None))}: it has no score, but others do")
    return numbers(scores, lambda row: f"{where(row)}: score")


def numbers(values: Sequence[object], what: Callable[[int], str]) -> Floats:
    try:
        found = np.array(values, float)
        if found.ndim == 1 and np.isfinite(found).all():
            return found
    except (TypeError, ValueError, OverflowError):
        pass  # so find the value at fault
    return np.array([number(value, what(at)) for at, value in enumerate(values)])


def number(value: object, what: str) -> float:
    """`what` names the value in a message, such as "row 3: xmin"."""
    try:
        result = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if value is None or value == "":
        raise ValueError(f"{what} is missing")
    if not math.isfinite(result):
        raise ValueError(f"{what} must be a number, got {str(value)[:40]!r}")
    return result


def stated_size(width: object, height: object) -> Size | None:
    """Files often give a size of 0, or none."""
    try:
        size = number(width, "width"), number(height, "height")
    except ValueError:
        return None
    return size if min(size) >= 1 and max(size) < MAX_PIXEL else None


def is_set(flag: object) -> bool:
    return str(flag).strip().lower() in ("1", "1.0", "true", "yes")


def flags_of(values: Sequence[Hashable]) -> Bools:
    distinct, at = factorised(values)
    return np.array([is_set(value) for value in distinct], bool)[at]

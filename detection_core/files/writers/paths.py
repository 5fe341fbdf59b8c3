"""Where each image's label file goes. An image's name is any text, so it is never trusted."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from ..dataset import Dataset
from ..paths import PICTURE_SUFFIXES

MAX_DEPTH = 8
MAX_PART_BYTES = 230  # most file systems allow 255
_MIDDLE_FOLDERS = ("images", "jpegimages", "labels", "annotations")
_SPLIT_FOLDERS = {"valid": {"valid", "val", "validation"}}
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u2028\u2029\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # on Windows
_LIKE_A_FILE = re.compile(r"\.(txt|xml|yaml)$", re.IGNORECASE)


class Place(NamedTuple):
    """A picture is at `above/images/below/stem`, and its labels have another middle folder."""

    above: tuple[str, ...]
    below: tuple[str, ...]
    stem: str
    split: str
    renamed: bool  # so that other tools will not pair it with its picture

    def folder(self, middle: str) -> str:
        return "/".join((*self.above, middle, *self.below))

    @property
    def name(self) -> str:
        return "/".join((*self.above, *self.below, self.stem))


def _parts(image: str) -> list[str]:
    path = re.sub(r"^[A-Za-z]:(?=[/\\])", "", image)
    *folders, name = [part for part in re.split(r"[/\\]", path) if part.strip(". ")] or [""]
    stem = name.rpartition(".")[0] if name.lower().endswith(PICTURE_SUFFIXES) else name
    return [*folders[-MAX_DEPTH:], stem]


def _safe(part: str) -> str:
    part = _FORBIDDEN.sub("_", part).encode()[:MAX_PART_BYTES].decode(errors="ignore")
    return f"_{part}" if _DEVICE.match(part) else part


def _folder(part: str) -> str:
    return _LIKE_A_FILE.sub(r"_\1", _safe(part).rstrip(". ")) or "_"


def safe_stem(image: str) -> str:
    return _safe(_parts(image)[-1]) or "image"


def places(data: Dataset) -> list[Place]:
    """One for each image. No two are the same, even to a file system that ignores case."""
    found, taken, clashes = [], set(), Counter[str]()
    for image, split in zip(data.images, data.splits or [""] * len(data.images), strict=True):
        *folders, stem = _parts(image)
        folders = [_folder(part) for part in folders]
        lowered = [part.lower() for part in folders]
        at = max((n for n, part in enumerate(lowered) if part in _MIDDLE_FOLDERS), default=-1)
        above, below = folders[: max(at, 0)], folders[at + 1 :]
        split = split and _folder(re.sub(r"[/\\]", "_", split))
        if split and not _SPLIT_FOLDERS.get(split, {split.lower()}) & set(lowered):
            below.insert(0, split)
        place = Place(tuple(above), tuple(below), safe_stem(image), split, False)
        first, wanted = place.stem, _key(place)
        while _key(place) in taken:
            clashes[wanted] += 1
            place = place._replace(stem=f"{first}-{clashes[wanted] + 1}")
        taken.add(_key(place))
        found.append(place._replace(renamed=place.stem != stem))
    return found


def _key(place: Place) -> str:
    """Without the middle folders, so that it holds whichever one is used."""
    parts = place.name.casefold().split("/")
    kept = [part for part in parts[:-1] if part not in ("labels", "predictions")]
    return unicodedata.normalize("NFC", "/".join([*kept, parts[-1]]))

"""What a path says: a file's folder, the image that it is about, and its split."""

import re
import unicodedata
from functools import lru_cache

PICTURE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".webp",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".avif",
    ".heic",
    ".heif",
)

_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z])")
_RUN = re.compile(r"(^|/)runs/.*")  # Ultralytics names a run "val" whichever split it scored


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def folder(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[0]


def base(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def suffix(path: str) -> str:
    _, dot, ending = base(path).rpartition(".")
    return f".{ending.lower()}" if dot else ""


def stem(path: str) -> str:
    return base(path).rpartition(".")[0] or base(path)


def is_picture(path: str) -> bool:
    return suffix(path) in PICTURE_SUFFIXES


def image_key(name: str) -> str:
    """The same for an image's picture and for its label file's stem."""
    return fold(stem(name) if is_picture(name) else base(name))


def is_run(path: str) -> bool:
    return bool(_RUN.search(path))


@lru_cache(maxsize=1024)
def split_of(path: str) -> str:
    """The last split that it names: "train", "valid", "test" or ""."""
    found = _SPLIT.findall(_RUN.sub("", path.lower()))
    return found[-1].replace("val", "valid") if found else ""


def shared_folders(one: str, other: str) -> int:
    """How many folder names two folders' paths have in common."""
    return len((set(fold(one).split("/")) & set(fold(other).split("/"))) - {""})


def pattern(path: str) -> str:
    """What the files of one kind in a folder are called, such as labels/*.txt."""
    return f"{folder(path)}/*{suffix(path)}".removeprefix("/")

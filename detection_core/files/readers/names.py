"""Files that name the classes."""

import csv
import re

import yaml

from .. import paths
from ..rows import MAX_CLASSES, NameList, NotLabels

MAX_YAML_BYTES = 500_000
_NAMES_STEM = re.compile(r"(?<!file)(?<!file_)(?<!image_)name|label|categor")
_NOT_NAMES_STEM = re.compile(r"readme|image|train|val|test")
_VOC_LABEL = re.compile(r"#.*|[^:]+:[\d,]*:[^:]*:[^:]*")  # in CVAT's labelmap.txt
_OPEN_IMAGES_ROW = re.compile(r"\s*(LabelName,DisplayName\s+)?/m/\w+,[^,\n]")


def is_called_names(stem: str) -> bool:
    return bool("class" in stem or (_NAMES_STEM.search(stem) and not _NOT_NAMES_STEM.search(stem)))


def read_names(text: str, path: str) -> NameList:
    lines = re.split("[\r\n]+", text, maxsplit=10 * MAX_CLASSES)
    names = [line.strip() for line in lines if line.strip()]
    if names and all(_VOC_LABEL.fullmatch(name) for name in names):
        names = [
            name.partition(":")[0] for name in names if not name.startswith(("#", "background:"))
        ]
    if not names:
        raise NotLabels("it is empty")
    if any(paths.is_picture(name) for name in names):
        raise NotLabels("it lists pictures, not classes")
    if len(names) > MAX_CLASSES:
        raise ValueError(f"it has more classes than the limit of {MAX_CLASSES:,}")
    return NameList(path, names)


def read_yaml_names(text: str, path: str) -> NameList:
    """Ultralytics' data.yaml, whose `names` is a list or a map from id to name."""
    if not re.search(r"\bnames\W*:", text):
        raise NotLabels("it names no classes")
    if len(text) > MAX_YAML_BYTES:
        raise ValueError(f"it is over the limit of {MAX_YAML_BYTES // 1000} kB for YAML")
    try:
        content = yaml.load(text, yaml.BaseLoader)  # all text, so a class "no" is not False
    except yaml.YAMLError as error:
        raise ValueError(f"this is not valid YAML: {error}") from None
    names = content.get("names") if isinstance(content, dict) else None
    if names is None:
        raise NotLabels("it names no classes")
    if isinstance(names, dict) and names and all(str(key).isdecimal() for key in names):
        by_id = {int(key): name for key, name in names.items()}
        names = [by_id.get(n, str(n)) for n in range(min(max(by_id), MAX_CLASSES) + 1)]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("`names` must be a list of classes, or a map from number to class")
    keypoints = re.match(r"\['(\d{1,4})'", str(content.get("kpt_shape")))
    return NameList(path, names, keypoints=int(keypoints[1]) if keypoints else 0)


def is_open_images_names(text: str) -> bool:
    first_rows = text[:200].splitlines()[:2]
    return bool(_OPEN_IMAGES_ROW.match(text)) and all(row.count(",") < 4 for row in first_rows)


def read_open_images_names(text: str, path: str) -> NameList:
    rows = csv.reader(text.splitlines()[:100_000])
    return NameList(path, by_id={row[0]: row[1].strip() for row in rows if len(row) > 1})

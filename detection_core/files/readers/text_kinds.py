"""What a .txt file is. Only its name and its first lines can tell."""

import re
from typing import Literal

from .. import paths
from . import csv_boxes, named, names, yolo
from .lines import first_lines

Kind = Literal["empty", "yolo", "named", "darknet", "table", "names", "split", "other"]

_SIDE_FILE = re.compile(r"readme.*|licen[cs]e|requirements|.*anchors|notes?|(.*_)?log")
_SPLIT_LISTS = ("train", "val", "valid", "validation", "test")


def kind_of(path: str, text: str, of_a_picture: bool) -> Kind:
    first, stem = first_lines(text), paths.stem(path).lower()
    is_side_file = bool(_SIDE_FILE.fullmatch(stem)) and not of_a_picture
    is_names, is_split = names.is_called_names(stem), stem in _SPLIT_LISTS
    if not first:
        return "other" if (is_side_file or is_names or is_split) and not of_a_picture else "empty"
    # Class names can be numbers too, such as the road sign 5.19.1.
    numeric = [line for line in first if yolo.looks_like_yolo(line)]
    if is_side_file and not (numeric and re.match(r"\d+\s+0?\.\d", first[0])):
        return "other"
    if first[0] in numeric:
        return "yolo"
    if named.looks_named(first[0]):
        return "named"
    if named.looks_like_darknet(text):
        return "darknet"
    if csv_boxes.find_heading(text).titles:
        return "table"
    if numeric:  # below a title
        return "yolo"
    if is_names:
        return "names"
    if is_split and all(paths.is_picture(line.strip()) or " " not in line for line in first):
        return "split"
    # To pass over a picture's own file would lose its boxes without a word.
    return "yolo" if of_a_picture and re.search(r"\d\s+\d*\.?\d", first[0]) else "other"


def parted_by_score(texts: dict[str, str]) -> list[dict[str, str]]:
    """Labels and predictions may share a folder. Rows of five cells and of six tell them apart."""
    widths = {path: len(first_lines(text, 1)[0].split()) for path, text in texts.items()}
    if set(widths.values()) != {5, 6}:
        return [texts] if texts else []
    return [{path: texts[path] for path in texts if widths[path] == width} for width in (5, 6)]

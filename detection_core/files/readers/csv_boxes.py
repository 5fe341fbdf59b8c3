"""CSV, as programs and spreadsheets write it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .. import paths
from ..rows import BoxFile, NotLabels, check_count, check_values, from_rows
from .columns import key_of, known_columns
from .context import Context
from .lines import check_lines
from .table import EXPECTED, Table, read_table
from .tools import read_via_table

MAX_COLUMNS = 1_000
DELIMITERS = ",;\t| "
_PLACES = {"xmin", "ymin", "xmax", "ymax", "cx", "cy", "x", "y"}
_VIA = "region_shape_attributes"
_TITLE = re.compile(r"[^{}\":]*[a-zA-Z][^{}\":]*")
_NUMBER = re.compile(r"-?[\d.,]*\d")


class Heading(NamedTuple):
    delimiter: str = ","
    line: int = 0  # 0 where the file has no header
    titles: Sequence[str] = ()

    @property
    def places_boxes(self) -> bool:
        known = known_columns(self.titles)
        return len(known.keys() & _PLACES) >= 2 or "box" in known or _VIA in self.titles


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise ValueError(f"row {reader.line_num}: {error}") from None


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold something, numbered as a spreadsheet shows them."""
    rows = enumerate(_reader(text[:100_000], delimiter), 1)
    filled = ((line, [cell.strip() for cell in cells]) for line, cells in rows if any(cells))
    return islice(filled, 40)


def find_heading(text: str) -> Heading:
    """The line that looks most like a header."""
    best, most = Heading(), 0
    for delimiter in DELIMITERS:
        for line, cells in _first_rows(text, delimiter):
            words = [cell for cell in cells[:MAX_COLUMNS] if _TITLE.fullmatch(cell[:100])]
            heading = Heading(delimiter, line, cells)
            known = len(set(known_columns(words).values())) if len(words) > 1 else 0
            if known > most and heading.places_boxes:
                best, most = heading, known
    return best


def read_csv(text: str, context: Context) -> BoxFile:
    if not text.strip():
        return from_rows("CSV", [], [])
    if not (heading := find_heading(text)).titles:
        heading = _guessed_heading(text, context)
    check_lines(text)
    delimiter, header_line, titles = heading
    if len(titles) > MAX_COLUMNS:
        raise ValueError(f"there are more columns than the limit of {MAX_COLUMNS:,}")
    check_values(text.count(delimiter))
    keys = [key_of(title) for title in titles]
    for title in known_columns(titles).values():
        if keys.count(key_of(title)) > 1:
            raise ValueError(f"the header has two columns named {title}")

    lines, rows, width = [], list[list[str]](), len(titles)
    for line, cells in islice(enumerate(_reader(text, delimiter), 1), header_line, None):
        if len(cells) != width or not cells[0] or cells[0].strip() == titles[0]:
            cells = [cell.strip() for cell in cells]
            is_remark = len(cells) < width and "".join(cells).startswith("#")
            if not any(cells) or cells == titles or is_remark:
                continue
            if any(cells[width:]):
                raise ValueError(f"row {line}: it has {len(cells)} cells, the header {width}")
            cells = (cells + [""] * width)[:width]
            check_values(len(rows) * width)
        lines.append(line)
        rows.append(cells)
    check_count(len(rows))
    columns: dict[str, Sequence[str]] = {
        title: [cells[at] for cells in rows] for at, title in enumerate(titles)
    }
    if _VIA in titles:
        return read_via_table(columns, context)
    return read_table(Table("CSV", columns, lambda row: f"row {lines[row]}", delimiter), context)


def _guessed_heading(text: str, context: Context) -> Heading:
    """A file with no header is taken for boxes only if its rows have four numbers side by side."""
    for delimiter in DELIMITERS:
        _, cells = next(_first_rows(text, delimiter), (0, []))
        kinds = "".join(
            "n" if _NUMBER.fullmatch(cell) else "p" if paths.is_picture(cell) else "w"
            for cell in cells
        )
        if "nnnn" not in kinds:
            continue
        layouts = _LAYOUTS.get(kinds)
        if not layouts:
            raise ValueError(f"no header row found. {EXPECTED}")
        options = {layout: layout.replace(" ", ", ") for layout in layouts}
        options["none"] = "none of these"
        question = f"it has no header row. {EXPECTED}. Which does it have?"
        layout = context.decide("header", question, options)
        if layout == "none":
            raise NotLabels("it has no header row. Add one, and bring it again")
        return Heading(delimiter, 0, layout.split())
    raise NotLabels(f"no header row with a box's columns found. {EXPECTED}")


def _either_form(layout: str) -> list[str]:
    return [layout.format(box) for box in ("xmin ymin xmax ymax", "left top w h")]


# By the kinds of a row's cells: a picture's name, a word or a number.
_LAYOUTS = {
    "pnnnnw": _either_form("filename {} class"),  # keras-retinanet
    "pnnnnwn": _either_form("filename {} class score"),
    "pwnnnn": _either_form("filename class {}"),
    "pnnwnnnn": _either_form("filename image_width image_height class {}"),
    "wnnnnpnn": _either_form("class {} filename image_width image_height")[::-1],  # makesense.ai
    "nnnnw": _either_form("{} class"),
    "nnnnwn": _either_form("{} class score"),
}

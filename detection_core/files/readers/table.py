"""From a table with named columns, be it CSV or JSON, to boxes."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ...boxes import Floats, Ints
from ..paths import fold, split_of
from ..questions import listed
from ..rows import FORMULA, BoxFile, Image, NameList, box_file, factorised, flags_of, stated_size
from .cells import read_numbers
from .columns import IDLE, key_of, known_columns
from .context import FORMS, Context, are_fractions

SHAPES = {
    ("xmin", "ymin", "xmax", "ymax"): "xyxy",
    ("xmin", "ymin", "w", "h"): "xywh",
    ("cx", "cy", "w", "h"): "cxcywh",
    ("x", "y", "w", "h"): "",
}
EXPECTED = "The columns expected are xmin, ymin, xmax, ymax, class and, for predictions, score"
_KEYED_NUMBER = re.compile(r"(\w{1,20})['\"]?\s*[:=]\s*([^\s,})]+)")
_NUMBER = re.compile(r"(?<![\w.])-?\.?\d[\d.]*(?:e[-+]?\d+)?")
_FRACTION = re.compile(r"\s*(0?[.,]\d+|[01]|1[.,]0*|\d[.\d]*e-\d+|[\d.,]+ ?%)\s*")

Header = dict[str, str]  # the title of each known column


@dataclass(frozen=True)
class Table:
    format: str
    columns: Mapping[str, Sequence[str]]  # by title
    where: Callable[[int], str]
    delimiter: str = ","

    def only(self, kept: Sequence[bool]) -> "Table":
        rows = list(compress(range(len(kept)), kept))
        columns = {title: list(compress(cells, kept)) for title, cells in self.columns.items()}
        return replace(self, columns=columns, where=lambda row: self.where(rows[row]))


def read_table(table: Table, context: Context) -> BoxFile:
    table, header = _with_box_spread(table)
    shape = _shape(header)
    header = _with_answers(table, header, context)
    images, image = _images(table, header, shape, context)
    # A row with only a file name lists a picture that has no objects.
    telling = [table.columns[header[c]] for c in (*shape, "class", "score") if c in header]
    if not all(map(str.strip, telling[0])):
        kept = [any(map(str.strip, cells)) for cells in zip(*telling, strict=True)]
        table, image = table.only(kept), image[kept]
    cells = {column: table.columns[title] for column, title in header.items()}

    scored = "score" in cells and (not len(image) or any(map(str.strip, cells["score"])))
    numeric = {column: cells[column] for column in (*shape, *["score"] * scored)}
    values = read_numbers(numeric, table.where, table.delimiter)
    is_open_images_truth = (
        key_of(header.get("crowd", "")) == "isgroupof" and (values[:, 4:] == 1).all()
    )
    score = values[:, 4] if scored and not is_open_images_truth else None
    xyxy = _corners(table, header, shape, values[:, :4], [images[at] for at in image], context)
    labels = _texts(cells["class"]) if "class" in cells else ["object"] * len(image)
    flags = (flags_of(cells[flag]) if flag in cells else None for flag in ("crowd", "difficult"))
    found = box_file(table.format, table.where, images, image, labels, xyxy, score, *flags)

    unread, in_fractions = _unread(table, header), are_fractions(xyxy)
    remarks = [f"Columns left unread: {listed(unread, 8)}."] * bool(unread)
    remarks += ["Coordinates were read as fractions of the picture."] * in_fractions
    numbered = "class" in cells and all(re.fullmatch(r"\d+(\.0)?", each) for each in found.labels)
    by_id = key_of(header.get("image", "")) == "imageid"
    return replace(
        found,
        labels=[each.removesuffix(".0") if numbered else each for each in found.labels],
        numbered=numbered,
        in_fractions=in_fractions,
        known_by="guess" if not any(cells.get("image", ())) else "id" if by_id else "name",
        declares=None if numbered else _numbers_of_classes(cells, labels, context),
        remarks=tuple(remarks),
    )


def _with_box_spread(table: Table) -> tuple[Table, Header]:
    """A cell such as {'x1': 40, …} or [40, 20, 80, 80] becomes a column for each number."""
    header = known_columns(list(table.columns))
    if "box" not in header or _find_shape(header):
        return table, {column: title for column, title in header.items() if column != "box"}
    title = header["box"]
    cells, others = table.columns[title], {t: c for t, c in table.columns.items() if t != title}
    keyed = [dict(_KEYED_NUMBER.findall(cell)) for cell in cells]
    if keys := next(filter(None, keyed), None):
        columns = others | {key: [row.get(key, "") for row in keyed] for key in keys}
        return replace(table, columns=columns), known_columns(list(columns))
    rows = [_NUMBER.findall(cell) or [""] * 4 for cell in cells]
    if (bad := next((at for at, row in enumerate(rows) if len(row) != 4), None)) is not None:
        raise ValueError(f"{table.where(bad)}: `{title}` must hold four numbers")
    spread = {f"{title} {at + 1}": [row[at] for row in rows] for at in range(4)}
    header = known_columns(list(others)) | dict(zip("1234", spread, strict=True))
    return replace(table, columns=others | spread), header


def _find_shape(header: Header) -> tuple[str, ...] | None:
    return next((s for s in (tuple("1234"), *SHAPES) if all(c in header for c in s)), None)


def _shape(header: Header) -> tuple[str, ...]:
    if shape := _find_shape(header):
        return shape
    missing = ", ".join(column for column in next(iter(SHAPES)) if column not in header)
    raise ValueError(f"the header has no {missing}. {EXPECTED}")


def _unread(table: Table, header: Header) -> list[str]:
    titles = (title for title in table.columns if title not in header.values())
    return [
        title
        for title in titles
        if not (title.isascii() and IDLE.fullmatch(key_of(title)))
        and not re.fullmatch("[xy][34]", key_of(title))
        and any(map(str.strip, table.columns[title]))
    ]


def _with_answers(table: Table, header: Header, context: Context) -> Header:
    """Ask, where a column of an unknown name could be the missing score or class."""
    for column in ("score", "class"):
        fitting = [t for t in _unread(table, header) if _could_be(table.columns[t]) == column]
        if column not in header and fitting:
            options = {title: title for title in fitting[:20]} | {"none": "none of them"}
            text = f"no column is called {column}. Is it one of these: {listed(fitting)}?"
            title = context.decide(column, text, options)
            header = header | {column: title} if title in fitting else header
    return header


def _could_be(column: Sequence[str]) -> str:
    cells = [cell for cell in column[:1000] if cell.strip()]
    fractions = all(map(_FRACTION.fullmatch, cells)) and not all(map(str.isdecimal, cells))
    return "score" if fractions else "class"


def _texts(cells: Sequence[str]) -> list[str]:
    """Without the apostrophe that keeps a spreadsheet from running one."""
    plain = {cell: cell.strip() for cell in set(cells)}
    plain = {c: t[1:] if t.startswith("'") and FORMULA.match(t) else t for c, t in plain.items()}
    return [plain[cell] for cell in cells]


def _images(
    table: Table, header: Header, shape: tuple[str, ...], context: Context
) -> tuple[list[Image], Ints]:
    count = len(table.columns[header[shape[0]]])
    names = _texts(table.columns[header["image"]]) if "image" in header else [""] * count
    spellings, spelling = factorised(names)
    _, same = factorised([fold(name) for name in spellings])
    image = same[spelling]
    sides = [header.get(side) for side in ("image_width", "image_height")]
    columns = [table.columns[s] for s in sides if s and s not in map(header.get, shape)]
    first_rows = np.unique(image, return_index=True)[1]
    sizes = [
        stated_size(columns[0][row], columns[1][row]) if len(columns) == 2 else None
        for row in first_rows
    ]
    distinct = [names[row] for row in first_rows]
    splits = table.columns[header["split"]] if "split" in header else [""] * count
    if distinct == [""]:
        return [context.guessed_image(sizes[0])], image
    stated = zip(distinct, sizes, first_rows, strict=True)
    return [Image(name, size, split=split_of(splits[row])) for name, size, row in stated], image


def _corners(
    table: Table,
    header: Header,
    shape: tuple[str, ...],
    values: Floats,
    images: list[Image],
    context: Context,
) -> Floats:
    if shape not in SHAPES:
        title = header["1"].removesuffix(" 1")
        if key_of(title) in FORMS:
            return FORMS[key_of(title)](values)
        sizes = {image: image.size or context.picture_size(image.name) for image in set(images)}
        return context.corners(f"the numbers in `{title}`", values, [sizes[i] for i in images])
    more = {key_of(t): cells for t, cells in table.columns.items()}
    more = {key: more[key] for key in ("x3", "y3", "x4", "y4") if key in more}
    if len(more) == 4:  # the corners of a turned box
        points = np.c_[values, read_numbers(more, table.where, table.delimiter)].reshape(-1, 4, 2)
        return np.c_[points.min(axis=1), points.max(axis=1)]
    return FORMS[SHAPES[shape] or context.form("x, y, width, height", ("xywh", "cxcywh"))](values)


def _numbers_of_classes(
    cells: dict[str, Sequence[str]], labels: list[str], context: Context
) -> NameList | None:
    """A table with both a class's number and its name tells what other files' numbers mean."""
    by_id = dict(zip(cells.get("number", ()), labels, strict=False))
    if by_id and all(map(str.isdecimal, by_id)):
        return NameList(context.path, by_id=by_id)
    return None

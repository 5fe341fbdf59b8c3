"""Which limit a saved lesson is past.

The text is searched, not parsed: 200 MB of tiny boxes would take minutes and gigabytes to parse.
"""

import base64
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from pydantic import ValidationError

from detection_core.files.rows import (
    MAX_ALL_ROWS,
    MAX_CANDIDATES,
    MAX_CLASSES,
    MAX_NAME_LENGTH,
    MAX_OBJECTS,
)

from ..items import MAX_ITEM_BYTES
from ..scene.pictures import MAX_FIGURES, MAX_SIDE
from ..scene.scene import MAX_DRAWN
from ..state import MAX_CAPTION
from .route import MAX_STOPS

MAX_VALUES = 8_000_000  # outside its items; a full route of full scenes has 6 million
_SEARCHED_OF_TOO_MANY = 30_000_000  # bytes

_BOX_LISTS = {
    b"objects": (MAX_OBJECTS, "true boxes for one picture"),
    b"candidates": (MAX_CANDIDATES, "candidates for one picture"),
    b"drawn": (MAX_DRAWN, "candidates drawn by hand"),
    b"painted": (MAX_FIGURES, "figures on a street"),
}
_TEXTS = {
    b"names": (MAX_NAME_LENGTH, "characters in a name"),
    b"title": (MAX_NAME_LENGTH, "characters in a name"),
    b"caption": (MAX_CAPTION, "characters in a caption"),
}
_KEYS = (*_BOX_LISTS, *_TEXTS, b"page", b"changed", b"xyxy", b"truths", b"detections")
_KEY = re.compile(rb'"(%s|[0-9a-f]{32})"\s*:\s*' % b"|".join(_KEYS))
_CHANGE = re.compile(rb"\[\s*\d+\s*,\s*[\[n]")  # a number, then a box or null
# One character of a JSON string: in UTF-8, or as one or two escapes.
_LETTER = rb'(?:[^"\\][\x80-\xbf]*+|\\u[dD][89abAB]..\\u....|\\u....|\\.)'


def _limit(most: int, what: str) -> str:
    return f"{most:,} {what}"


def passed(data: bytes) -> str | None:
    """Such as "100 stops in a route"."""
    if sum(data.count(mark) for mark in (b",", b"[", b"{")) > MAX_VALUES:
        return next(_passed(data[:_SEARCHED_OF_TOO_MANY]), _limit(MAX_VALUES, "values in one file"))
    return next(_passed(data), None)


def _passed(text: bytes, in_item: bool = False) -> Iterator[str]:
    views, boxes, side, at = 0, 0, b"candidates", 0
    while match := _KEY.search(text, at):
        key, at = match[1], match.end()
        if key == b"page" and (views := views + 1) > 1 + MAX_STOPS:
            yield _limit(MAX_STOPS, "stops in a route")
        elif key in (b"truths", b"detections"):
            side = b"objects" if key == b"truths" else b"candidates"
        elif key == b"xyxy" or key in _BOX_LISTS:
            most, what = _BOX_LISTS[side if key == b"xyxy" else key]
            start, at = at, _next_quote(text, at)
            count = text.count(b"[", start, at) - 1
            if count > most:
                yield _limit(most, what)
            if in_item and (boxes := boxes + count) > MAX_ALL_ROWS:
                yield _limit(MAX_ALL_ROWS, "boxes in a data set")
        elif key == b"changed":
            if any(islice(_CHANGE.finditer(text, at, _next_quote(text, at)), MAX_DRAWN, None)):
                yield _limit(MAX_DRAWN, "candidates edited by hand")
        elif key in _TEXTS:
            yield from _of_texts(text, at, key)
        elif len(key) == 32 and not in_item:
            start, at = at + 1, _next_quote(text, at + 1)
            yield from _of_item(memoryview(text)[start:at])


def _next_quote(text: bytes, start: int) -> int:
    return found if (found := text.find(b'"', start)) >= 0 else len(text)


def _of_texts(text: bytes, at: int, key: bytes) -> Iterator[str]:
    longest, what = _TEXTS[key]
    string = re.compile(rb'[\[,]?\s*"%s{0,%d}+(?:"\s*|(?P<more>.))' % (_LETTER, longest))
    for count in range(MAX_CLASSES + 1 if key == b"names" else 1):
        if not (match := string.match(text, at)):
            return
        if match["more"]:
            yield _limit(longest, what)
        if count == MAX_CLASSES:
            yield _limit(MAX_CLASSES, "classes")
        at = match.end()


def _of_item(encoded: memoryview) -> Iterator[str]:
    if len(encoded) // 4 * 3 - 2 > MAX_ITEM_BYTES:
        yield _limit(MAX_ITEM_BYTES // 10**6, "MB for one scene's boxes")
    start = base64.urlsafe_b64decode(encoded[:4096])
    if start.startswith(b"{"):
        yield from _passed(base64.urlsafe_b64decode(encoded), in_item=True)
    with suppress(OSError, SyntaxError, ImportError):  # a host without Pillow shows no such picture
        from PIL.JpegImagePlugin import JpegImageFile

        if max(JpegImageFile(io.BytesIO(start)).size) > MAX_SIDE:
            yield _limit(MAX_SIDE, "px for the side of a saved picture")


def named_by(error: Exception) -> str | None:
    """Any other limit, as the check of a state found it."""
    for each in error.errors(include_input=False) if isinstance(error, ValidationError) else ():
        field = next((part for part in reversed(each["loc"]) if isinstance(part, str)), "")[:40]
        bounds = each.get("ctx", {})
        if each["type"] == "string_too_long":
            return _limit(bounds["max_length"], "characters in a name")
        if each["type"] == "too_long" and field:
            return _limit(bounds["max_length"], f"entries in “{field}”")
        if each["type"] == "less_than_equal":
            return f"{bounds['le']:,.15g} for “{field}”"
        if f"at most {MAX_FIGURES} objects" in each["msg"]:
            return _limit(*_BOX_LISTS[b"painted"])
    return None

"""A folder of text files, one for each image, with a box on each line."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from .. import paths
from ..rows import MAX_LINES, MAX_ROWS, Image, check_count, check_values

_LINE = re.compile(r"\S[^\r\n]*")
_REMARK = re.compile(r"(?m)^[ \t]*#.*|[ \t]# .*")
_TITLE_ROWS = 50


def first_lines(text: str, count: int = 5) -> list[str]:
    lines = (line[0][:20_000] for line in _LINE.finditer(text[:100_000]))
    return list(islice((line for line in lines if not line.startswith("#")), count))


def check_lines(text: str) -> None:
    """Refuse a long file before it is parsed."""
    if (lines := max(text.count("\n"), text.count("\r"))) > MAX_ROWS + _TITLE_ROWS:
        filled = re.finditer(r"\w[^\r\n]*", text)
        check_count(sum(1 for _ in islice(filled, MAX_ROWS + _TITLE_ROWS + 1)) - _TITLE_ROWS)
    if lines > MAX_LINES:
        raise ValueError(f"there are more lines, blank or not, than the limit of {MAX_LINES:,}")


@dataclass
class Lines:
    """The lines that hold something, with where each came from."""

    paths: list[str]
    text: list[str] = field(default_factory=list)
    file: list[int] = field(default_factory=list)
    number: list[int] = field(default_factory=list)

    @staticmethod
    def of(texts: Mapping[str, str]) -> "Lines":
        check_values(sum(max(map(text.count, " \t,;")) for text in texts.values()))
        found = Lines(list(texts))
        for at, text in enumerate(texts.values()):
            lines = (_REMARK.sub("", text) if "#" in text else text).splitlines()
            numbers = [number for number, line in enumerate(lines, 1) if line.strip(" \t,;")]
            found.text += [lines[number - 1] for number in numbers]
            found.file += [at] * len(numbers)
            found.number += numbers
            check_count(len(found.text))
        return found

    @property
    def images(self) -> list[Image]:
        return [Image(paths.stem(path), source=path) for path in self.paths]

    def where(self, row: int) -> str:
        name = f"{paths.base(self.paths[self.file[row]])}, " if len(self.paths) > 1 else ""
        return f"{name}row {self.number[row]}"

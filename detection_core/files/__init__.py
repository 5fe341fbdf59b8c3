"""Reading and writing pictures and box files. docs/formats.md has the rules."""

from importlib import import_module
from typing import TYPE_CHECKING

from .dataset import Dataset
from .questions import Question, WhichImageError
from .rows import BoxFile
from .writing import write_boxes, write_dataset

# The readers need Pillow and more, so they load when first asked for.
if TYPE_CHECKING:
    from .gathering import as_dataset, on_picture
    from .pictures import read_picture
    from .reading import read_boxes
else:
    _HOMES = {
        "as_dataset": ".gathering",
        "on_picture": ".gathering",
        "read_boxes": ".reading",
        "read_picture": ".pictures",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)


__all__ = [
    "BoxFile",
    "Dataset",
    "Question",
    "WhichImageError",
    "as_dataset",
    "on_picture",
    "read_boxes",
    "read_picture",
    "write_boxes",
    "write_dataset",
]

"""Drawn street scenes, with exact true boxes."""

from .composing import Composer, compose, depth, render
from .drawings import BACKDROPS
from .scenes import CLASS_NAMES, SIZE, TYPICAL_SIZES, Street, street

__all__ = [
    "BACKDROPS",
    "CLASS_NAMES",
    "SIZE",
    "TYPICAL_SIZES",
    "Composer",
    "Street",
    "compose",
    "depth",
    "render",
    "street",
]

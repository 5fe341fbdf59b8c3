"""The Python side of the web worker. web/python.js calls it."""

from pathlib import Path

from detection_core.street import drawings

DRAWINGS = "drawings.npz"


def prepare(folder: str) -> None:
    """What both workers need: the one that answers, and the one that trains."""
    drawings.use_stored(Path(folder, DRAWINGS))

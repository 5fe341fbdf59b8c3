"""Pieces of the scripts that "Copy as Python" shows."""

from functools import partial
from textwrap import dedent, fill

from detection_core import Objects

from ..drawing.images import to_png
from ..lesson import Downloads
from ..model import ASSETS
from ..scene.scene import Scene

HOW_TO_RUN = r"""# Save this as script.py in your clone of Detection Lab, beside app.py. There, run
#     .venv/bin/python script.py        (on Windows: .venv\Scripts\python script.py)
# If you installed Detection Lab with pip, `python script.py` works in any folder.
"""


def script(template: str, **values: object) -> str:
    return HOW_TO_RUN + dedent(template).strip().format(**values) + "\n"


def objects_source(objects: Objects) -> str:
    source = f"Objects({objects.xyxy.tolist()}, {objects.class_id.tolist()})"
    return fill(source, 76, subsequent_indent="    ", break_on_hyphens=False)


def network_files(scene: Scene, size: tuple[int, int], weights: str) -> Downloads:
    """What a script needs to run a shipped network on this scene."""
    return {"input.png": partial(input_png, scene, size), weights: (ASSETS / weights).read_bytes}


def input_png(scene: Scene, size: tuple[int, int]) -> bytes:
    return to_png(scene.pixels(size))


DETECT = """
# Download input.png and detector.npz, under Files, into this folder.
from PIL import Image
from detection_core import nms
from detection_core.learning.detector import Detector
from detection_core.learning.network import as_input

detector = Detector.load({grid_size}, "detector.npz")
x = as_input([Image.open("input.png")])
found = detector.predict(x, image_size={size})[0].detections
"""

READ_CANDIDATES = """
# Download candidates.csv, under Files, into this folder.
from pathlib import Path
from detection_core import nms, soft_nms
from detection_core.files import on_picture, read_boxes

files = read_boxes({{"candidates.csv": Path("candidates.csv").read_bytes()}})
found = on_picture(files).detections[0]
"""

PRINT_COUNTS = """
print("candidates", len(found))
print("passed", result.passed.sum())
print("kept", len(result.keep))
"""

"""Teaching a new object, from the press of Train. `TEACH_SET` names a zip of one's own to add."""

import io
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from playwright.sync_api import sync_playwright

from detection_core.files import write_boxes
from detection_core.pretrained import weights
from detection_core.street import CLASS_NAMES, SIZE, render, street
from scripts.browsers import launch
from scripts.driving import Lab
from scripts.serving import Server

from .common import SEED, header, row

LEARNT, HELD_OUT = 20, 40


def _streets(path: Path, objects: int, anywhere: bool) -> Path:
    """Three classes, in drawings that DETR was never trained on."""
    with ZipFile(path, "w") as archive:
        archive.writestr("classes.txt", "\n".join(CLASS_NAMES))
        for n in range(LEARNT + HELD_OUT):
            scene, split = (
                street(SEED + n, objects, anywhere=anywhere),
                ("train", "valid")[n >= LEARNT],
            )
            render(scene, SIZE).save(jpeg := io.BytesIO(), "jpeg", quality=90)
            archive.writestr(f"{split}/images/{n}.jpg", jpeg.getvalue())
            labels = write_boxes("yolo", scene.objects, CLASS_NAMES, f"{n}.jpg", SIZE)
            archive.writestr(f"{split}/labels/{n}.txt", labels)
    return path


def _train(lab: Lab) -> float:
    start = time.perf_counter()
    lab.press("Train").stage.get_by_role("button", name="Train", exact=True).wait_for(
        timeout=600_000
    )
    return time.perf_counter() - start


def run() -> None:
    weights.download()
    header("Set", "Train, s", "Held-out mAP50", "Again, s", "mAP50 from 5 plain photos")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        sets = [Path(path) for path in [os.environ.get("TEACH_SET")] if path]
        sets += [
            _streets(Path(folder, "three objects.zip"), 3, anywhere=False),
            _streets(Path(folder, "twelve, small and crowded.zip"), 12, anywhere=True),
        ]
        browser = launch(playwright)
        for path in sets:
            with Server() as server:  # a new one, so that no worker is warm
                lab = Lab(browser.new_context().new_page(), server.url).open("teach")
                first, [score] = _train(lab.upload(path).settle_below()), lab.read("map50")
                lab.slide("Photos to learn from", 5).stage.get_by_role("checkbox").uncheck()
                row(path.stem, first, score, _train(lab.settle()), *lab.read("map50"))

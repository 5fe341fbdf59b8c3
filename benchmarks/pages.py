"""The app in a real Chromium, with real drags."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PIL import Image

from scripts.driving import Lab
from scripts.serving import Server

from .common import SEED, candidates_file, coco_files, header, row
from .dragging import at_rest, browsing, drag

SCENES: tuple[tuple[str, ...], ...] = (  # page, scene, what to press first
    *(
        (page, "")
        for page in (
            "",
            "box",
            "loss",
            "sliding-window",
            "grid",
            "iou",
            "nms",
            "evaluate",
            "practice",
        )
    ),
    ("train", "One car"),
    ("loss", "", "Drown in empty cells"),
    ("", "Twenty objects"),
    ("grid", "Twenty objects"),
    ("nms", "19 × 19 × 5 candidates"),
)
FURTHER: tuple[tuple[str, ...], ...] = (
    ("iou", ""),  # the simplest page, as a yardstick
    ("anchors", ""),
    ("anchors", "", "Let k-means choose"),
    ("anchors", "Near and far", "No anchors"),
    ("train", "Street", "Inside"),
    ("train", "Street", "Inside", "Eight maps"),
    ("loss", "", "Focal", "Focus"),
    ("loss", "", "Race", "Last step"),
    ("no-nms", ""),
    ("no-nms", "A crowd"),
    ("no-nms", "Photo: citrus slices"),
    ("teach", "", "No photos? Use sample drawings", "Next photo"),
)


def every_gesture(scenes: tuple[tuple[str, ...], ...] = SCENES) -> None:
    header("Page", "Gesture", "Median, ms", "95th percentile", "Updates a second")
    with browsing(Server()) as (new_user, _):
        for page, scene, *buttons in scenes:
            lab = new_user().open(page)
            if scene:
                lab.choose("Scene", scene)
            for button in buttons:
                lab.press(button)
            if page == "grid" and scene:
                lab.slide("Grid size", 19)
            at_rest(lab)
            boxes = lab.stage.locator("[data-box]")
            targets = {"drag a box": boxes.last} if boxes.count() else {}
            for slider in lab.stage.get_by_role("slider").all():
                if slider.get_attribute("max") != "0":
                    targets[str(slider.get_attribute("aria-label"))] = slider
            for name, target in targets.items():
                row(
                    f"/{page} {', '.join(filter(None, (scene, *buttons)))}".strip(),
                    name,
                    *drag(lab, target),
                )


def _timed(title: str, action: Callable[[], object]) -> None:
    start = time.perf_counter()
    action()
    row(title, time.perf_counter() - start)


def visits_and_files() -> None:
    header("Action", "Seconds")
    server = Server()
    with browsing(server) as (new_user, folder):
        _timed("first visit to a new server", new_user().open)
        lab = new_user()
        _timed("first visit, empty browser cache", lab.open)
        for title in lab.page.get_by_test_id("stTopNavLink").all_inner_texts()[1:]:
            lab.settle_below().page.wait_for_timeout(1200)
            _timed(f"change page to {title}", partial(lab.visit, title))

        lab.visit("Train a detector").settle_below()
        start, peak, reached = time.perf_counter(), 0.0, 0.0
        lab.press("Train")
        while lab.stage.get_by_role("button", name="Pause").count():
            peak = max(peak, server.megabytes())
            if not reached and float(lab.readout("map50").inner_text()) >= 0.85:
                reached = time.perf_counter() - start
            lab.page.wait_for_timeout(200)
        row("Train to mAP50 0.85", reached or "never")
        row(
            f"Train to the end (mAP50 {lab.read('map50')[0]}, peak {peak:.0f} MB)",
            time.perf_counter() - start,
        )

        for count, side in ((484, 1024), (30_000, 8660)):
            lab = new_user().open("nms")
            Image.radial_gradient("L").resize((side, side * 2 // 3)).convert("RGB").save(
                picture := folder / "street.jpg"
            )
            files = picture, candidates_file(count, folder)
            at_rest(lab)
            _timed(
                f"upload {side**2 * 2 / 3e6:.0f} MP and {count:,} candidates",
                partial(lab.upload, *files),
            )
            lab.press("Files")
            for name in (
                "Save",
                "PNG",
                "SVG",
                "steps.gif",
                "trace.csv",
                "candidates.csv",
                *(f"Kept boxes as {form}" for form in ("YOLO", "COCO", "VOC", "CSV")),
            ):
                _timed(f"download {name} at {count:,}", partial(lab.take, name, folder))
            _timed(f"open the saved file at {count:,}", partial(lab.upload, folder / "nms.detlab"))
        _large_data_set(new_user().open("evaluate"), folder)


def _large_data_set(lab: Lab, folder: Path) -> None:
    files = coco_files(SEED, 5000)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    _timed("upload 5,000 × 100 to its mAP", partial(lab.upload, *(folder / name for name in files)))
    lab.settle_below()
    for name, value in (
        ("IoU needed for a hit", 0.6),
        ("Score threshold", 0.3),
        ("NMS threshold", 0.6),
    ):
        _timed(f"{name} at 5,000 × 100", partial(lab.slide, name, value))
    for name in ("Best F1", "Mistakes", "Confusion", "Classes"):
        _timed(f"{name} at 5,000 × 100", partial(lab.press, name))

"""The static site, from Python's own file server."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.driving import Lab
from scripts.serving import FileServer, build_site

from .common import header, row
from .dragging import browsing, drag

GESTURES = (
    ("IoU", ""),
    ("Loss", ""),
    ("Grid", ""),
    ("Non-max suppression", "IoU threshold"),
    ("Non-max suppression", "Score threshold"),
    ("Start", ""),
)


def _visit(title: str, lab: Lab, server: FileServer) -> None:
    before, start = len(server.sent), time.perf_counter()
    lab.page.goto(lab.url, wait_until="commit")
    lab.page.wait_for_selector(".picture image")
    pictured = time.perf_counter() - start
    lab.page.wait_for_function("detectionLab.view", timeout=60_000)
    live, sizes = time.perf_counter() - start, [size for _, size in server.sent[before:]]
    row(title, pictured, live, f"{sum(sizes) / 1e6:.1f}", len(sizes))


def _train(lab: Lab) -> None:
    header("Train", "Seconds")
    lab.visit("Train a detector")
    start = time.perf_counter()
    lab.press("Train")
    reached = "document.querySelector('[data-readout=map50]').textContent >= 0.85"
    lab.page.wait_for_function(reached, timeout=300_000, polling=500)
    row("To held-out mAP50 0.85", time.perf_counter() - start)
    lab.stage.get_by_role("button", name="Train", exact=True).wait_for(timeout=900_000)
    row(f"To the end, mAP50 {lab.read('map50')[0]}", time.perf_counter() - start)


def run() -> None:
    with TemporaryDirectory() as folder:
        build_site(Path(folder))
        with browsing(server := FileServer(Path(folder))) as (new_user, _):
            header("Visit", "First picture, s", "Live, s", "MB before that", "Requests")
            for _ in range(3):
                _visit("First", lab := new_user(), server)
            lab.page.wait_for_timeout(3000)
            lab.page.goto("about:blank")
            _visit("Second", lab, server)

            header("Lesson", "Gesture", "Median, ms", "95th percentile", "Updates a second")
            lab.page.evaluate("probe.watchStage()")
            for title, slider in GESTURES:
                lab.visit(title)
                target = lab.slider(slider) if slider else lab.stage.locator("[data-box]").last
                row(title, slider or "drag a box", *drag(lab, target))
            _train(lab)

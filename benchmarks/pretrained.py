"""DETR: from a cold start against transformers, then in the app while others drag."""

import asyncio
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import sync_playwright

from detection_core.pretrained import weights
from scripts.browsers import launch
from scripts.driving import Lab
from scripts.serving import ROOT, Server
from stage.processes import IDLE_SECONDS

from .common import SEED, header, row
from .student import arrivals, leave, thresholds

RUNS, ALONE, IN_SET, DRAGGING, SECONDS = 3, 5, 20, 20, 8
OURS = """
import sys
from PIL import Image
from detection_core.pretrained import load_detr
detr = load_detr()
for photo in sys.argv[1:]:
    detr.detect(Image.open(photo))
    print("done", flush=True)
"""


def _photos(folder: Path) -> list[Path]:
    """All different, so that none is answered from a cache. DETR sees each at 640 × 480."""
    paths = [folder / f"{n}.jpg" for n in range(ALONE + IN_SET)]
    with Image.open(ROOT / "assets/coffee.jpg") as image:
        for n, path in enumerate(paths):
            image.resize((1280, 960), box=(n, 0, n + 533, 400)).save(path)
    return paths


def _in_new_process(command: list[str]) -> tuple[float, float, float]:
    """Seconds to the first result and for each further one, and the memory at the end."""
    times, megabytes = [time.perf_counter()], 0.0
    with psutil.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        for _ in child.stdout:
            times.append(time.perf_counter())
            megabytes = max(megabytes, _megabytes(child))
    if child.returncode:
        raise RuntimeError(f"{command[:2]} failed")
    first, *further = np.diff(times).tolist()
    return first, float(np.median(further)), megabytes


def _megabytes(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return process.memory_info().rss / 1e6
    return 0


def _against_transformers(photos: list[Path]) -> float:
    """Gives the peer's time to its first result."""
    folder, files = weights.cached() or weights.download(), list(map(str, photos))
    peer = os.environ.get("PEER_PYTHON", sys.executable)
    commands = (
        [sys.executable, "-c", OURS, *files],
        [peer, "benchmarks/transformers_peer.py", str(folder), *files],
    )
    runs = [[_in_new_process(command) for command in commands] for _ in range(RUNS)]
    ours, theirs = np.median(runs, axis=0).tolist()
    header("DETR in a new process", "Ours", "transformers", "Ratio", "Target")
    row("To the first result, s", ours[0], theirs[0], theirs[0] / ours[0], "ratio 2")
    row("Each further photo, s", ours[1], theirs[1], theirs[1] / ours[1], "1.5 s")
    row("Memory between photos, MB", ours[2], theirs[2], theirs[2] / ours[2], "–")
    return theirs[0]


def _detect(lab: Lab) -> float:
    start = time.perf_counter()
    lab.press("Detect").page.wait_for_function(
        "document.querySelector('.lab select[aria-label=DETR]')", timeout=120_000
    )
    return time.perf_counter() - start


def _peak(worker: psutil.Process) -> float:
    """Until the worker ends, which it does once it has been idle."""
    peak, deadline = 0.0, time.monotonic() + 5 * IDLE_SECONDS
    while (now := _megabytes(worker)) and time.monotonic() < deadline:
        peak = max(peak, now)
        time.sleep(0.01)
    return peak


async def _drags(url: str) -> list[float]:
    students = await arrivals(url, ["nms"] * DRAGGING)
    drags = (each.drag(SECONDS, thresholds(Random(SEED + n))) for n, each in enumerate(students))
    delays = await asyncio.gather(*drags)
    await leave(students)
    return np.concatenate(delays).tolist()


def _in_the_app(photos: list[Path], peer_seconds: float) -> None:
    header("Detect, in the app", "Measured", "Target")
    with Server() as server, sync_playwright() as playwright, ThreadPoolExecutor() as threads:
        lab = Lab(launch(playwright).new_page(), server.url).open("nms").settle_below()
        first = _detect(lab.upload(photos[0]).settle_below())
        row("Press to boxes, with the worker's start, s", first, peer_seconds / 2)
        worker = max(server.processes()[1:], key=_megabytes)
        further = [_detect(lab.upload(photo).settle_below()) for photo in photos[1:ALONE]]
        row("Each further photo, s", float(np.median(further)), 1.5)

        lab.visit("Evaluate").choose("Scene", "Held-out scenes").upload(
            *photos[ALONE:], _labels(photos[ALONE:])
        )
        peak = threads.submit(_peak, worker)
        drags = threads.submit(asyncio.run, _drags(server.url))
        row(f"A set of {IN_SET} while {DRAGGING} users drag, s a photo", _detect(lab) / IN_SET, "–")
        row("Their replies, 95th percentile, ms", float(np.percentile(drags.result(), 95)), 100)
        row("The worker's peak, MB", peak.result(), "1,000")
        row(f"The worker after {IDLE_SECONDS} s idle, MB", _megabytes(worker), 0)


def _labels(photos: list[Path]) -> Path:
    path = photos[0].with_name("truth.csv")
    rows = "".join(f"{photo.name},cup,400,40,980,700\n" for photo in photos)
    path.write_text(f"filename,class,xmin,ymin,xmax,ymax\n{rows}")
    return path


def run() -> None:
    with TemporaryDirectory() as folder:
        photos = _photos(Path(folder))
        _in_the_app(photos, _against_transformers(photos[:ALONE]))

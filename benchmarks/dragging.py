"""Timing real drags in Chromium."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Locator, sync_playwright

from scripts.browsers import launch
from scripts.driving import Lab
from scripts.serving import FileServer, Server

from .common import SEED

MOVES = 90
LEG = 15  # moves from the middle to either end
SWEEPS = 3  # a 95th percentile of fewer moves is mostly chance
FRAME_SECONDS = 1 / 60
# A box passes along another line each time, or its frames would come from the caches.
RISES = cycle(np.repeat(range(-8, 8), 30).tolist())


@contextmanager
def browsing(server: Server | FileServer) -> Iterator[tuple[Callable[[], Lab], Path]]:
    """Gives a maker of new users, who each close the one before, and a scratch folder."""
    with server, sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = launch(playwright)

        def new_user() -> Lab:
            for context in browser.contexts:
                context.close()
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.add_init_script(path=Path(__file__).with_name("probe.js"))
            return Lab(page, server.url)

        yield new_user, Path(folder)


def at_rest(lab: Lab) -> None:
    lab.settle_below().page.evaluate("probe.watchStage()")
    lab.page.wait_for_timeout(1500)  # for Plotly, below the stage, to load


def _sweep(lab: Lab, target: Locator, in_step: bool) -> tuple[list[float], float]:
    """Drag to and fro. Gives each update's delay from input to paint, and the seconds taken.

    `in_step` makes one move for each frame. Otherwise moves come at any moment, as a mouse's do.
    """
    mouse, (x, y) = lab.page.mouse, lab.across(target)
    is_slider = target.get_attribute("type") == "range"
    reach = (lab.across(target, 0.95)[0] - x) if is_slider else 60
    before = lab.page.evaluate("detectionLab.session.state")
    mouse.move(x, y)
    mouse.down()
    lab.settle().page.evaluate("probe.delays = []")
    start, stride = time.perf_counter(), LEG if in_step else 1
    pauses = np.random.default_rng(SEED).uniform(0, FRAME_SECONDS * (not in_step), MOVES + 1)
    for move in range(stride, MOVES + 1, stride):
        time.sleep(pauses[move])
        across = reach * (abs((move + LEG) % (4 * LEG) - 2 * LEG) / LEG - 1)
        rise = [next(RISES) for _ in range(stride)][-1] * (not is_slider)
        mouse.move(x + across, y - rise, steps=stride)
    seconds = time.perf_counter() - start
    delays = lab.page.evaluate("probe.delays")
    mouse.up()
    lab.settle().page.evaluate("state => detectionLab.session.act('restore', [state])", before)
    return delays, seconds


def drag(lab: Lab, target: Locator) -> tuple[float, float, float]:
    """Median and 95th percentile of input to paint in ms, and updates a second."""
    delays = [each for _ in range(SWEEPS) for each in _sweep(lab, target, in_step=False)[0]]
    updates, seconds = _sweep(lab, target, in_step=True)
    return float(np.median(delays)), float(np.percentile(delays, 95)), len(updates) / seconds

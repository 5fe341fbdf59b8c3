"""The stage against a stock Streamlit page, on loopback and over a network."""

import os
import sys
from itertools import product

import numpy as np
from PIL import Image

from scripts.serving import ROOT, Server

from .common import candidates_file, header, row
from .dragging import at_rest, browsing, drag
from .network import far_away

WI_FI_MS = 40
COMPARED = list(product((0, WI_FI_MS), (100, 1805)))  # round trip, and boxes


def _stock_delays() -> dict[tuple[int, int], float]:
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "benchmarks/stock_page.py")]
    command += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    os.environ["PYTHONPATH"] = str(ROOT)
    # Started away from the project's config.toml, so that Streamlit's own defaults apply.
    server, medians = Server(command=command, folder=ROOT / "benchmarks"), {}
    with far_away(server, WI_FI_MS) as far, browsing(server) as (new_user, _):
        for round_trip, count in COMPARED:
            lab = new_user()
            page = lab.page
            page.goto(f"{far if round_trip else server.url}/?boxes={count}")
            page.wait_for_selector(".gtitle", timeout=90_000)
            page.evaluate("probe.watchPlotly()")
            slider = page.get_by_test_id("stSlider")
            for done, share in enumerate((0.2, 0.8, 0.3, 0.7, 0.4, 0.9, 0.1, 0.6), 1):
                page.mouse.click(*lab.across(slider, share, 0.7))
                page.wait_for_function(f"probe.delays.length >= {done}", timeout=90_000)
                page.wait_for_timeout(300)
            medians[round_trip, count] = float(np.median(page.evaluate("probe.delays")[1:]))
    return medians


def run() -> None:
    stock, server = _stock_delays(), Server()
    titles = "Round trip, ms", "Boxes", "Slider", "Stock, ms", "Stage, ms", "Times as fast"
    header(*titles, "95th percentile", "Updates a second")
    with far_away(server, WI_FI_MS) as far, browsing(server) as (new_user, folder):
        Image.radial_gradient("L").resize((800, 500)).save(picture := folder / "street.png")
        for round_trip, count in (*COMPARED, (0, 8400), (0, 30_000)):
            lab = new_user().open(f"{far if round_trip else server.url}/nms")
            at_rest(lab.upload(picture, candidates_file(count, folder)))
            theirs = stock.get((round_trip, count))
            for name in ("IoU threshold", "Score threshold")[: 1 if theirs else 2]:
                median, slow, rate = drag(lab, lab.slider(name))
                ratio = theirs / median if theirs else "–"
                row(round_trip, count, name, theirs or "–", median, ratio, slow, rate)

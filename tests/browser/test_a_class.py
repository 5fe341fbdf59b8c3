"""What a room full of users, and a network, ask of the server."""

import asyncio
import gzip
import json
import re
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle
from random import Random
from urllib.request import Request, urlopen

import psutil
import pytest
from playwright.sync_api import expect
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins
from websockets.sync.client import connect

from app import site
from benchmarks.common import candidates_file
from benchmarks.network import far_away
from benchmarks.student import Student
from scripts.serving import Server
from stage import parcels
from stage.hosts.streamlit.painters import CLASS, PATIENCE_SECONDS

from ..lessons.conftest import Client

# Counts the requests in flight, and notes each value that is painted.
WATCH = """(name) => {
  const { session } = detectionLab, { send, onFrame } = session;
  window.seen = { flying: 0, most: 0, sent: 0, values: [] };
  session.send = (...request) => {
    seen.sent++;
    seen.most = Math.max(seen.most, ++seen.flying);
    return send(...request).finally(() => seen.flying--);
  };
  session.onFrame = (reply, turn) => {
    seen.values.push(JSON.parse(reply.state)[name]);
    onFrame(reply, turn);
  };
}"""


def test_over_a_slow_network_moves_travel_together_and_are_painted_in_order(new_lab, server):
    with far_away(server, 150) as url:
        lab = new_lab(url).open("nms")
        lab.page.evaluate(WATCH, "iou_threshold")
        slider = lab.slider("IoU threshold")
        lab.page.mouse.move(*lab.across(slider))
        lab.page.mouse.down()
        lab.page.mouse.move(*lab.across(slider, 0.995), steps=40)
        lab.page.mouse.up()
        seen = lab.settle().page.evaluate("seen")
        assert seen["most"] > 2
        assert seen["values"] == sorted(seen["values"])
        assert lab.read("kept") == lab.read("passed")
        assert lab.press("Undo").slider("IoU threshold").input_value() == "0.5"
        lab.page.goto("about:blank")


def test_a_slow_frame_shows_a_sign_and_gives_way_to_a_newer_move(lab, tmp_path):
    lab.open("nms").upload(candidates_file(40_000, tmp_path)).slide("Score threshold", 0.99)
    lab.choose("Method", "Soft, Gaussian").slide("Score floor", 0)
    lab.page.evaluate(WATCH, "score_threshold")
    lab.slider("Score threshold").fill("0")
    expect(lab.notice).to_contain_text("Working")
    assert lab.page.evaluate("seen.sent") == 1
    lab.slide("Score threshold", 0.98)
    assert int(lab.read("passed")[0]) < 4000
    assert set(lab.page.evaluate("seen.values")) == {0.98}  # the slow one was never painted
    expect(lab.notice).to_be_empty()


def test_a_move_that_has_been_overtaken_is_skipped(server):
    def move(size):
        request = {"page": "grid", "action": "set_field", "live": True}
        return parcels.pack(request | {"arguments": ["grid_size", None, size]}, {}).decode()

    with connect(server.url.replace("http", "ws") + "/live", origin=server.url) as socket:
        socket.recv()
        for size in range(2, 20):
            socket.send(move(size))
        replies = [parcels.unpack(socket.recv())[0] for _ in range(2, 20)]
    sizes = [json.loads(each["state"])["grid_size"] for each in replies if "skipped" not in each]
    assert (sizes, sizes[-1]) == (sorted(sizes), 19)
    assert len(sizes) < len(replies)


def test_a_crowds_frames_are_painted_apart_and_come_out_the_same_even_if_painters_fail():
    client = Client("start").act("present").act("select", "objects:0")
    drop = {"page": "start", "state": client.reply["state"], "action": "place"}
    drop |= {"arguments": [[30, 300, 314, 424]], "have": client.reply["sprites"]}
    move = drop | {"live": True}
    moved, dropped = (
        parcels.unpack(site.engine.respond(site.engine.parse(parcels.pack(each, {}))))[0]["parts"]
        for each in (move, drop)
    )
    moved = {part: dropped[part] for part in moved}  # as a first pass gives them, being whole
    with Server() as server, connect(f"ws://127.0.0.1:{server.port}/live", origin=server.url) as ws:
        ws.recv()
        deadline, tabs = time.monotonic() + 120, cycle("abcde")

        def ask(request):
            assert time.monotonic() < deadline
            ws.send(parcels.pack(request | {"tab": next(tabs)}, {}).decode())

        def answer(seconds=15):
            return parcels.unpack(ws.recv(seconds))[0]["parts"]

        def hold_up_a_drop():
            """It waits only if a painter has it, since they are stopped."""
            while True:
                for _ in range(50):
                    ask(move)
                    assert answer() == moved
                for each in (painters := server.workers()):
                    each.suspend()
                ask(drop)
                try:
                    assert answer(PATIENCE_SECONDS / 2) == dropped
                except TimeoutError:
                    return painters
                for each in painters:
                    each.resume()

        for way in ("kill", "resume"):
            for each in hold_up_a_drop():
                getattr(each, way)()
            assert answer() == dropped
        hold_up_a_drop()  # and they never come back
        assert answer() == dropped
        start = time.monotonic()
        for _ in range(20):
            ask(move)
            assert answer() == moved
        assert time.monotonic() - start < 10 * PATIENCE_SECONDS  # none waited its turn for them


def test_painters_start_for_a_class_before_anyone_drags_but_not_for_a_few_tabs():
    with Server() as server, ExitStack() as tabs:

        def open_tabs(count):
            for _ in range(count):
                address = f"ws://127.0.0.1:{server.port}/live"
                tabs.enter_context(connect(address, origin=server.url)).recv()

        for _ in range(2):  # those that have left do not count
            tabs.close()
            open_tabs(CLASS - 2)
        time.sleep(0.5)
        assert not server.workers()
        open_tabs(2)
        deadline = time.monotonic() + 15
        while not server.workers():
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_a_frame_travels_as_little_more_than_its_difference_from_the_last(server):
    async def bytes_a_frame():
        async with await Student(server.url, "start").arrive() as student:
            moves, before = await student.take_a_box(Random(0)), student.received
            frames = len(await student.drag(1, moves))
            return (student.received - before) / (frames + 1)

    with ThreadPoolExecutor() as apart:  # Playwright has this thread's event loop
        assert apart.submit(asyncio.run, bytes_a_frame()).result() < 4000


def test_scripts_come_compressed_and_charts_only_when_wanted(lab, server):
    address = re.search(r"static/js/index[\w.-]+js", urlopen(server.url).read().decode())[0]
    request = Request(f"{server.url}/{address}", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(urlopen(request).read()) == urlopen(request.full_url).read()

    asked = []
    lab.page.on("request", lambda request: asked.append(request.url))
    lab.open("nms").slide("IoU threshold", 0.3).page.wait_for_timeout(1000)
    assert not [url for url in asked if "Plotly" in url]
    expect(lab.press("↓ Explanation below").page.locator(".js-plotly-plot")).to_be_visible()


@pytest.mark.parametrize("way", ["terminate", "kill"])
def test_nothing_outlives_the_server(way):
    with Server(open_files=256) as server:
        request = Request(f"{server.url}/live", headers={"Origin": server.url})
        urlopen(request, parcels.pack({"page": "train", "action": "train"}, {}))
        assert server.process.rlimit(resource.RLIMIT_NOFILE)[0] > 256
        assert server.workers()
        time.sleep(1)
        processes = server.processes()
        getattr(server.process, way)()
        _, left = psutil.wait_procs(processes, 10)
        assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


def test_the_server_never_looks_up_its_public_address(monkeypatch):
    monkeypatch.setattr(net_util, "_make_blocking_http_get", pytest.fail)
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "192.0.2.7")
    assert site.routes
    assert not is_url_from_allowed_origins("https://other.example")

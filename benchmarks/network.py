"""The app in Chromium, through a network that is far away."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread

from scripts.driving import Lab
from scripts.serving import Server

from .common import header, row
from .dragging import browsing, drag

DOWNLOADED = "performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"


async def _pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float) -> None:
    later = asyncio.get_running_loop().call_later

    def write(data: bytes) -> None:
        if not writer.is_closing():
            writer.write(data)

    with suppress(ConnectionError):
        while data := await reader.read(1 << 16):
            later(delay, write, data)
    later(delay, writer.close)


async def _relay(
    port: int, delay: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    back, forth = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.gather(_pipe(reader, forth, delay), _pipe(back, writer, delay))


@contextmanager
def far_away(server: Server, round_trip_ms: float) -> Iterator[str]:
    """Gives an address that reaches the server with this much delay."""
    loop, relay = asyncio.new_event_loop(), partial(_relay, server.port, round_trip_ms / 2000)
    Thread(target=loop.run_forever, daemon=True).start()
    starting = asyncio.start_server(relay, "127.0.0.1", 0)
    proxy = asyncio.run_coroutine_threadsafe(starting, loop).result()
    yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    loop.call_soon_threadsafe(proxy.close)


def _downloads(lab: Lab) -> None:
    header("Downloaded by", "MB")
    lab.page.add_init_script("performance.setResourceTimingBufferSize(1000)")
    row("A live stage", lab.open().page.evaluate(DOWNLOADED) / 1e6)
    lab.visit("Non-max suppression").page.wait_for_timeout(3000)
    row("Going on to NMS", lab.page.evaluate(DOWNLOADED) / 1e6)
    lab.settle_below().page.wait_for_timeout(3000)
    row("Scrolling to its charts", lab.page.evaluate(DOWNLOADED) / 1e6)


def run() -> None:
    server = Server()
    with far_away(server, 40) as near, far_away(server, 150) as far, browsing(server) as (new, _):
        _downloads(new())
        header("Round trip, ms", "Gesture on NMS", "Median, ms", "95th", "Updates a second")
        for round_trip, url in ((40, near), (150, far)):
            lab = new().open(f"{url}/nms")
            lab.page.evaluate("probe.watchStage()")
            lab.page.wait_for_timeout(3000)
            row(round_trip, "IoU threshold", *drag(lab, lab.slider("IoU threshold")))
            row(round_trip, "a box", *drag(lab, lab.stage.locator("[data-box]").last))

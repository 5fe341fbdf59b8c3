"""A whole class at once, on loopback. Every loop is bounded in time."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count, cycle, islice
from random import Random

import numpy as np

from detection_core.pretrained import weights
from scripts.serving import Server

from .common import SEED, header, photo, row
from .student import Student, arrivals, leave, thresholds

SECONDS = 10
PHOTOS = 40
BOUT_SECONDS = 2  # in a mixed class, of dragging and then of rest
WI_FI_SECONDS = 0.04
PAGES = "start box loss sliding-window grid iou nms evaluate practice anchors no-nms".split()  # noqa: SIM905
Dragger = Callable[[Student, Random], Awaitable[list[float]]]


async def _on_thresholds(student: Student, random: Random) -> list[float]:
    await asyncio.sleep(random.random() / 2)
    return await student.drag(SECONDS, thresholds(random))


async def _on_a_box(student: Student, random: Random) -> list[float]:
    await asyncio.sleep(random.random() / 2)
    return await student.drag(SECONDS, await student.take_a_box(random))


async def _in_bouts(student: Student, random: Random) -> list[float]:
    delays, moves = [], await student.take_a_box(random)
    await asyncio.sleep(2 * BOUT_SECONDS * random.random())
    for _ in range(SECONDS // BOUT_SECONDS):
        delays += await student.drag(BOUT_SECONDS, moves)
        await asyncio.sleep(BOUT_SECONDS)
    return delays


async def _measure(title: str, server: Server, students: list[Student], dragger: Dragger) -> None:
    before = sum(each.received for each in students)
    drags = (dragger(each, Random(SEED + index)) for index, each in enumerate(students))
    delays = np.concatenate(await asyncio.gather(*drags))
    size = (sum(each.received for each in students) - before) / len(delays) / 1000
    rate = len(delays) / len(students) / SECONDS
    row(title, *np.percentile(delays, [50, 95]).tolist(), rate, size, server.megabytes())
    await leave(students)


async def _train(student: Student, seed: int) -> None:
    await student.act("set_field", "seed", None, seed)
    await student.act("train")
    await student.wait_while_running()


async def _upload(student: Student, seed: int) -> None:
    """A new photo every few seconds. Every other such user runs Detect on it."""
    for number in count():
        await student.act("bring", files={f"{number}.jpg": photo((5 * seed + number) % PHOTOS)})
        if seed % 2:
            await student.act("detect", "last")
            await student.wait_while_running()
        await asyncio.sleep(4)


async def _read(student: Student, _: int) -> None:
    for value in cycle(range(30, 70)):
        await student.act("set_rule", "iou_threshold", value / 100)
        await asyncio.gather(student.commit(), asyncio.sleep(4))


async def _mixed(server: Server, size: int) -> None:
    """A tenth train, a twentieth upload or detect, a twentieth read charts, and the rest drag."""
    jobs = [("train", _train), ("train", _train), ("nms", _upload), ("nms", _read)] * (size // 20)
    pages = [page for page, _ in jobs] + list(islice(cycle(PAGES), size - len(jobs)))
    students = await arrivals(server.url, pages, WI_FI_SECONDS)

    async def join_in(at: int) -> None:
        await asyncio.sleep(at * 8 / len(jobs))
        await jobs[at][1](students[at], size + at // 4)

    others = asyncio.gather(*map(join_in, range(len(jobs))))
    await _measure(f"{size}, mixed, over Wi-Fi", server, students[len(jobs) :], _in_bouts)
    others.cancel()
    with suppress(asyncio.CancelledError):
        await others
    await leave(students[: len(jobs)])


async def _come_and_go(server: Server) -> None:
    header("Wave of 60 users", "Seconds until all have a page", "Server, MB")
    for wave in range(1, 4):
        start = time.perf_counter()
        students = await arrivals(server.url, ["nms"] * 60)
        row(wave, time.perf_counter() - start, server.megabytes())
        await leave(students)


async def _classes(server: Server) -> None:
    await _come_and_go(server)
    header("Users", "Median, ms", "95th percentile", "Updates a second", "kB a frame", "Server, MB")
    with Server() as new:
        students = await arrivals(new.url, ["start"] * 30)
        await _measure("30 drag the car on Start, on a new server", new, students, _on_a_box)
    for size in (60, 120):
        students = await arrivals(server.url, ["nms"] * size)
        await _measure(f"{size} on NMS's thresholds", server, students, _on_thresholds)
    students = await arrivals(server.url, ["start"] * 30)
    await _measure("30 drag the car on Start", server, students, _on_a_box)
    for size in (60, 80, 100, 140, 160):
        await _mixed(server, size)


def run() -> None:
    weights.cached() or weights.download()
    for seed in range(PHOTOS):  # now, and not while others are being timed
        photo(seed)
    with Server() as server:
        asyncio.run(_classes(server))

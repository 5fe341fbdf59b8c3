"""A whole class at once, on loopback. Every loop is bounded in time."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
from playwright.sync_api import sync_playwright

from scripts.browsers import launch
from scripts.driving import Lab
from scripts.serving import Server

from .common import SEED, candidates_file, header, row
from .student import Student

SECONDS = 8
ARRIVAL_SECONDS = 10


async def _arrive(url: str, count: int, within: float) -> tuple[list[Student], float]:
    async def one(delay: float) -> tuple[Student, float]:
        await asyncio.sleep(delay)
        start = time.perf_counter()
        return await Student(url, "nms").arrive(), time.perf_counter() - start

    arrived = await asyncio.gather(*(one(within * index / count) for index in range(count)))
    return [student for student, _ in arrived], max(wait for _, wait in arrived)


async def _train(url: str) -> None:
    async with await Student(url, "train").arrive() as student:
        await student.act("train")
        for _ in range(SECONDS * 8):
            await asyncio.sleep(1 / 8)
            await student.act("refresh")


def _upload(url: str, ready: Event, go: Event) -> None:
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        lab = Lab(launch(playwright).new_page(), url).open("nms").settle_below()
        file = candidates_file(30_000, Path(folder))
        lab.page.wait_for_selector(".js-plotly-plot")
        ready.set()
        go.wait(120)
        assert lab.upload(file).read("candidates") == ["30000"]


async def _read_charts(students: list[Student]) -> None:
    for student in students[: 2 * SECONDS]:
        await asyncio.gather(student.commit(), asyncio.sleep(0.5))


async def _lesson(server: Server, count: int, busy: bool) -> None:
    students, _ = await _arrive(server.url, count, 2)
    others, ready, go = [], Event(), Event()
    with ThreadPoolExecutor() as threads:
        if busy:
            others.append(asyncio.wrap_future(threads.submit(_upload, server.url, ready, go)))
            await asyncio.to_thread(ready.wait, 120)
            others += [
                asyncio.ensure_future(job) for job in (_train(server.url), _read_charts(students))
            ]
        go.set()
        drags = (
            student.drag(SECONDS, Random(SEED + index)) for index, student in enumerate(students)
        )
        delays = np.concatenate(await asyncio.gather(*drags))
        megabytes = server.megabytes()
        await asyncio.gather(*others)
    also = "training, an upload, 2 chart redraws a second" if busy else "–"
    row(
        count,
        also,
        float(np.median(delays)),
        float(np.percentile(delays, 95)),
        len(delays) / count / SECONDS,
        megabytes,
    )
    await asyncio.gather(*(student.aclose() for student in students))


async def _come_and_go(server: Server) -> None:
    header("Wave of 60 users in 10 s", "Longest wait for a whole page, s", "Server, MB")
    for wave in range(1, 5):
        students, longest = await _arrive(server.url, 60, ARRIVAL_SECONDS)
        row(wave, longest, server.megabytes())
        await asyncio.gather(*(student.aclose() for student in students))


def run() -> None:
    with Server() as server:
        asyncio.run(_come_and_go(server))
        header(
            "Users dragging",
            "At the same time",
            "Median, ms",
            "95th percentile",
            "Replies a second each",
            "Server, MB",
        )
        for count, busy in (
            (60, False),
            (90, False),
            (120, False),
            (40, True),
            (60, True),
            (90, True),
        ):
            asyncio.run(_lesson(server, count, busy))

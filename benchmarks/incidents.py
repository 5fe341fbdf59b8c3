"""What one user, or all at once, can do to a class. Each case has a new server."""

import asyncio
import io
import json
import time
from collections.abc import Awaitable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
import psutil
from PIL import Image

from scripts.serving import Server

from .common import SEED, candidates_file, coco_files, header, photo, row
from .student import Student, arrivals, leave, thresholds


async def _timed(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


def _peak(server: Server, done: Event) -> float:
    """Of any one process, in MB."""
    most = 0
    while not done.wait(0.05):
        for process in server.processes():
            with suppress(psutil.NoSuchProcess):
                most = max(most, process.memory_info().rss)
    return most / 1e6


async def _while_dragging(
    server: Server, others: Sequence[Student], work: Awaitable[object]
) -> str:
    async def drag(seconds: float) -> list[float]:
        drags = (each.drag(seconds, thresholds(Random(at))) for at, each in enumerate(others))
        return np.concatenate(await asyncio.gather(*drags)).tolist()

    await drag(5)  # so that the start of the server and its painters is not counted
    task, delays, done = asyncio.ensure_future(_timed(work)), [], Event()
    peak = asyncio.ensure_future(asyncio.to_thread(_peak, server, done))
    while not task.done():
        delays += await drag(2)
    done.set()
    await leave(others)
    return (
        f"{await task:.1f} s; others' drags {np.percentile(delays, 95):.0f} ms at the 95th "
        f"percentile, {max(delays):.0f} at worst; peak {await peak:.0f} MB"
    )


async def one_recipe(server: Server) -> str:
    async def train(student: Student, delay: float) -> float:
        await asyncio.sleep(delay)
        start = time.perf_counter()
        await student.act("train")
        await student.wait_while_running(until=lambda: float(student.read("map50")) >= 0.85)
        return time.perf_counter() - start

    students = await arrivals(server.url, ["train"] * 30)
    waits = await asyncio.gather(*(train(each, at / 3) for at, each in enumerate(students)))
    await leave(students)
    return f"the longest wait for mAP50 0.85 is {max(waits):.1f} s"


async def thirty_recipes(server: Server) -> str:
    async def train(student: Student, seed: int) -> None:
        await asyncio.sleep(seed / 3)
        await student.act("set_field", "seed", None, seed)
        await student.act("train")
        await student.wait_while_running(until=lambda: time.perf_counter() > end)

    students = await arrivals(server.url, ["train"] * 30)
    end = time.perf_counter() + 60
    await asyncio.gather(*(train(each, seed) for seed, each in enumerate(students)))
    steps = [json.loads(each.reply["state"])["runs"][0]["reached"] for each in students]
    await leave(students)
    return f"after a minute each has had {min(steps)} to {max(steps)} steps"


async def slow_frame(server: Server) -> str:
    *others, student = await arrivals(server.url, ["nms"] * 11)
    with TemporaryDirectory() as folder:
        await student.act(
            "bring", files={"a.csv": candidates_file(40_000, Path(folder)).read_bytes()}
        )
    await student.act("set_rule", "method", "gaussian")
    await student.act("set_rule", "floor", 0)
    slow = asyncio.ensure_future(student.act("set_rule", "score_threshold", 0, live=True))
    await asyncio.sleep(1)
    await student.live.send("hurry")
    given_up = await _timed(slow)
    whole = await _while_dragging(server, others, student.act("set_rule", "score_threshold", 0))
    return f"{whole}. A newer move ends it in {given_up:.2f} s"


async def large_set_twice(server: Server) -> str:
    *others, student = await arrivals(server.url, [*["nms"] * 60, "evaluate"])
    for seed, each in enumerate(others):
        await each.act("bring", files={"mine.jpg": photo(seed)})
    sets = [coco_files(seed, 35_000, detections=10) for seed in (SEED, SEED + 1)]

    async def bring() -> None:
        for files in sets:
            assert "35,000 images" in (await student.act("bring", files=files))["notice"]

    result = await _while_dragging(server, await arrivals(server.url, ["nms"] * 10), bring())
    for each in others:
        await each.act("download", "Save")
    await leave([*others, student])
    return f"{result}. {sum(each.asked_again for each in others)} of 60 must send a photo again"


async def photo_among_gifs(server: Server) -> str:
    *others, student = await arrivals(server.url, ["nms"] * 9)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(9))
    gifs = asyncio.gather(*(each.act("download", "steps.gif") for each in others))
    await asyncio.sleep(3)
    seconds = await _timed(student.act("bring", files={"mine.jpg": photo(1)}))
    await gifs
    return f"{seconds:.1f} s"


async def large_saved_lesson(server: Server) -> str:
    student = await Student(server.url, "evaluate").arrive()
    await student.act("bring", files=coco_files(SEED, 35_000, detections=10))
    await student.act("download", "Save")
    saved = student.download
    await student.aclose()
    await asyncio.to_thread(server.restart)
    *others, student = await arrivals(server.url, ["nms"] * 11)
    result = await _while_dragging(server, others, student.act("bring", files={"a.detlab": saved}))
    assert student.reply["notice"] == "Opened a.detlab."
    return f"{len(saved) / 1e6:.0f} MB: {result}"


async def huge_png(server: Server) -> str:
    Image.new("RGBA", (11_000, 10_000), "#20608080").save(png := io.BytesIO(), "png")
    *others, student = await arrivals(server.url, ["nms"] * 11)
    work = student.act("bring", files={"huge.png": png.getvalue()})
    return await _while_dragging(server, others, work)


async def stopped_while_training(server: Server) -> str:
    student = await Student(server.url, "train").arrive()
    await student.act("train")
    await student.wait_while_running(until=lambda: float(student.read("map50")) > 0.3)
    start, processes = time.perf_counter(), server.processes()
    server.process.terminate()
    _, alive = await asyncio.to_thread(psutil.wait_procs, processes, 10)
    return (
        f"{len(alive)} of {len(processes)} processes left after {time.perf_counter() - start:.1f} s"
    )


async def killed_worker(server: Server) -> str:
    student = await Student(server.url, "nms").arrive()
    gif = asyncio.ensure_future(student.act("download", "steps.gif"))
    await asyncio.sleep(3)
    for worker in server.workers():
        worker.kill()
    notice = (await gif)["notice"]
    return f"“{notice}” The retry gives {(await student.act('download', 'steps.gif'))['download']}"


async def few_open_files(server: Server) -> str:
    await leave(students := await arrivals(server.url, ["iou"] * 150))
    return f"{len(students)} users connect"


CASES = {
    "30 press Train": one_recipe,
    "30 press Train, each with another seed": thirty_recipes,
    "40,000 candidates, score 0, Gaussian": slow_frame,
    "A set of 35,000 images, twice": large_set_twice,
    "A photo, while eight GIFs are made": photo_among_gifs,
    "A large saved lesson": large_saved_lesson,
    "An RGBA PNG of 110 megapixels": huge_png,
    "SIGTERM while training": stopped_while_training,
    "A worker is killed": killed_worker,
    "A limit of 256 open files": few_open_files,
}


def run() -> None:
    header("Case", "Result")
    for title, case in CASES.items():
        with Server(open_files=256) as server:
            row(title, asyncio.run(case(server)))

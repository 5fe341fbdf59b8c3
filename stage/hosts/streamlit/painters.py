"""Processes that make a class's frames on the other cores. Each has an engine of its own."""

import asyncio
import gc
import os
import time
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import cache

from ... import workers
from ...engine.request import Request
from ...engine.responder import Engine
from ...lesson import lesson_in
from ...processes import IDLE_SECONDS

MOST = 6  # about 90 MB each
CROWD = 4  # tabs that have moved within a second

_workers = [workers.Worker(0) for _ in range(min(os.cpu_count() or 1, MOST))]


def timed(engine: Engine, request: Request) -> tuple[bytes, float]:
    """The reply, and the seconds of work that it took."""
    start = time.thread_time()
    return engine.respond(request), time.thread_time() - start


@cache
def _engine(modules: tuple[str, ...]) -> Engine:
    engine = Engine([lesson_in(name) for name in modules])
    gc.freeze()
    return engine


def _paint(modules: tuple[str, ...], parcel: bytes) -> tuple[bytes, float]:
    engine = _engine(modules)
    return timed(engine, engine.parse(parcel))


class Painters:
    """They start when several users drag at once, and end after a quiet minute."""

    def __init__(self, engine: Engine) -> None:
        self.lessons = {slug: each for slug, each in engine.lessons.items() if not each.trains}
        self._modules = tuple(each.module for each in self.lessons.values())
        self._moved: dict[str, float] = {}  # when each tab that is dragging last did
        self._jobs = dict.fromkeys(_workers, 0)
        self._answered = dict.fromkeys(_workers, float("-inf"))  # when each last did

    def are_for(self, request: Request) -> bool:
        """A move, in a crowd, that needs nothing which only the server holds."""
        header, now = request.header, time.monotonic()
        if not header.live:
            return False
        self._moved = {tab: at for tab, at in self._moved.items() if now - at < 1}
        self._moved[header.tab] = now
        is_portable = header.page in self.lessons and not header.names_an_item
        return is_portable and len(self._moved) >= CROWD

    async def paint(self, parcel: bytes) -> tuple[bytes, float] | None:
        """Gives None if none is ready."""
        for worker in _workers:
            if not self._jobs[worker] and not self._is_awake(worker):
                self._submit(worker, parcel)
        if awake := list(filter(self._is_awake, _workers)):
            with suppress(BrokenExecutor):
                return await self._submit(min(awake, key=self._jobs.__getitem__), parcel)
        return None

    def _is_awake(self, worker: workers.Worker) -> bool:
        return time.monotonic() - self._answered[worker] < IDLE_SECONDS - 1

    def _submit(
        self, worker: workers.Worker, parcel: bytes
    ) -> "asyncio.Future[tuple[bytes, float]]":
        def done(job: "asyncio.Future[tuple[bytes, float]]") -> None:
            self._jobs[worker] -= 1
            failed = not job.cancelled() and job.exception()
            self._answered[worker] = float("-inf") if failed else time.monotonic()

        self._jobs[worker] += 1
        job = asyncio.wrap_future(worker.submit(_paint, self._modules, parcel))
        job.add_done_callback(done)
        return job

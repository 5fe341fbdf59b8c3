"""Processes that make a class's frames on the other cores. Each has an engine of its own."""

import asyncio
import gc
import os
import socket
import time
from collections import deque
from contextlib import suppress
from functools import cache
from struct import Struct

import anyio

from ... import workers
from ...engine.request import Header, Request
from ...engine.responder import Engine
from ...lesson import lesson_in

MOST = 6  # about 90 MB each
CROWD = 4  # tabs that have moved within a second
CLASS = 8  # tabs that are open, and may all start to move at a lecturer's word
PATIENCE_SECONDS = 1  # then the server makes the frame, and the painter gets none until it answers
QUIET_SECONDS = 10  # then a painter hangs up, and its worker is idle

Made = tuple[bytes, float]  # a reply, and the seconds of work that it took
_HEADING = Struct("If")  # before each reply: its length, and those seconds


def timed(engine: Engine, request: Request) -> Made:
    start = time.thread_time()
    return engine.respond(request), time.thread_time() - start


@cache
def _engine(modules: tuple[str, ...]) -> Engine:
    engine = Engine([lesson_in(name) for name in modules])
    for lesson in engine.lessons.values():  # a first frame is slow, and others would wait for it
        if not lesson.trains:
            lesson.frame(lesson.start())
    gc.freeze()
    return engine


def _serve(modules: tuple[str, ...], line: socket.socket) -> None:
    """In the worker. With no attachments, a parcel is one line."""
    engine = _engine(modules)
    line.settimeout(QUIET_SECONDS)
    with line, line.makefile("rb") as parcels, suppress(OSError):
        line.sendall(b"!")
        for parcel in parcels:
            reply, seconds = timed(engine, engine.parse(parcel))
            line.sendall(_HEADING.pack(len(reply), seconds) + reply)


class _Painter:
    """One long job with a socket. A job for each frame would cost the server more than a frame."""

    def __init__(self, modules: tuple[str, ...]) -> None:
        self._modules, self._worker = modules, workers.Worker(0)
        self._listening: asyncio.Task[None] | None = None
        self._line: asyncio.StreamWriter | None = None
        self.waiting: deque[asyncio.Future[Made | None]] = deque()

    def wake(self) -> bool:
        """Says whether it is ready."""
        if not self._listening or self._listening.done():
            self._listening = asyncio.create_task(self._listen())
        return self._line is not None and not (self.waiting and self.waiting[0].done())

    async def paint(self, parcel: bytes) -> Made | None:
        if not self._line or self._line.is_closing():
            return None
        self.waiting.append(made := asyncio.get_running_loop().create_future())
        self._line.write(parcel[: parcel.index(b"\n") + 1])
        with anyio.move_on_after(PATIENCE_SECONDS):
            return await made
        return None

    async def _listen(self) -> None:
        ours, theirs = socket.socketpair()
        replies, line = await asyncio.open_connection(sock=ours)
        job = asyncio.wrap_future(self._worker.submit(_serve, self._modules, theirs))
        job.add_done_callback(lambda _: line.close())  # it may have been killed
        try:
            await replies.readexactly(1)
            self._line = line
            while True:
                size, seconds = _HEADING.unpack(await replies.readexactly(_HEADING.size))
                self._answer((await replies.readexactly(size), seconds))
        except (EOFError, OSError):
            self._line = None
            while self.waiting:
                self._answer(None)
            await asyncio.gather(job, return_exceptions=True)
        finally:
            theirs.close()

    def _answer(self, made: Made | None) -> None:
        if not (oldest := self.waiting.popleft()).cancelled():
            oldest.set_result(made)


class Painters:
    """They run while a class is connected or several users drag, and for a minute after."""

    def __init__(self, engine: Engine) -> None:
        self.lessons = engine.lessons
        modules = tuple(each.module for each in self.lessons.values())
        self._painters = [_Painter(modules) for _ in range(min(os.cpu_count() or 1, MOST))]
        self._moved: dict[str, float] = {}  # when each tab that is dragging last did
        self._connected = 0

    async def stand_by(self) -> None:
        """Runs while a tab is connected. Starting takes seconds, which a drag cannot spare."""
        self._connected += 1
        try:
            while True:
                if self._connected >= CLASS:
                    for each in self._painters:
                        each.wake()
                await asyncio.sleep(3 * QUIET_SECONDS)  # sooner than an idle worker ends
        finally:
            self._connected -= 1

    async def paint(self, request: Request, parcel: bytes) -> Made | None:
        """Gives None with no crowd, if none is ready, or if it needs what only the server holds."""
        header = request.header
        if not self._is_crowded(header) or self.lessons[header.page].trains:
            return None
        if header.names_an_item or request.attachments:
            return None
        ready = [each for each in self._painters if each.wake()]
        made = await min(ready, key=lambda each: len(each.waiting)).paint(parcel) if ready else None
        return None if not made or made[0].startswith(b'{"need"') else made

    def _is_crowded(self, header: Header) -> bool:
        now = time.monotonic()
        self._moved = {tab: at for tab, at in self._moved.items() if now - at < 1}
        if header.live:
            self._moved[header.tab] = now
        return len(self._moved) >= CROWD

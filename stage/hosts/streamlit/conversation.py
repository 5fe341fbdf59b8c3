"""One browser's socket. Replies go in order. web/socket.js is its other end."""

import time
from collections import deque
from contextlib import suppress

import anyio
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from ... import parcels
from ...engine.hurry import Hurry, Watchdog
from ...engine.request import Request
from ...engine.responder import Engine
from .crowding import Crowding
from .painters import Made, Painters, timed

QUICK_SECONDS = 0.02  # a slower frame is made in a thread, so that nobody waits behind it
LONGEST_SECONDS = 0.06  # that a frame which was expected to be quick may hold up the others
POLL_SECONDS = 0.05
MAX_WAITING = 32
# With no files these wait for no worker, and nor does the end of a drag.
LIGHT_ACTIONS = {"select", "refresh"}
SKIPPED = parcels.pack({"skipped": True}, {})

_watchdog, _crowding = Watchdog(LONGEST_SECONDS), Crowding()


def _gesture(request: Request) -> object:
    header = request.header
    return (header.page, header.action, header.label) if header.live else None


class Conversation:
    def __init__(self, socket: WebSocket, engine: Engine, painters: Painters) -> None:
        self.socket, self.engine, self.painters = socket, engine, painters
        self._waiting: deque[tuple[Request, bytes]] = deque()
        self._arrived = anyio.Event()
        self._since = 0.0  # when the oldest request began to wait for the server
        self._unanswered = 0
        self._outdated = 0  # how many of those the user has moved on from
        self._seconds = float("inf")  # that the last frame took, as the next is likely to
        self._light_actions = LIGHT_ACTIONS

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._answer)
            tasks.start_soon(self.painters.stand_by)
            with suppress(WebSocketDisconnect):
                await self._listen()
            self._outdated = self._unanswered
            tasks.cancel_scope.cancel()

    async def _listen(self) -> None:
        await self.socket.send_text("ready")  # proves to the browser that no proxy swallows it
        while (message := await self.socket.receive())["type"] == "websocket.receive":
            text = message.get("text") or ""
            if text == "ping":
                await self.socket.send_text("pong")
            elif text == "hurry":
                self._outdated = self._unanswered
            elif not self._take(text):
                await self.socket.close(status.WS_1008_POLICY_VIOLATION, "malformed or too much")
                return

    def _take(self, text: str) -> bool:
        try:
            self._waiting.append((self.engine.parse(parcel := text.encode()), parcel))
        except ValueError:
            return False
        if not self._unanswered:
            self._since = time.monotonic()
        self._unanswered += 1
        self._arrived.set()
        return self._unanswered <= MAX_WAITING

    async def _answer(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the second, if it has just closed
            while True:
                await self._arrived.wait()
                self._arrived = anyio.Event()
                while self._waiting:
                    reply = await self._reply(*self._waiting.popleft())
                    self._since = time.monotonic()
                    self._unanswered -= 1
                    self._outdated = max(0, self._outdated - 1)
                    await self.socket.send_bytes(reply)

    async def _reply(self, request: Request, parcel: bytes) -> bytes:
        header, gesture = request.header, _gesture(request)
        if gesture and self._waiting and _gesture(self._waiting[0][0]) == gesture:
            return SKIPPED
        is_light = header.action in self._light_actions and not header.names_an_item
        is_light |= header.live
        made = await self.painters.paint(request, parcel) if is_light else None
        if not made and is_light and self._seconds < QUICK_SECONDS:
            made = self._on_the_loop(request)
        reply, self._seconds = made or await self._in_a_thread(request)
        rest = _crowding.rest
        if header.live:
            self._light_actions = {*LIGHT_ACTIONS, header.action}
            waited = time.monotonic() - self._since - self._seconds
            rest = _crowding.rest_after(waited, self._seconds)
        pace = 1000 * self._seconds, 1000 * rest
        return b'{"spent":%.1f,"rest":%.0f,%b' % (*pace, reply[1:])

    def _on_the_loop(self, request: Request) -> Made | None:
        """Threads would fight over Python's lock. Gives None if the frame turns out to be slow."""
        with _watchdog.watching(request.hurry):
            made = timed(self.engine, request)
        return None if request.hurry.has_interrupted else made

    async def _in_a_thread(self, request: Request) -> Made:
        request, done = request._replace(hurry=Hurry()), anyio.Event()

        async def pass_on_hurry() -> None:
            while not done.is_set():
                with anyio.move_on_after(POLL_SECONDS, shield=True):  # it outlasts a closed socket
                    await done.wait()
                if self._outdated:
                    request.hurry.interrupt()

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(pass_on_hurry)
            try:
                made = await anyio.to_thread.run_sync(timed, self.engine, request)
            finally:
                done.set()
        return made

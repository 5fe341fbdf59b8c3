"""One browser's socket. Replies go in order. web/socket.js is its other end."""

import time
from collections import deque
from contextlib import suppress

import anyio
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from ... import parcels
from ...engine.responder import Engine, Request

QUICK_SECONDS = 0.012  # a slower frame is made in a thread, so that nobody waits behind it
POLL_SECONDS = 0.05
MAX_WAITING = 32
SKIPPED = parcels.pack({"skipped": True}, {})


def _gesture(request: Request) -> object:
    header = request.header
    return (header.page, header.action, header.label) if header.live else None


class Conversation:
    def __init__(self, socket: WebSocket, engine: Engine) -> None:
        self.socket, self.engine = socket, engine
        self._waiting: deque[Request] = deque()
        self._arrived = anyio.Event()
        self._hurried = False  # the user has asked for something newer, or has gone
        self._quick: object = None  # the gesture whose last frame was quick to make

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._answer)
            with suppress(WebSocketDisconnect):
                await self._listen()
            self._hurried = True
            tasks.cancel_scope.cancel()

    async def _listen(self) -> None:
        await self.socket.send_text("ready")  # proves to the browser that no proxy swallows it
        while (message := await self.socket.receive())["type"] == "websocket.receive":
            text = message.get("text") or ""
            if text == "ping":
                await self.socket.send_text("pong")
            elif text == "hurry":
                self._hurried = True
            elif not self._take(text):
                await self.socket.close(status.WS_1008_POLICY_VIOLATION, "malformed or too much")
                return

    def _take(self, text: str) -> bool:
        try:
            self._waiting.append(self.engine.parse(text.encode()))
        except ValueError:
            return False
        self._arrived.set()
        return len(self._waiting) <= MAX_WAITING

    async def _answer(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # the second, if it has just closed
            while True:
                await self._arrived.wait()
                self._arrived = anyio.Event()
                while self._waiting:
                    await self.socket.send_bytes(await self._reply(self._waiting.popleft()))

    async def _reply(self, request: Request) -> bytes:
        gesture, self._hurried = _gesture(request), False
        if gesture and self._waiting and _gesture(self._waiting[0]) == gesture:
            return SKIPPED
        if gesture and gesture == self._quick:
            reply, seconds = self._timed(request)
        else:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._pass_on_hurry, request, done := anyio.Event())
                try:
                    reply, seconds = await anyio.to_thread.run_sync(self._timed, request)
                finally:
                    done.set()
        self._quick = gesture if seconds < QUICK_SECONDS else None
        # The browser takes this from the whole delay, to see how long the request had to queue.
        return b'{"spent":%.1f,%b' % (1000 * seconds, reply[1:])

    async def _pass_on_hurry(self, request: Request, done: anyio.Event) -> None:
        while not done.is_set():
            with anyio.move_on_after(POLL_SECONDS, shield=True):  # it outlasts a closed socket
                await done.wait()
            if self._hurried:
                request.hurry.interrupt()

    def _timed(self, request: Request) -> tuple[bytes, float]:
        start = time.thread_time()
        return self.engine.respond(request), time.thread_time() - start

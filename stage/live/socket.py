"""The WebSocket that carries gestures and frames while the pointer is down."""

import time
from contextlib import suppress
from urllib.parse import urlsplit

import anyio
import streamlit as st
from starlette.routing import WebSocketRoute
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect

from .responder import Request, Responder

PATH = "live"
QUICK_SECONDS = 0.004  # a slower frame is made in a thread, so that nobody waits behind it


def is_own_origin(origin: str, host: str) -> bool:
    """Whether a page of this app opened the socket, not a page of another site."""
    if origin and origin in st.get_option("server.corsAllowedOrigins"):
        return True
    with suppress(ValueError):
        address = urlsplit(origin)
        return bool(address.netloc) and address.netloc.lower() == host.lower()
    return False


def live_route(responder: Responder) -> WebSocketRoute:
    async def serve(socket: WebSocket) -> None:
        if not is_own_origin(socket.headers.get("origin", ""), socket.headers.get("host", "")):
            await socket.close(WS_1008_POLICY_VIOLATION)
            return
        with suppress(WebSocketDisconnect):
            await socket.accept()
            await socket.send_text("ready")  # proves to the browser that no proxy swallows it
            await _converse(socket, responder)

    base = st.get_option("server.baseUrlPath").strip("/")
    return WebSocketRoute(f"/{base}/{PATH}" if base else f"/{PATH}", serve)


async def _converse(socket: WebSocket, responder: Responder) -> None:
    quick = ""  # the action whose last frame was quick to make
    while (message := await socket.receive())["type"] == "websocket.receive":
        try:
            request = responder.parse(message.get("text") or "")
        except ValueError:
            await socket.close(WS_1008_POLICY_VIOLATION, "malformed or oversized message")
            return
        if request.live and request.action == quick:
            reply, seconds = _timed(responder, request)
        else:
            reply, seconds = await anyio.to_thread.run_sync(_timed, responder, request)
        quick = request.action if seconds < QUICK_SECONDS else ""
        await socket.send_text(reply)


def _timed(responder: Responder, request: Request) -> tuple[str, float]:
    start = time.thread_time()
    return responder.respond(request), time.thread_time() - start

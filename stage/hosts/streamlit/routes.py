"""The two quick ways for parcels to travel: a WebSocket, and HTTP at the same address."""

from functools import partial

import anyio
import streamlit as st
from starlette import status
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from ...engine.responder import MAX_REQUEST_BYTES, Engine
from .conversation import Conversation
from .guards import is_allowed
from .painters import Painters

PATH = "live"
MAX_AT_ONCE = 300


def live_routes(engine: Engine) -> list[BaseRoute]:
    painters = Painters(engine)
    # These may wait long for a worker, so they have threads apart from those of the frames.
    in_a_thread = partial(anyio.to_thread.run_sync, limiter=anyio.CapacityLimiter(MAX_AT_ONCE))

    async def converse(socket: WebSocket) -> None:
        if not is_allowed(socket.headers):
            await socket.close(status.WS_1008_POLICY_VIOLATION)
            return
        await socket.accept()
        await Conversation(socket, engine, painters).run()

    async def answer(request: Request) -> Response:
        length = request.headers.get("content-length", "")
        if not is_allowed(request.headers):
            return Response(status_code=status.HTTP_403_FORBIDDEN)
        if not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            return Response(status_code=status.HTTP_413_CONTENT_TOO_LARGE)
        try:
            parsed = await in_a_thread(engine.parse, await request.body())
        except (ValueError, ClientDisconnect):
            return Response(status_code=status.HTTP_400_BAD_REQUEST)
        reply = await in_a_thread(engine.respond, parsed)
        # Compressing a large file on the event loop would hold up everyone's frames.
        plain = {"content-encoding": "identity"}
        return Response(reply, headers=plain, media_type="application/x-parcel")

    base = st.get_option("server.baseUrlPath").strip("/")
    path = f"/{base}/{PATH}" if base else f"/{PATH}"
    return [WebSocketRoute(path, converse), Route(path, answer, methods=["POST"])]

"""Fewer bytes over a room's Wi-Fi: for frames, and for Streamlit's scripts."""

import gzip
import re
from functools import cache
from pathlib import Path

import anyio
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.file_util import get_static_dir
from uvicorn.protocols.websockets import websockets_sansio_impl
from websockets.extensions.permessage_deflate import ServerPerMessageDeflateFactory

ADDRESS = re.compile(r"/(static/(js|css)/[\w-][\w.-]*\.\2)$")
TYPES = {"js": "text/javascript", "css": "text/css"}
LEVEL = 4  # for frames: lower ones are twice as long, and higher ones take half as much time again
HEADERS = {
    "content-encoding": "gzip",
    "vary": "accept-encoding",
    "cache-control": "public, immutable, max-age=31536000",  # a hash is in each name
    "x-content-type-options": "nosniff",
}


def compress_frames_against_the_last() -> None:
    """A frame mostly repeats the one before. uvicorn has no setting to look back that far."""
    vars(websockets_sansio_impl).update(
        ServerPerMessageDeflateFactory=lambda **_: ServerPerMessageDeflateFactory(
            compress_settings={"level": LEVEL}
        )
    )


@cache
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), 6)


class CompressedScripts:
    """Streamlit sends them uncompressed. This gzips each once."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._one_at_a_time = anyio.CapacityLimiter(1)  # or a class would all compress it at once

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, match = self.app, scope.get("method") == "GET" and ADDRESS.search(scope["path"])
        if match and "gzip" in Headers(scope=scope).get("accept-encoding", ""):
            path = Path(get_static_dir(), match[1])
            if path.is_file():
                body = await anyio.to_thread.run_sync(
                    _compressed, path, limiter=self._one_at_a_time
                )
                app = Response(body, headers=HEADERS, media_type=TYPES[match[2]])
        await app(scope, receive, send)

"""At build time, in Pyodide: draw each lesson's first frame, and compile all that has loaded."""

import json
import marshal
import sys
from importlib import import_module
from importlib._bootstrap_external import MAGIC_NUMBER
from pathlib import Path
from types import ModuleType
from typing import Any

from .... import parcels
from .serving import Server

OUT = Path("/out")
ROOMS = {"wide": (720, 450), "narrow": (440, 275)}
FOLDERS = {"/packages/": "packages", "/lab/": "lab", "/lib/python314.zip/": "stdlib"}
UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)  # the header of a .pyc


def _write(name: str, data: bytes) -> None:
    (OUT / name).parent.mkdir(parents=True, exist_ok=True)
    (OUT / name).write_bytes(data)


def _compile(module: ModuleType) -> None:
    path = getattr(module, "__file__", None) or ""
    loader: Any = getattr(module, "__loader__", None)
    for start, folder in FOLDERS.items():
        if path.startswith(start) and path.endswith(".py") and hasattr(loader, "get_data"):
            level = 0 if folder == "lab" else 2  # which leaves out docstrings
            code = compile(loader.get_data(path), path, "exec", dont_inherit=True, optimize=level)
            _write(f"{folder}/{path.removeprefix(start)}", UNCHECKED + marshal.dumps(code))


def main() -> None:
    import_module("numpy.random")  # only some views need it
    server = Server("/lab", lambda _: b"", lambda _: None)
    for page in server.engine.lessons:
        for name, room in ROOMS.items():
            request = parcels.pack({"page": page, "room": room}, {})
            reply, _ = parcels.unpack(server.respond(request))
            if "parts" not in reply:
                sys.exit(f"The lesson {page} does not run in a browser.")
            _write(f"first/{page}-{name}.json", json.dumps(reply).encode())
        server.article(json.dumps([page, reply["state"]]).encode())
    for module in list(sys.modules.values()):
        _compile(module)

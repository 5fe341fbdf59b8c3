"""Serve the app or the static site on loopback: for tests, benchmarks and pictures."""

import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Self

import psutil

ROOT = Path(__file__).parents[1]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for_port(port: int, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.1)
    raise TimeoutError(f"nothing listens on port {port}")


class Server:
    def __init__(
        self, *flags: str, command: Sequence[str] = (), folder: Path = ROOT, open_files: int = 0
    ) -> None:
        self.port, self.folder = free_port(), folder
        self.url = f"http://127.0.0.1:{self.port}"
        command = command or (sys.executable, "-m", "streamlit", "run", "app.py")
        self.command = [*command, f"--server.port={self.port}", "--server.headless=true", *flags]
        if open_files:
            self.command[:0] = ["sh", "-c", f'ulimit -Sn {open_files} && exec "$@"', "sh"]

    def __enter__(self) -> Self:
        self.process = psutil.Popen(self.command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_for_port(self.port)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.__exit__()
        self.__enter__()

    def processes(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def workers(self) -> list[psutil.Process]:
        commands = {each: each.as_dict(["cmdline"])["cmdline"] for each in self.processes()}
        return [each for each, command in commands.items() if "popen_loky" in str(command)]

    def megabytes(self) -> float:
        """Resident memory, with the workers'."""
        total = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6


class FileServer(ThreadingHTTPServer):
    """Python's own, which sends no special header and compresses nothing."""

    def __init__(self, folder: Path) -> None:
        sent = self.sent = list[tuple[str, int]]()  # each answer's path and size

        class Handler(SimpleHTTPRequestHandler):
            def send_header(self, keyword: str, value: str) -> None:
                if keyword == "Content-Length":
                    sent.append((self.path, int(value)))
                super().send_header(keyword, value)

            def log_message(self, *_: object) -> None:
                pass

        super().__init__(("127.0.0.1", 0), partial(Handler, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


def build_site(folder: Path, *flags: str) -> None:
    command = [sys.executable, "launcher.py", "--build-site", str(folder), *flags]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)

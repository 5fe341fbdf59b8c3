"""Setting up the server's process for a class."""

import gc
import signal
import sys
from threading import current_thread, main_thread
from types import FrameType

from threadpoolctl import threadpool_limits

from ... import workers

OPEN_FILES = 10_240  # a student takes about five, and macOS starts with 256


def prepare() -> None:
    threadpool_limits(1)  # BLAS threads would spin on the cores that other users need
    sys.setswitchinterval(0.0003)  # or each reply waits 5 ms behind a thread drawing charts
    gc.set_threshold(10_000, 1, 100)  # a collection stops everyone: most are short, and few whole
    _allow_open_files()
    if current_thread() is main_thread():
        _stop_workers_on(signal.SIGTERM)
        _stop_workers_on(signal.SIGINT)


def _allow_open_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < most:
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def _stop_workers_on(number: signal.Signals) -> None:
    """The server waits for its requests before it stops, and they may be waiting for a worker."""
    stop_server = signal.getsignal(number)
    if not callable(stop_server):
        return

    def stop(number: int, frame: FrameType | None) -> None:
        workers.stop_all()
        stop_server(number, frame)

    signal.signal(number, stop)

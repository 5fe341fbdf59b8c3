"""Long jobs (training, reading uploads, exports) run in other processes, at low priority."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

WORKERS = 2
IDLE_SECONDS = 30  # then a worker ends and gives its memory back

T = TypeVar("T")
_lock = Lock()


def _be_polite() -> None:
    if hasattr(os, "nice"):
        os.nice(10)


@cache
def _pool() -> ProcessPoolExecutor:
    """One for the whole server: loky's own reusable pool is one for each thread."""
    return ProcessPoolExecutor(
        WORKERS,
        timeout=IDLE_SECONDS,
        initializer=_be_polite,
        env={"OPENBLAS_NUM_THREADS": "1"},  # more threads only slow matrices this small
    )


def submit(job: Callable[..., T], *arguments: Any) -> "Future[T]":
    with _lock:
        try:
            return _pool().submit(job, *arguments)
        except BrokenProcessPool:  # a worker was killed, perhaps for want of memory
            _pool.cache_clear()
            return _pool().submit(job, *arguments)

"""Long jobs (training, reading uploads, exports) run in other processes, at low priority."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from loky import get_reusable_executor

WORKERS = 2
IDLE_SECONDS = 30  # then a worker ends and gives its memory back

T = TypeVar("T")


def _be_polite() -> None:
    if hasattr(os, "nice"):
        os.nice(10)


def submit(job: Callable[..., T], *arguments: Any) -> "Future[T]":
    executor = get_reusable_executor(
        WORKERS,
        timeout=IDLE_SECONDS,
        initializer=_be_polite,
        env={"OPENBLAS_NUM_THREADS": "1"},  # more threads only slow matrices this small
    )
    future: Future[T] = executor.submit(job, *arguments)
    return future

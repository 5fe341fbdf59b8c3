"""Long jobs run apart from the frames, each kind in a worker of its own."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from threading import Lock
from typing import Any, TypeVar

from . import equipment
from .refusal import Refused

T = TypeVar("T")


class Worker:
    """It does its jobs in turn, and starts with the first."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = Lock()
        self._pool: Executor | None = None

    def submit(self, job: Callable[..., T], *arguments: Any) -> "Future[T]":
        with self._lock:
            # A pool is broken once its process is killed, perhaps for want of memory.
            with suppress(BrokenExecutor):
                if self._pool:
                    return self._pool.submit(job, *arguments)
            self._pool = equipment.current.pool(self.name)
            return self._pool.submit(job, *arguments)

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        try:
            return self.submit(job, *arguments).result()
        except BrokenExecutor:
            raise Refused(
                "The server's helper stopped, perhaps for want of memory. Try again."
            ) from None


def training_remark() -> str:
    """What a user should know of its pace, if anything."""
    return equipment.current.training_remark


training = Worker("training")
files = Worker("files")
model = Worker("model")

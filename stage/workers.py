"""Long jobs run apart from the frames. Each kind has a worker, so that none waits for another."""

import atexit
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from threading import RLock
from typing import Any, TypeVar

from . import equipment
from .refusal import Refused

STOPPED = "The server's helper stopped, perhaps for want of memory. Try again."

T = TypeVar("T")
_all: list["Worker"] = []


class Worker:
    """It does its jobs in turn, and starts with the first. The nicer it is, the more it yields."""

    def __init__(self, niceness: int, lasting: bool = False) -> None:
        self.niceness = niceness
        self.lasting = lasting  # its jobs outlast the request that gives them
        self._lock = RLock()
        self._pool: Executor | None = None
        self.stopped = False
        _all.append(self)

    def submit(self, job: Callable[..., T], *arguments: Any) -> "Future[T]":
        with self._lock:
            if self.stopped:
                failed: Future[T] = Future()
                failed.set_exception(BrokenExecutor("the server is stopping"))
                return failed
            # A pool is broken once its process is killed, perhaps for want of memory.
            with suppress(BrokenExecutor):
                if self._pool:
                    return self._pool.submit(job, *arguments)
            self._pool = equipment.current.pool(self.niceness, self.lasting)
            return self._pool.submit(job, *arguments)

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        try:
            return self.submit(job, *arguments).result()
        except BrokenExecutor:
            raise Refused(STOPPED) from None

    def stop(self) -> None:
        self.stopped = True
        if pool := self._pool:
            self._pool = None
            pool.shutdown(wait=False, cancel_futures=True)


quick = Worker(5)  # a user is waiting for each of its jobs
large_files = Worker(10)
exports = Worker(15)
training = Worker(10, lasting=True)
model = Worker(15, lasting=True)


@atexit.register
def stop_all() -> None:
    for worker in _all:
        worker.stop()


def training_remark() -> str:
    """What a user should know of its pace, if anything."""
    return equipment.current.training_remark

"""Workers without processes. Training goes to a second web worker, and the rest is done at once."""

import pickle
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any


class AtOnce(Executor):
    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        future.set_result(job(*arguments))
        return future


class Elsewhere(Executor):
    """`post` carries a job to another Python, which gives it to `do`. One is away at a time."""

    def __init__(self, post: Callable[[bytes], None]) -> None:
        self._post = post
        self._jobs: deque[tuple[bytes, Future[Any]]] = deque()

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        self._jobs.append((pickle.dumps((job, arguments)), future))
        if len(self._jobs) == 1:
            self._post(self._jobs[0][0])
        return future

    def finished(self, result: bytes) -> None:
        """With no bytes, the job failed."""
        _, future = self._jobs.popleft()
        if self._jobs:
            self._post(self._jobs[0][0])
        if result:
            future.set_result(pickle.loads(result))
        else:
            future.set_exception(BrokenExecutor("the second web worker stopped"))


def do(pickled: bytes) -> bytes:
    """In the second web worker."""
    job, arguments = pickle.loads(pickled)
    return pickle.dumps(job(*arguments))

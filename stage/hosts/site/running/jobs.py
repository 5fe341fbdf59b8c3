"""Workers without processes. Training goes to a second web worker, and the rest is done at once."""

import pickle
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any


class AtOnce(Executor):
    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> "Future[Any]":
        future: Future[Any] = Future()
        future.set_result(job(*arguments))
        return future


class Elsewhere(Executor):
    """`post` carries a job to another Python, which gives it to `do`. It takes one at a time."""

    def __init__(self, post: Callable[[bytes], None]) -> None:
        self._post = post

    def submit(self, job: Callable[..., Any], /, *arguments: Any, **_: Any) -> "Future[Any]":
        self._away: Future[Any] = Future()
        self._post(pickle.dumps((job, arguments)))
        return self._away

    def finished(self, result: bytes) -> None:
        """With no bytes, the job failed."""
        if result:
            self._away.set_result(pickle.loads(result))
        else:
            self._away.set_exception(BrokenExecutor("the second web worker stopped"))


def do(pickled: bytes) -> bytes:
    """In the second web worker."""
    job, arguments = pickle.loads(pickled)
    return pickle.dumps(job(*arguments))

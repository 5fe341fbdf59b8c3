"""Training in short bursts. All runs, of any lesson, take turns at the one worker."""

import logging
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from threading import RLock
from typing import Any, Generic, TypeVar

from . import workers
from .drawing.nodes import Node
from .drawing.readouts import counted, says

STOPPED = "The training process stopped unexpectedly. Press Train to go on."
ABSENT_SECONDS = 3  # with no word from any page, a run rests
KEPT_SECONDS = 60  # for this long after that word, it is not dropped

_lock = RLock()
_line: "deque[Run]" = deque()  # the first is with the worker


class Run:
    """A lesson's own kind says what a burst is."""

    failure = ""
    asked = 0.0

    def next_burst(self) -> tuple[Any, ...] | None:
        """A function and its arguments, or None if no more is wanted yet."""
        raise NotImplementedError

    def take(self, result: Any) -> None:
        raise NotImplementedError

    @property
    def ahead(self) -> int:
        """How many runs have their turn before this one."""
        with _lock:
            return _line.index(self) if self in _line else 0

    def go_on(self) -> None:
        """A page is watching."""
        self.asked = time.monotonic()
        with _lock:
            if self not in _line and self._wanted():
                _line.append(self)
                if len(_line) == 1:
                    _start_next()

    def retry(self) -> None:
        if self.failure == STOPPED:
            self.failure = ""

    def _wanted(self) -> tuple[Any, ...] | None:
        watched = time.monotonic() - self.asked < ABSENT_SECONDS
        return self.next_burst() if watched and not self.failure else None


def _start_next() -> None:
    while _line:
        if burst := _line[0]._wanted():
            workers.training.submit(*burst).add_done_callback(_burst_done)
            return
        _line.popleft()


def _burst_done(burst: "Future[Any]") -> None:
    with _lock:
        run = _line[0]
        if error := burst.exception():
            if not workers.training.stopped:
                logging.getLogger(__name__).error("a burst of training failed: %r", error)
            run.failure = STOPPED
        else:
            run.take(burst.result())
        _line.rotate(-1)
        _start_next()


def place_in_line(run: Run) -> Node | None:
    if not (ahead := run.ahead):
        return None
    others = counted(ahead, "other run has its", "other runs have their")
    return says(f"Waiting for a turn: {others} turn first.")


R = TypeVar("R", bound=Run)


class Runs(Generic[R]):
    """By what determines them, so that equal ones are shared. Only unwatched ones are dropped."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._runs: dict[Hashable, R] = {}

    def get(self, key: Hashable) -> R | None:
        return self._runs.get(key)

    def get_or_make(self, key: Hashable, make: Callable[[], R]) -> R:
        if run := self._runs.get(key):
            return run
        new = make()  # slow, so outside the lock
        new.asked = now = time.monotonic()
        with _lock:
            oldest = sorted(self._runs, key=lambda each: self._runs[each].asked)
            for each in oldest[: max(0, len(oldest) + 1 - self._most)]:
                if now - self._runs[each].asked > KEPT_SECONDS:
                    del self._runs[each]
            return self._runs.setdefault(key, new)

    def clear(self) -> None:
        self._runs.clear()

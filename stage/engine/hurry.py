"""Giving up on a slow frame that its user has moved on from."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread, get_ident


class Hurried(BaseException):
    """Not an `Exception`, so that no lesson catches it."""


class Hurry:
    """One thread paints, and another may `interrupt` it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._painter: int | None = None
        self.has_interrupted = False

    @contextmanager
    def allowed(self, is_allowed: bool) -> Iterator[None]:
        self._painter = get_ident() if is_allowed else None
        try:
            yield
        finally:
            with self._lock:
                self._painter = None

    def interrupt(self) -> None:
        """It takes effect only inside the mathematics, which holds no lock and fills no cache.

        So that need not check for it, and still reads like its formula.
        """
        import ctypes

        with self._lock:
            frame = sys._current_frames().get(self._painter or 0)
            if (
                self._painter
                and frame
                and frame.f_globals["__name__"].startswith("detection_core.")
            ):
                thread, self._painter = ctypes.c_ulong(self._painter), None
                self.has_interrupted = True
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(Hurried))


class Watchdog:
    """Interrupts a frame that others are waiting behind, once it has taken too long."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._watched: tuple[Hurry, float] | None = None
        self._needed = Event()
        self._thread = Thread(target=self._watch, daemon=True)

    @contextmanager
    def watching(self, hurry: Hurry) -> Iterator[None]:
        if not self._thread.is_alive():
            self._thread.start()
        self._watched = hurry, time.monotonic() + self._seconds
        self._needed.set()
        try:
            yield
        finally:
            self._watched = None

    def _watch(self) -> None:
        while self._needed.wait():
            time.sleep(self._seconds / 4)
            self._needed.clear()
            if watched := self._watched:
                self._needed.set()
                if time.monotonic() > watched[1]:
                    watched[0].interrupt()
